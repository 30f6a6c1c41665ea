"""What an analysis hands over for its report and its files."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pandas as pd
import plotly.graph_objects as go

from gridscan_core.report.verdicts import Verdict


@dataclass(frozen=True, eq=False)
class Picture:
    heading: str
    figure: go.Figure
    caption: str = ""  # plain text


@dataclass(frozen=True, eq=False)
class File:
    label: str  # such as "Findings"
    name: str  # such as "regions.csv"
    make: Callable[[], bytes | str]  # called only when the file is wanted


@dataclass(frozen=True, eq=False, kw_only=True)
class Contents:
    verdict: Verdict
    pictures: Callable[[], Sequence[Picture]]  # drawn only when the report is wanted
    findings: pd.DataFrame | None = None
    findings_name: str = "findings.csv"
    notes: tuple[str, ...] = ()  # about the data
    files: Sequence[File] = ()  # besides the report and the findings
