"""Tables in which coordinates repeat: several grids, one under another."""

from itertools import combinations
from typing import NoReturn

import numpy as np
import pandas as pd

from gridscan_core.io.cells.columns import as_text, is_number, is_whole
from gridscan_core.io.log import ReadingLog, listed
from gridscan_core.io.names import named
from gridscan_core.io.roles.selection import Where, describe

DESIGN = (
    r"year|yr|season|field|site|loc(ation)?|trial|env|rep(licate)?|block|date|time|day|month|layer|plate"
    r"|table"
)


def separate_grids(frame: pd.DataFrame, y: str, x: str) -> tuple[Where, ...]:
    """Where coordinates repeat: the years, fields or the like within which they do not."""
    others = frame.columns.drop([y, x])
    levels = {name: frame[name].nunique() for name in others[:50]}
    keys = [
        name
        for name, count in levels.items()
        if 2 <= count <= min(500, len(frame) / 4)
        and (not is_number(frame[name]) or is_whole(frame[name].to_numpy()))
    ]
    keys = sorted(keys, key=lambda name: (not named(name, DESIGN), levels[name]))[:6]
    for size in (1, 2, 3):
        for names in combinations(keys, size):
            if not frame.duplicated([y, x, *names]).any():
                parts = frame[list(names)].dropna().drop_duplicates().sort_values(list(names))
                if len(parts) <= len(frame) / 4:
                    rows = np.column_stack([as_text(parts[name]) for name in names]).tolist()
                    return tuple(tuple(zip(names, row, strict=True)) for row in rows)
    return ()


def ask_for_grid(grids: tuple[Where, ...], log: ReadingLog) -> NoReturn:
    keys = " and ".join(name for name, _ in grids[0])
    choices = listed([describe(where) for where in grids])
    log.ask(
        "where", grids, f"The file holds several grids, one for each {keys}. Choose one (where): {choices}."
    )


def refuse_repeats(frame: pd.DataFrame, y: str, x: str, grids: tuple[Where, ...], log: ReadingLog) -> None:
    repeats = frame[frame.duplicated([y, x])]
    if repeats.empty:
        return
    if grids:
        ask_for_grid(grids, log)
    cell = f"{y} {as_text(repeats[y]).iloc[0]}, {x} {as_text(repeats[x]).iloc[0]}"
    log.ask(
        "combine",
        ("mean", "sum", "count"),
        f"Row {repeats.index[0]} repeats the cell at {cell}. Remove the repeats ({len(repeats):,} in all), "
        "or choose how to combine them (combine).",
    )
