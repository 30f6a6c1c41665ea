"""Users' text stays text: Streamlit reads messages and labels as Markdown."""

import re


def plain(text: object) -> str:
    """Escape `text` so that Streamlit's Markdown shows it as it is."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(str(text).split()))
