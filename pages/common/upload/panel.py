"""A visitor's own file: upload or paste it, see how it was read, and correct the guesses."""

from dataclasses import dataclass
from typing import Any

import streamlit as st

from gridscan_core.errors import InputError
from gridscan_core.report.exports.preview import size_text
from pages.common.text import plain
from pages.common.upload.controls import LABELS, control
from pages.common.upload.inputs import file_input, held_file, hold, paste_input, suited_kinds
from pages.common.upload.kinds import KINDS
from pages.common.upload.notices import ask, notices, point_elsewhere, show_preview, suggest
from pages.common.upload.state import HeldFile, Reading


@dataclass(frozen=True, eq=False)
class Upload:
    data: Any  # what the kind's reader gives
    name: str  # the file's, so not yet safe in Markdown
    options: dict[str, Any]  # as passed to the reader
    digest: str  # of all the bytes and options
    identity: int  # the same for one file, however it is read


def upload(kind: str) -> Upload | None:
    """The visitor's data, or None if there is no file yet.

    Raises InputError if the file cannot be read, and stops the page while a question waits for its answer.
    """
    held, top = held_file(kind), st.container()
    _inputs(kind, "Another file" if held else "Your file")
    if held is None:
        return None
    with top:
        with st.spinner("Reading the file"):
            reading, suited = held.read(KINDS[kind].reader), suited_kinds(held)
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            size = "Not read yet" if reading.data is None else size_text(reading.data)
            st.markdown(f"**{plain(held.name)}**  \n{size}", width="stretch")
            st.button("Remove", f"upload_{kind}_remove", on_click=hold, args=(kind, None), type="tertiary")
        _panel(kind, held, reading)
    with notices():
        _notify(kind, held, reading, suited)
    if reading.data is None:
        raise InputError(reading.refusal)
    return Upload(reading.data, held.name, dict(held.options), reading.digest, hash(held.content))


def upload_lattice() -> Upload | None:
    return upload("lattice")


def upload_stream() -> Upload | None:
    return upload("stream")


def _notify(kind: str, held: HeldFile, reading: Reading, suited: list[str]) -> None:
    is_refused = reading.data is None and reading.question is None
    if suited and kind not in suited and not held.is_kept:
        point_elsewhere(held, kind, suited[0], may_stay=bool(reading.log.settings))
        st.stop()
    others = [other for other in suited if other != kind]
    if others and (suited[0] != kind or held.is_sent or is_refused):
        suggest(held, kind, others[0])
    if reading.question:
        ask(held, reading.question)
        st.stop()
    if reading.data is not None:
        show_preview(held, reading.data)


def _inputs(kind: str, label: str) -> None:
    file_input(kind, label, KINDS[kind].formats)
    paste_input(kind)
    st.download_button(
        "Download a template",
        KINDS[kind].template,
        f"{kind}-template.csv",
        "text/csv",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )


def _panel(kind: str, held: HeldFile, reading: Reading) -> None:
    settings = reading.log.settings
    options = [option for option in LABELS if option in settings]
    prefix = f"upload_{kind}_{reading.digest[:16]}"
    # Choices that only the visitor can make stay outside the fold.
    too_large = "shrink" in settings and 1 not in settings["shrink"].choices
    urgent = [option for option in options if option == "where" or (option == "shrink" and too_large)]
    for option in urgent:
        control(held, option, settings[option], f"{prefix}_{option}")
    # Open after a refusal, and stay open while corrections are being made.
    is_refused = reading.data is None and reading.question is None
    with st.expander("How the file was read", expanded=is_refused or bool(held.options.keys() - set(urgent))):
        if reading.log.notes:
            st.caption("\n".join(f"- {plain(note)}" for note in reading.log.notes))
        for option in options:
            if option not in urgent:
                control(held, option, settings[option], f"{prefix}_{option}")
        if held.options:
            st.button("Undo my corrections", key=f"upload_{kind}_undo", on_click=held.undo_corrections)
