"""A result in a notebook: its verdict over its main picture."""

import html

import plotly.graph_objects as go

from gridscan_core.display import Displayed, as_html, main_figure
from gridscan_core.report.exports.contents import contents
from gridscan_core.report.exports.report import OFFLINE


@main_figure.register
def _main_figure(result: Displayed) -> go.Figure:
    return go.Figure(next(iter(contents(result).pictures())).figure, layout_template="plotly_white")


@as_html.register
def _as_html(result: Displayed) -> str:
    """Plotly's script is in the cell, so that the notebook draws with no network and no extension."""
    verdict, figure = contents(result).verdict, main_figure(result)
    headline, details = verdict.headline, str(verdict).removeprefix(verdict.headline)
    drawn = figure.to_html(full_html=False, config=OFFLINE, default_height=figure.layout.height)
    return f"<p><strong>{html.escape(headline)}</strong></p><p>{html.escape(details)}</p>{drawn}"
