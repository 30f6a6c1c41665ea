"""Taking a file or pasted cells from the visitor, and carrying them to a page."""

from typing import NoReturn

import streamlit as st

from gridscan_core.io.limits import MAX_FILE_MB
from pages.common import view
from pages.common.upload.kinds import KINDS
from pages.common.upload.state import HeldFile


def held_file(slot: str) -> HeldFile | None:
    return st.session_state.get(f"upload_{slot}")


def hold(slot: str, held: HeldFile | None) -> None:
    """Keep the file outside the inputs, which a change of page empties, and clear them for the next one."""
    st.session_state[f"upload_{slot}"] = held
    st.session_state[f"upload_{slot}_turn"] = st.session_state.get(f"upload_{slot}_turn", 0) + 1


def file_input(slot: str, label: str, formats: str) -> None:
    key = _key(slot, "file")

    def take() -> None:
        if file := st.session_state[key]:
            hold(slot, HeldFile(file.name, file.getvalue()))

    # No list of extensions: the readers go by the bytes.
    st.file_uploader(label, key=key, help=formats, on_change=take, max_upload_size=MAX_FILE_MB)


def paste_input(slot: str) -> None:
    key = _key(slot, "text")

    def take() -> None:
        if (text := st.session_state[key]).strip():
            hold(slot, HeldFile("pasted.txt", text.encode(errors="replace")))

    st.text_area("Or paste cells from a spreadsheet", key=key, on_change=take, height=68)


def _key(slot: str, what: str) -> str:
    return f"upload_{slot}_{what}_{st.session_state.get(f'upload_{slot}_turn', 0)}"


def suited_kinds(held: HeldFile) -> list[str]:
    return [kind for kind in held.kinds() if kind in KINDS]


def carry(held: HeldFile, slot: str, kind: str) -> NoReturn:
    """Move the file from `slot` to the page for `kind`, and go there."""
    hold(slot, None)
    hold(kind, HeldFile(held.name, held.content, held.written, is_sent=True))
    view.go(kind, {KINDS[kind].key: ["Upload"]})
