"""Taking a result away: as files, as a link, or as a script."""

import mimetypes
import os
import shlex
import site
import subprocess
import sys
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import streamlit as st

import gridscan_core as gs
from gridscan_core.report.exports.contents import File, contents
from gridscan_core.report.exports.recipe import Step, importing_from, script, settings
from gridscan_core.report.exports.report import files, marked
from pages.common.running import run
from pages.common.sources import Source

SCRIPT = "gridscan_analysis.py"
THIS_COMPUTER = ("127.0.0.1", "localhost", "::1")
LINK = "**Link.** The address of this page holds every setting and the seed."
UPLOAD_LINK = (
    " It does not hold your data: whoever opens it must upload the same file, and repeat any corrections "
    "to how it was read."
)


def share(source: Source, step: Step, **shown: Any) -> None:
    """The Share tab for the result of `step`. Files are made only when their button is pressed.

    `shown` says what the screen shows, in the terms of `gs.save_report`. A value may be a step.
    """
    steps = [each for each in shown.values() if isinstance(each, Step)]
    values = {name: run(each) if isinstance(each, Step) else each for name, each in shown.items()}
    parts = contents(run(step), **values)
    code = script(step, shown, parts.verdict.what_if, has_findings=parts.findings is not None)
    offered = files(parts, source.title, about=source.about, settings=settings(step, *steps), code=code)
    with st.container(horizontal=True):
        for k, file in enumerate(offered):
            download(file, "secondary" if k else "primary")
    st.markdown(LINK + UPLOAD_LINK * step.is_private)
    offer_script(code, source, parts.verdict.what_if)


def offer_script(code: str, source: Source, what_if: str) -> None:
    """The script as a download, with the command that runs it from any folder."""
    is_here = urlsplit(st.context.url or "").hostname in THIS_COMPUTER
    home = Path(gs.__file__).parents[1]
    if is_here and str(home) not in site.getsitepackages():  # served from a checkout, as by `make run`
        code = importing_from(str(home), code)
    where = "the folder that holds your file" if source.is_upload else "any folder"
    pasted = " Pasted cells must be saved there too, under the name in the script." * source.is_upload
    needs = "" if is_here else " It needs a Python in which gridscan is installed."
    st.markdown(
        f"**Python.** The script gives the very same numbers. Save it in {where}, and run this command "
        f"there.{pasted}{needs}"
    )
    file = marked(File("Script", SCRIPT, lambda: code), what_if)
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    with st.container(horizontal=True, vertical_alignment="center", key="command"):
        download(file)
        st.code(join([sys.executable if is_here else "python", file.name]), None, wrap_lines=True)
    st.code(code, "python")


def download(file: File, look: Any = "secondary") -> None:
    kind = mimetypes.guess_type(file.name)[0] or "application/octet-stream"
    st.download_button(
        file.label, file.make, file.name, kind, on_click="ignore", icon=":material/download:", type=look
    )
