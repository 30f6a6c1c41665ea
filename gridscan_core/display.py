"""How a result shows itself in a notebook.

Results know nothing of figures. They call the two generic functions below, and the report layer, which does
know, registers what they do.
"""

from functools import singledispatch
from typing import Any


@singledispatch
def main_figure(result: object) -> Any:
    raise TypeError(f"A {type(result).__name__} has no picture.")


@singledispatch
def as_html(result: object) -> str:
    raise TypeError(f"A {type(result).__name__} has no verdict.")


class Displayed:
    """A result with a verdict and a main picture, which Jupyter shows in place of its fields."""

    def plot(self) -> Any:
        """The main picture, as the page and the report draw it.

        Returns
        -------
        plotly.graph_objects.Figure

        Examples
        --------
        >>> import gridscan_core as gs
        >>> figure = gs.detect_changes(gs.load_example("nile")).plot()
        >>> figure.update_layout(title="The Nile").layout.title.text
        'The Nile'
        """
        return main_figure(self)

    def _repr_html_(self) -> str:
        return as_html(self)
