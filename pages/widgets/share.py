"""Taking a result away: as files, as a link, or as code."""

from collections.abc import Callable, Mapping
from pathlib import PurePath

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from gridscan_core.exports.recipe import Step, snippet
from gridscan_core.exports.report import html_report
from gridscan_core.verdicts import Verdict
from pages.widgets.sources import Source

Download = tuple[str, str, Callable[[], bytes | str]]  # a label, a file name, and what makes its content
TYPES = {
    ".html": "text/html",
    ".csv": "text/csv",
    ".geojson": "application/geo+json",
    ".graphml": "application/xml",
}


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
    settings = {
        f"{each.function.__name__}: {name}": value
        for each in step.lineage()
        for name, value in each.options.items()
    }

    def report() -> str:
        about = (*filter(None, [source.about]), *notes)
        return html_report(
            source.title, verdict, figures(), findings=findings, settings=settings, notes=about, code=code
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
    link = "**Link.** The address of this page holds every setting and the seed."
    st.markdown(
        link + " It does not hold your data: whoever opens it must upload the same file." * step.is_private
    )
    st.markdown("**Python.** This gives the very same numbers.")
    st.code(code, "python")
