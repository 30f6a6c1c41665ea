"""F1 on real series whose changes people have marked, such as those of the Turing Change Point Dataset.

    python -m benchmarks.annotated_series FOLDER

FOLDER holds NAME.csv for each series, and annotations.json: for each NAME, a list of each annotator's rows.
The score is that of the data set's makers, van den Burg and Williams.
"""

import json
import sys
from pathlib import Path

import numpy as np

import gridscan_core as gs
from benchmarks.markdown import header, line
from benchmarks.stream_cases import regimes
from benchmarks.stream_rates import MARGIN, PEERS

METHODS = {
    "`detect_changes`": lambda rows: regimes(gs.detect_changes(rows)),
    **PEERS,
    "never a change": lambda rows: [],
}


def matches(marks, reports):
    """How many marks have a report within the margin. No report serves twice."""
    unused = sorted(reports)
    for mark in sorted(marks):
        if unused and abs((nearest := min(unused, key=lambda at: abs(at - mark))) - mark) <= MARGIN:
            unused.remove(nearest)
    return len(reports) - len(unused)


def f1(annotators, reports):
    """Everyone is taken to mark row 0, so that no set is empty."""
    annotators, reports = [{0, *marks} for marks in annotators], {0, *reports}
    precision = matches(set.union(*annotators), reports) / len(reports)
    recall = np.mean([matches(marks, reports) / len(marks) for marks in annotators])
    return 2 / (1 / precision + 1 / recall)


def main(folder):
    header("series", *METHODS)
    scores = []
    for name, annotators in sorted(json.loads((folder / "annotations.json").read_text()).items()):
        rows = gs.read_stream(folder / f"{name}.csv").values
        scores.append([f1(annotators, method(rows)) for method in METHODS.values()])
        line(name, *scores[-1])
    line("mean", *np.mean(scores, axis=0), digits=3)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
