"""False alarms, power and placing of `detect_changes` beside its peers, printed as Markdown.

pip install ".[benchmarks]"
python -m benchmarks.stream_rates --runs 1000 [worlds] [nulls] [power] [places]
"""

from argparse import ArgumentParser
from importlib.util import find_spec
from zlib import crc32

import numpy as np
import pandas as pd
import ruptures
lazy from changeforest import changeforest

import gridscan_core as gs
from benchmarks.markdown import header, line
from benchmarks.series_worlds import SET_ASIDE, world
from benchmarks.stream_cases import CHANGES, NULLS, PLACES, regimes

MARGIN = 5  # rows within which a reported change counts as the true one


def complete(rows):
    rows = rows[~np.isnan(rows).any(axis=1)]
    return np.ascontiguousarray((rows - rows.mean(axis=0)) / rows.std(axis=0))


PEERS = {"ruptures": lambda rows: ruptures.KernelCPD("rbf").fit(complete(rows)).predict(pen=3)[:-1]}
if find_spec("changeforest"):
    PEERS["changeforest"] = lambda rows: changeforest(complete(rows)).split_points()


def likelihood_scan(rows):
    return gs.jjs_test(rows, dependence="none", n_resamples=99).pvalue <= 0.05


def draws(name, draw, runs):
    return [draw(np.random.default_rng([crc32(name.encode()), run])) for run in range(runs)]


def alarms(cases, runs, peer_runs):
    header("stream", "`detect_changes`", "undecided", "likelihood scan", *PEERS)
    for name, draw in cases.items():
        streams = draws(name, draw, runs)
        ours = [(bool(found.changes), not found.decisive) for found in map(gs.detect_changes, streams)]
        # The peers' cost grows fast with the rows and with the changes that they find.
        few = streams[: peer_runs if len(streams[0]) < 1000 else max(peer_runs // 10, 1)]
        peers = [np.mean([bool(peer(rows)) for rows in few]) for peer in (likelihood_scan, *PEERS.values())]
        line(name, *np.mean(ours, axis=0), *peers)


def tally(reported, truth):
    """The share of the true changes that were found, and how many reports were of none."""
    found = sum(any(abs(at - true) <= MARGIN for at in reported) for true in truth)
    return found / len(truth), len(reported) - found


def places(runs, peer_runs):
    header("stream", "covered", "surplus", *(f"{name}: found, stray" for name in ("ours", *PEERS)))
    for name, (draw, truth) in PLACES.items():
        streams = draws(name, draw, runs)
        results = list(map(gs.detect_changes, streams))
        ours = [found.changes for found in results]
        covered = [any(c.interval[0] <= at <= c.interval[1] for c in each) for each in ours for at in truth]
        surplus = np.mean([len(each) > len(truth) for each in ours])
        reports = [list(map(regimes, results))]
        reports += [list(map(peer, streams[:peer_runs])) for peer in PEERS.values()]
        means = [np.mean([tally(reported, truth) for reported in each], axis=0) for each in reports]
        line(name, np.mean(covered), surplus, *(f"{found:.2f}, {stray:.1f}" for found, stray in means))


def worlds(runs):
    """`runs` worlds with no change for each kind of noise that was set aside, and as many for each event."""
    rows = []
    for table, traits, _ in draws("worlds", lambda rng: world(rng, SET_ASIDE), runs * len(SET_ASIDE)):
        found = gs.detect_changes(table, n_resamples=199)
        rates = {
            "false alarms": bool(found.changes),
            "undecided": not found.decisive,
            "ruptures": bool(PEERS["ruptures"](table.to_numpy())),
        }
        rows.append({**traits, "all": "worlds", **rates})
    header("trait", "worlds", *rates)
    for trait in "all", "noise", "cycle", "reading", "gaps":
        for value, part in pd.DataFrame(rows).groupby(trait):
            line(f"{trait}: {value.replace('_', ' ')}", str(len(part)), *part[list(rates)].mean())
    header("event", "found", "stray")
    for kind in "step", "incident", "blip", "late":
        outcomes = []
        for table, _, truth in draws(kind, lambda rng, kind=kind: world(rng, SET_ASIDE, kind), runs):
            off = np.subtract.outer(regimes(gs.detect_changes(table, n_resamples=199)), truth)
            close = np.abs(off) <= max(MARGIN, len(table) // 100)
            outcomes.append((close[:, 0].any(), not close.any(axis=1).all()))
        line(kind, *np.mean(outcomes, axis=0))


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=["worlds", "nulls", "power", "places"])
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--peer-runs", type=int, default=50)
    options = parser.parse_args()
    for table in options.tables:
        if table == "worlds":
            worlds(options.runs)
        elif table == "places":
            places(options.runs, options.peer_runs)
        else:
            alarms({"nulls": NULLS, "power": CHANGES}[table], options.runs, options.peer_runs)


if __name__ == "__main__":
    main()
