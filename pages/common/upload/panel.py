"""A visitor's own file: upload or paste it, see how it was read, and correct the guesses."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar, cast

import streamlit as st

from gridscan_core.data import Lattice, Stream
from gridscan_core.errors import InputError
from gridscan_core.io import read_lattice, read_stream
from gridscan_core.io.limits import MAX_FILE_MB
from gridscan_core.io.log import counted
from pages.common.messages import ChoiceNeededError
from pages.common.text import plain
from pages.common.upload.controls import LABELS, control
from pages.common.upload.state import HeldFile, Reading
from pages.common.upload.templates import lattice_template, stream_template

Data = TypeVar("Data", Lattice, Stream)

_TABLES = "CSV, TSV, text, Excel, Parquet or .npy"


@dataclass(frozen=True, eq=False)
class Upload(Generic[Data]):
    data: Data
    name: str  # the file's, so not yet safe in Markdown
    options: dict[str, Any]  # as passed to the reader
    digest: str  # of all the bytes and options
    identity: int  # the same for one file, however it is read


def upload_lattice() -> Upload[Lattice] | None:
    """The visitor's lattice, or None if there is no file yet. Raises InputError if it cannot be read."""
    formats = f"A matrix, a table of cells or points ({_TABLES}), a picture, a GeoTIFF or an ESRI ASCII grid."
    return _upload("lattice", read_lattice, formats, lattice_template)


def upload_stream() -> Upload[Stream] | None:
    """The visitor's stream, or None if there is no file yet. Raises InputError if it cannot be read."""
    formats = f"A row for each observation and a column for each variable: {_TABLES}."
    return _upload("stream", read_stream, formats, stream_template)


def _upload(
    kind: str, reader: Callable[..., Data], formats: str, template: Callable[[], str]
) -> Upload[Data] | None:
    held: HeldFile | None = st.session_state.get(f"upload_{kind}")
    top = st.container()
    _inputs(kind, "Another file" if held else "Your file", formats, template)
    if held is None:
        return None
    with top:
        with st.spinner("Reading the file"):
            reading = held.read(reader)
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.markdown(f"**{plain(held.name)}**  \n{_size(reading.data)}", width="stretch")
            st.button("Remove", f"upload_{kind}_remove", on_click=_hold, args=(kind, None), type="tertiary")
        _panel(kind, held, reading)
    if reading.data is None:
        prompt = _prompt(reading)
        raise ChoiceNeededError(prompt) if prompt else InputError(reading.refusal)
    return Upload(cast(Any, reading.data), held.name, dict(held.options), reading.digest, hash(held.content))


def _prompt(reading: Reading) -> str:
    """What to ask where only the visitor can decide. The reader's own words are for Python's users."""
    unmade = {option: each.choices for option, each in reading.log.settings.items() if each.value is None}
    if grids := unmade.get("where"):
        keys = " and ".join(name for name, _ in grids[0])
        return (
            f"This table holds {len(grids)} grids, one for each {keys}. "
            f"Choose one under “{LABELS['where']}” in the sidebar."
        )
    if "shrink" in unmade:
        return (
            "This file has too many cells to search one by one. Press “Average it down to fit” in the "
            "sidebar, or choose the size of the blocks there."
        )
    return ""


def _inputs(kind: str, label: str, formats: str, template: Callable[[], str]) -> None:
    turn = st.session_state.get(f"upload_{kind}_turn", 0)
    file_key, text_key = f"upload_{kind}_file_{turn}", f"upload_{kind}_text_{turn}"

    def take_file() -> None:
        if file := st.session_state[file_key]:
            _hold(kind, HeldFile(file.name, file.getvalue()))

    def take_text() -> None:
        if (text := st.session_state[text_key]).strip():
            _hold(kind, HeldFile("pasted.txt", text.encode(errors="replace")))

    # No list of extensions: the readers go by the bytes.
    st.file_uploader(label, key=file_key, help=formats, on_change=take_file, max_upload_size=MAX_FILE_MB)
    st.text_area("Or paste cells from a spreadsheet", key=text_key, on_change=take_text, height=68)
    st.download_button(
        "Download a template",
        template,
        f"{kind}-template.csv",
        "text/csv",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )


def _hold(kind: str, held: HeldFile | None) -> None:
    """Keep the file outside the inputs, which a change of page empties, and clear them for the next one."""
    st.session_state[f"upload_{kind}"] = held
    st.session_state[f"upload_{kind}_turn"] = st.session_state.get(f"upload_{kind}_turn", 0) + 1


def _size(data: Lattice | Stream | None) -> str:
    if data is None:
        return "Not read yet"
    rows, columns = data.values.shape[:2]
    if isinstance(data, Stream):
        return f"{counted(rows, 'row')}, {counted(columns, 'variable')}"
    return f"{rows:,} × {columns:,} cells" + f", {len(data.bands)} values in each" * (len(data.bands) > 1)


def _panel(kind: str, held: HeldFile, reading: Reading) -> None:
    settings = reading.log.settings
    options = [option for option in LABELS if option in settings]
    prefix = f"upload_{kind}_{reading.digest[:16]}"
    # Choices that only the visitor can make stay outside the fold.
    too_large = "shrink" in settings and 1 not in settings["shrink"].choices
    urgent = [option for option in options if option == "where" or (option == "shrink" and too_large)]
    for option in urgent:
        control(held, option, settings[option], f"{prefix}_{option}")
    if too_large and settings["shrink"].value is None:
        # The finest blocks that fit would keep the visitor waiting for minutes.
        quick = settings["shrink"].choices[-1]
        st.button("Average it down to fit", on_click=held.correct, args=("shrink", quick), type="primary")
    undecided = any(settings[option].value is None for option in urgent)
    # Open after a refusal, and stay open while corrections are being made.
    opened = (reading.data is None and not undecided) or bool(held.options.keys() - set(urgent))
    with st.expander("How the file was read", expanded=opened):
        if reading.log.notes:
            st.caption("\n".join(f"- {plain(note)}" for note in reading.log.notes))
        for option in options:
            if option not in urgent:
                control(held, option, settings[option], f"{prefix}_{option}")
        if held.options:
            st.button("Undo my corrections", key=f"upload_{kind}_undo", on_click=held.undo_corrections)
