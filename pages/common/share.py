"""Taking a result away: as files, as a link, or as code."""

from collections.abc import Callable, Mapping
from pathlib import PurePath

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from gridscan_core.report.exports.recipe import Step, settings, snippet
from gridscan_core.report.exports.report import html_report
from gridscan_core.report.verdicts import Verdict
from pages.common.sources import Source

Download = tuple[str, str, Callable[[], bytes | str]]  # a label, a file name, and what makes its content
TYPES = {
    ".html": "text/html",
    ".csv": "text/csv",
    ".geojson": "application/geo+json",
    ".graphml": "application/xml",
}
LINK = "**Link.** The address of this page holds every setting and the seed."
UPLOAD_LINK = (
    " It does not hold your data: whoever opens it must upload the same file, and repeat any corrections "
    "to how it was read."
)
PYTHON = "**Python.** This gives the very same numbers."
UPLOAD_PYTHON = " Run it in the folder that holds your file. If you pasted cells, save them there first."


def share(
    source: Source,
    step: Step,
    verdict: Verdict,
    figures: Callable[[], Mapping[str, go.Figure]],
    downloads: list[Download],
    *,
    findings: pd.DataFrame | None = None,
    notes: tuple[str, ...] = (),
    printed: tuple[str, ...] = (),
) -> None:
    """Files are made only when their button is pressed."""
    code = snippet(step, *printed)

    def report() -> str:
        about = (*filter(None, [source.about]), *notes)
        return html_report(
            source.title,
            verdict,
            figures(),
            findings=findings,
            settings=settings(step),
            notes=about,
            code=code,
        )

    with st.container(horizontal=True):
        for k, (label, name, make) in enumerate([("Report", "gridscan-report.html", report), *downloads]):
            kind = TYPES[PurePath(name).suffix]
            st.download_button(
                label,
                make,
                name,
                kind,
                on_click="ignore",
                icon=":material/download:",
                type="secondary" if k else "primary",
            )
    st.markdown(LINK + UPLOAD_LINK * step.is_private)
    st.markdown(PYTHON + UPLOAD_PYTHON * step.is_private)
    st.code(code, "python")
