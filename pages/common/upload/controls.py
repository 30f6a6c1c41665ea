"""One control for each option that a reading used, showing the value that it took."""

from typing import Any

import streamlit as st

from gridscan_core.io.formats.delimited import SEPARATORS
from gridscan_core.io.log import Setting
from gridscan_core.io.roles.selection import describe
from pages.common.upload.state import HeldFile

# In the order of the panel: what the table means, then how it is written.
LABELS = {
    "where": "Grid to read",
    "shrink": "Average down",
    "sheet": "Sheet",
    "layout": "Layout",
    "x": "Coordinate across (x)",
    "y": "Coordinate up or down (y)",
    "degrees": "The coordinates are",
    "names": "Names of the places",
    "cases": "Cases",
    "case_label": "Label of a case",
    "population": "Population, or expected cases",
    "trials": "Or: all who were tested",
    "controls": "Or: controls",
    "values": "Or: measured values",
    "time": "Time column",
    "absent": "A place with no row for a period",
    "transposed": "Time runs",
    "series": "Columns that name the series",
    "per": "Count events by",
    "sort": "Order of the rows",
    "day_first": "Dates",
    "columns": "Columns to test",
    "groups": "Columns that give groups",
    "adjust_for": "Known causes to allow for",
    "cell_size": "Cell size, in the units of x and y",
    "combine": "Rows in the same cell",
    "row_labels": "First column",
    "classes": "The numbers are",
    "missing": "Value that means “missing”",
    "codes": "Values such as −999",
    "nondetects": "ND means",
    "aspect": "Cell height over width",
    "header_row": "Header row (0 for none)",
    "separator": "Columns are separated by",
    "decimal": "Decimal mark",
    "encoding": "Encoding",
}
_WORDS: dict[str, dict[Any, str]] = {
    "layout": {"matrix": "A matrix", "long": "A row for each cell", "points": "Scattered points"},
    "degrees": {True: "Longitude and latitude", False: "On a plane"},
    "names": {False: "None"},
    "absent": {"zero": "Had no cases", "unknown": "Is unknown"},
    "time": {False: "None"},
    "transposed": {False: "Down the side", True: "Across the top"},
    "codes": {True: "Codes for “missing”", False: "Real values"},
    "nondetects": {True: "Not detected", False: "No data"},
    "sort": {True: "By time", False: "As in the file"},
    "day_first": {True: "Day first", False: "Month first"},
    "combine": {"count": "Count them", "sum": "Add them up", "mean": "Take their mean"},
    "row_labels": {True: "Labels the rows", False: "Holds cells"},
    "classes": {True: "Codes for classes", False: "Amounts"},
    "separator": {mark: name.capitalize() for mark, name in SEPARATORS.items()},
    "decimal": {".": "Point (1.5)", ",": "Comma (1,5)"},
}


def control(held: HeldFile, option: str, setting: Setting, key: str) -> None:
    """`key` must change with every reading, so that the control starts again from the value in use."""

    def correct() -> None:
        value = st.session_state[key]
        if option == "missing":
            value = value.strip() or None
        held.correct(option, tuple(value) if isinstance(value, list) else value)

    label, value, choices = LABELS[option], setting.value, setting.choices
    shared: dict[str, Any] = {"key": key, "on_change": correct}
    if option in ("columns", "groups", "series", "adjust_for"):
        if choices:
            st.multiselect(label, choices, [name for name in value if name in choices], **shared)
    elif option == "missing":
        st.text_input(label, "" if value is None else str(value), placeholder="such as -999", **shared)
    elif option == "header_row":
        st.number_input(label, min_value=0, value=int(value), **shared)
    elif option in ("cell_size", "aspect"):
        st.number_input(label, value=float(value), step=abs(value) / 2 or 1.0, format="%g", **shared)
    else:
        index = choices.index(value) if value in choices else None
        st.selectbox(label, choices, index, lambda choice: choice_text(option, choice), **shared)


def choice_text(option: str, choice: Any) -> str:
    if option == "where":
        return describe(choice)
    if option == "shrink":
        return "No, keep every cell" if choice == 1 else f"In blocks of {choice} × {choice}"
    return _WORDS.get(option, {}).get(choice, str(choice))
