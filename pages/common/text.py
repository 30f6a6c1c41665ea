"""Users' text stays text: Streamlit reads messages and labels as Markdown."""

import re

# Streamlit finds emoji codes, icons, addresses and arrows after the backslashes are gone.
# An invisible word joiner inside each keeps it from being found.
_FOUND_LATER = re.compile(r":(?=//|[\w+/-]+:)|@|www(?=\.)|(?<!\S)[-<>~](?=[-=>]{1,2}(?!\S))", re.IGNORECASE)
_IN_A_DATE = re.compile(r"(?<=\d)-(?=\d)")  # the joiner also keeps a line from breaking here
_WORD_JOINER = "\u2060"


def plain(text: object) -> str:
    """Escape `text` so that Streamlit's Markdown shows it as it is."""
    joined = _FOUND_LATER.sub(rf"\g<0>{_WORD_JOINER}", " ".join(str(text).split()))
    joined = _IN_A_DATE.sub(f"-{_WORD_JOINER}", joined)
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", joined)
