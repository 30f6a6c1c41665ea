"""The four power tables of Koyak's slides, every cell, printed as Markdown beside the published figures.

    python -m benchmarks.slides_tables --runs 1000 --keep slides.csv

With --keep, the counts are saved as they grow, and a later call goes on from them.
"""

from argparse import ArgumentParser
from functools import partial
from pathlib import Path

import pandas as pd

import gridscan_core as gs
from gridscan_core.power import slides


def study(runs: int, jobs: int, keep: Path | None) -> pd.DataFrame:
    earlier = pd.read_csv(keep) if keep and keep.exists() else None
    for table in gs.growing_power_study(
        slides.simulate,
        slides.TESTS,
        slides.GRID,
        prepare=slides.prepare,
        runs=runs,
        resume=earlier,
        n_jobs=jobs,
    ):
        if keep:  # written aside first, so that an interruption cannot leave half a file
            table.to_csv(draft := keep.with_name(keep.name + ".part"), index=False)
            draft.replace(keep)
    return table


def markdown(table: pd.DataFrame) -> str:
    """Ours, then the slides' in brackets; bold where theirs, before rounding, is outside our interval."""
    lines = ["| change | Δ | " + " | ".join(slides.TESTS) + " |", "|---" * (2 + len(slides.TESTS)) + "|"]
    for name, effect, *cells in slides.comparison(slides.beside_published(table), 3, "**{}**").to_numpy():
        lines.append(f"| {'' if effect else name} | {effect:g} | " + " | ".join(cells) + " |")
    return "\n".join([*lines, "", f"{table['runs'].min():,} runs a cell."])


def recheck(table: pd.DataFrame, runs: int, jobs: int) -> str:
    """The cells that differ, again: on new data, as luck may have picked them, and with more resamples."""
    lines = ["| change | Δ | test | slides | new data, 999 resamples |", "|---" * 5 + "|"]
    for cell in slides.beside_published(table).query("not agrees").itertuples():
        grid, prepare = {"table": cell.table, "effect": cell.effect}, partial(slides.prepare, n_resamples=999)
        again = gs.power_study(
            slides.simulate, slides.TESTS[cell.test], grid, prepare=prepare, runs=runs, n_jobs=jobs, rng=1
        ).iloc[0]
        ours = f"{again['power']:.3f} ({again['low']:.3f} to {again['high']:.3f})"
        lines.append(f"| {cell.table} | {cell.effect:g} | {cell.test} | {cell.published:.2f} | {ours} |")
    return "\n".join(lines)


def main() -> None:
    parser = ArgumentParser(description="Rerun the slides' power tables.")
    parser.add_argument("--runs", type=int, default=1000, help="for each cell")
    parser.add_argument("--jobs", type=int, default=1, help="workers; -1 for all cores")
    parser.add_argument("--keep", type=Path, help="a CSV file to save to and resume from")
    options = parser.parse_args()
    table = study(options.runs, options.jobs, options.keep)
    print(markdown(table), recheck(table, options.runs, options.jobs), sep="\n\n")


if __name__ == "__main__":
    main()
