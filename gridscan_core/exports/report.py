"""One HTML file that holds a whole analysis and opens offline."""

from collections.abc import Mapping
from importlib.resources import files

import pandas as pd
import plotly.graph_objects as go

from gridscan_core.verdicts import Verdict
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
    drawn = {
        heading: go.Figure(figure, layout_template="plotly_white").to_html(
            full_html=False,
            include_plotlyjs=False,
            config={"displaylogo": False},
            default_height=figure.layout.height,
        )
        for heading, figure in figures.items()
    }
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
