"""A second upload: the same cells at an earlier time."""

from typing import Any

import streamlit as st

import gridscan_core as gs
from gridscan_core.data import Lattice
from gridscan_core.errors import InputError
from gridscan_core.io.limits import MAX_FILE_MB
from gridscan_core.report.exports.recipe import Step
from pages.common.running import reading
from pages.common.sources import Source
from pages.common.text import plain
from pages.common.upload.panel import Upload
from pages.common.upload.state import HeldFile

HELD = "upload_baseline"  # the data that the baseline was given for, and its file
ABOUT = (
    "The same cells at an earlier time, in a file like the first. Only what has changed is then a finding."
)


def baseline_control(source: Source) -> dict[str, Any]:
    """The scan's option for a second upload, which is read with the corrections made to the first."""
    if not (source.is_upload and isinstance(source.data, Step)):
        return {}
    owner, held = st.session_state.get(HELD, (None, None))
    if owner != source.title:
        key = f"{HELD}_file"
        uploaded: dict[str, Any] = {
            "on_change": _hold,
            "args": (key, source.title),
            "max_upload_size": MAX_FILE_MB,
        }
        st.file_uploader("Compare with a baseline", key=key, help=ABOUT, **uploaded)
        return {}
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.markdown(f"Baseline: **{plain(held.name)}**", width="stretch")
        st.button("Remove", f"{HELD}_remove", on_click=st.session_state.pop, args=(HELD,), type="tertiary")
    options = {name: value for name, value in source.data.options.items() if name != "adjust_for"}
    if held.options != options:
        st.session_state[HELD] = owner, (held := HeldFile(held.name, held.content, options))
    read = held.read(gs.read_lattice)
    if not isinstance(read.data, Lattice):
        raise InputError(f"The baseline cannot be read. {read.refusal}")
    return {
        "baseline": reading("before", gs.read_lattice, Upload(read.data, held.name, options, read.digest, 0))
    }


def _hold(key: str, owner: str) -> None:
    """The file is kept outside its input, which a change of page empties."""
    if file := st.session_state[key]:
        st.session_state[HELD] = owner, HeldFile(file.name, file.getvalue())
