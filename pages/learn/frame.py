"""What every lesson is made of."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import streamlit as st

from gridscan_core.inputs.cells import as_lattice
from gridscan_core.report.figures.lattice import Outline, value_map
from gridscan_core.report.figures.style import bare
from pages.common.charts import chart
from pages.common.controls import noise_seed


def ask(question: str, setting: str) -> Any:
    """Show the question. Returns the place for the controls: beside it, so that a lesson fits a projector."""
    left, right = st.columns(2, gap="medium", vertical_alignment="center")
    with left, st.container(gap=None):
        st.header(question, anchor=False)
        st.markdown(setting)
    return right.container(horizontal=True, vertical_alignment="bottom")


def new_noise(key: str = "noise", first: int = 0) -> int:
    with st.container(width=260):
        return noise_seed(key, first)


def grid(
    values: np.ndarray, key: str, title: str, outlines: Sequence[Outline] = (), height: int = 310
) -> None:
    """All the lessons' grids hold noise of one size, so one colour scale serves them."""
    chart(bare(value_map(as_lattice(values), outlines, limits=(-2.8, 2.8)), height), key, title)


def conclude(now: str, takeaway: str, page: str, **link: object) -> None:
    """`now` is about the picture as it stands, and `takeaway` holds always. The link opens the same data."""
    with st.container(border=True, key="takeaway", gap="xsmall"):
        st.markdown(f"**{takeaway}**  \n{now}")
        settings = {key: str(value) for key, value in link.items()}
        st.page_link(
            f"pages/{page}/page.py",
            label="Open this in the full page",
            icon=":material/open_in_new:",
            query_params=settings,
        )
