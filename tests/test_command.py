"""`gridscan analyze`, and results in a notebook."""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import gridscan_core as gs
from gridscan_core.__main__ import main

NILE = Path(gs.__file__).parent / "examples/data/nile.csv"
QUICK = {"n_resamples": 39}


@pytest.fixture
def gridscan(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["gridscan", "analyze", "--resamples", "39", *map(str, words)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run


def test_each_file_gets_its_own_analysis_and_a_bad_one_costs_the_others_nothing(gridscan):
    np.savetxt("grid.csv", gs.simulate_lattice((16, 16), radius=4, effect=3.0).values, delimiter=",")
    gs.simulate_map(40).table.to_csv("map.csv", index=False)
    Path("empty.csv").write_text("")
    status, out, err = gridscan(
        "empty.csv", NILE, "grid.csv", "gone.csv", "map.csv", "--out", "out", "--json"
    )
    rows, summary = json.loads(out), pd.read_csv("out/summary.csv")
    assert status == 1
    assert [row["analysis"] for row in rows] == [None, "series", "grid", None, "map"]
    assert "gone.csv: error: The file cannot be opened" in err
    results = {
        1: gs.detect_changes(gs.read_stream(NILE), **QUICK),
        2: gs.scan_lattice(gs.read_lattice("grid.csv"), **QUICK),
        4: gs.scan_map(gs.read_map("map.csv"), **QUICK),
    }
    for k, result in results.items():
        assert (rows[k]["pvalue"], summary["verdict"][k]) == (result.pvalue, gs.verdict(result).headline)
        assert len(pd.read_csv(Path("out", summary["findings_file"][k]))) == len(gs.findings(result))
        assert "plotly" in Path("out", summary["report"][k]).read_text("utf-8")
        assert result.plot().data
        assert gs.verdict(result).headline[:12] in result._repr_html_()


def test_nothing_is_overwritten(gridscan):
    names = ["a/flow.csv", "b/FLOW.csv", "out/summary.csv", "out/flow-findings.csv"]
    for name in names:
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_bytes(NILE.read_bytes())
    status, _, _ = gridscan("a", "b", "out", "--out", "out")
    assert status == 0
    assert all(Path(name).read_bytes() == NILE.read_bytes() for name in names)
    assert pd.read_csv("out/summary-2.csv")["report"].str.casefold().nunique() == 4


def test_options_reach_the_reader_and_a_question_names_its_flag(gridscan):
    days = [f"{day:02}/{month:02}/2024" for month in range(1, 13) for day in range(1, 13)][::5]
    values = np.random.default_rng(0).normal(size=(len(days), 2))
    pd.DataFrame({"date": days, "a": values[:, 0], "b": values[:, 1]}).to_csv("days.csv", index=False)
    status, out, _ = gridscan("days.csv", "--out", "out", "--day-first", "--columns", "b", "--shrink", "2")
    assert status == 0
    assert "Tested: b, in" in out
    assert "not used: --shrink" in out
    Path("doubt.csv").write_text("a;b\n" + "".join(f"1,{k:03};2,{k * k % 97:03}\n" for k in range(20)))
    with pytest.raises(gs.AmbiguityError):
        gs.read_stream("doubt.csv")
    assert '--decimal ","' in gridscan("doubt.csv", "--out", "out")[2]


def test_groups_and_many_series(gridscan):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"<b>": rng.normal(size=60) + 5 * (np.arange(60) >= 30), "z": rng.normal(size=60)})
    table.assign(arm=np.arange(60) // 30).to_csv("trial.csv", index=False)
    table.to_csv("shops.csv", index=False)
    assert "“0” and “1” differ" in gridscan("trial.csv", "--out", "out", "--by", "arm")[1]
    assert "1 of the 2 series changed" in gridscan("shops.csv", "--out", "out", "--as", "each")[1]
    assert "differ in &lt;b&gt;" in gs.compare_groups(table, np.arange(60) // 30)._repr_html_()


@pytest.mark.parametrize(
    "words", [("--as", "groups"), ("--alpha", "2"), ("--where", "site"), ("--out", NILE)]
)
def test_bad_flags_stop_before_any_work(gridscan, words):
    status, out, err = gridscan(NILE, "--out", "out", *words)
    assert (status, out) == (2, "")
    assert "gridscan" in err
    assert not Path("out").exists()


def test_the_help_tells_of_both_uses(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["gridscan", "--help"])
    main()
    assert {"analyze", "--server.port"} <= set(capsys.readouterr().out.split())
