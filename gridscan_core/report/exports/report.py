"""One HTML file that holds a whole analysis and opens offline."""

from collections.abc import Mapping
from importlib.resources import files

import pandas as pd
import plotly.graph_objects as go

from gridscan_core.report.verdicts import Verdict
from gridscan_core.version import __version__


def html_report(
    title: str,
    verdict: Verdict,
    figures: Mapping[str, go.Figure],
    *,
    findings: pd.DataFrame | None = None,
    settings: Mapping[str, object] | None = None,
    notes: tuple[str, ...] = (),
    code: str = "",
) -> str:
    """`figures` are keyed by their headings. All text is escaped, and Plotly's script is in the file."""
    from jinja2 import Environment
    from plotly.offline import get_plotlyjs

    source = (files(__package__) / "report.html.jinja").read_text(encoding="utf-8")
    drawn = {heading: _drawn(figure, f"figure-{k}") for k, (heading, figure) in enumerate(figures.items(), 1)}
    return (
        Environment(autoescape=True)
        .from_string(source)
        .render(
            title=title,
            verdict=verdict,
            figures=drawn,
            findings=findings,
            settings=settings or {},
            notes=notes,
            code=code,
            version=__version__,
            plotly=get_plotlyjs(),
        )
    )


def _drawn(figure: go.Figure, name: str) -> str:
    """With a `name` in place of a random one, the same analysis gives the same file."""
    return go.Figure(figure, layout_template="plotly_white").to_html(
        full_html=False,
        include_plotlyjs=False,
        config={"displaylogo": False, "showSendToCloud": False},  # no button that leads to another host
        default_height=figure.layout.height or 450,
        div_id=name,
    )
