"""A result as files: above all one HTML file that holds the whole analysis and opens offline."""

from collections.abc import Mapping
from dataclasses import replace
from importlib import resources
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
import plotly.graph_objects as go
lazy from plotly.offline import get_plotlyjs

from gridscan_core.errors import InputError
from gridscan_core.report.exports import tables
from gridscan_core.report.exports.contents import Contents, File, contents
from gridscan_core.version import __version__

TITLE = "An analysis"  # where the data have no name
OFFLINE = {"displaylogo": False, "showSendToCloud": False}  # no button that leads to another host


def save_report(result: Any, path: str | PathLike[str], *, title: str = TITLE, **shown: Any) -> None:
    """Write the report that the Share tab offers: verdict, findings and figures, in one HTML file.

    Parameters
    ----------
    result
        Any result that `verdict` takes.
    path
        The file to write. One that is there already is replaced.
    title
        The heading, such as the name of the data.
    **shown
        What to draw, if not what the page first shows. For a grid: a `band` by name, a `region` by number,
        `planted` disks as (centre, radius), and a `probe`. For a map: a `region`, and `planted` clusters as
        (centre, size). For a series: the `subgraph`, or an `espm` result on it, the `level` of the matching,
        two variables as `axes`, and the `planted` row. For groups: the `variables`, and the result of a tree
        or cross-match test as `links`. For such a test itself: `alpha` and `axes`.

    Returns
    -------
    None

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import gridscan_core as gs
    >>> found = gs.detect_changes(gs.load_example("nile"))
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     gs.save_report(found, path := pathlib.Path(folder, "nile.html"), title="The Nile")
    ...     "The ESPM path" in path.read_text("utf-8")
    True
    """
    Path(path).write_text(html_report(contents(result, **shown), title), "utf-8")


def findings(result: Any) -> pd.DataFrame:
    """The table of regions, changes or differences that the page shows, with every digit.

    Parameters
    ----------
    result
        The result of a search, such as `scan_lattice` or `detect_changes`.

    Returns
    -------
    pandas.DataFrame
        A row for each finding, or for the best candidate if there is none. If a change was planted in the
        data, a first column, "what if", says so.

    Examples
    --------
    >>> import gridscan_core as gs
    >>> gs.findings(gs.detect_changes(gs.load_example("nile")))["at"].tolist()
    ['1899']
    """
    parts = contents(result)
    if parts.findings is None:
        raise InputError("This result has a verdict, but no table of findings. Use gs.verdict.")
    return _with_what_if(parts.findings, parts.verdict.what_if)


def files(parts: Contents, title: str = TITLE, **more: Any) -> list[File]:
    """All that can be taken away, the report first. `more` is for `html_report`."""
    what_if, table = parts.verdict.what_if, parts.findings
    offered = [File("Report", "gridscan-report.html", lambda: html_report(parts, title, **more))]
    if table is not None:
        offered.append(
            File("Findings", parts.findings_name, lambda: tables.to_csv(_with_what_if(table, what_if)))
        )
    return [marked(file, what_if) for file in (*offered, *parts.files)]


def marked(file: File, what_if: str) -> File:
    """A what-if says so in the name, since a mask or a table of data has no other place for it."""
    return replace(file, name="what-if-" * bool(what_if) + file.name)


def _with_what_if(table: pd.DataFrame, what_if: str) -> pd.DataFrame:
    return table.assign(**{"what if": what_if})[["what if", *table]] if what_if else table


def html_report(
    parts: Contents,
    title: str,
    *,
    about: str = "",
    settings: Mapping[str, object] | None = None,
    code: str = "",
) -> str:
    """All text is escaped, and Plotly's script is in the file."""
    from jinja2 import Environment

    source = (resources.files(__package__) / "report.html.jinja").read_text(encoding="utf-8")
    return (
        Environment(autoescape=True)
        .from_string(source)
        .render(
            title=title,
            verdict=parts.verdict,
            pictures=[(each, _drawn(each.figure, f"figure-{k}")) for k, each in enumerate(parts.pictures())],
            findings=None if parts.findings is None else tables.as_shown(parts.findings),
            settings=settings or {},
            notes=[*filter(None, [about]), *parts.notes],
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
        config=OFFLINE,
        default_height=figure.layout.height or 450,
        div_id=name,
    )
