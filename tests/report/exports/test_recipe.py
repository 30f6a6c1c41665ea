import cmath
import io
import math

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import gridscan_core as gs
from gridscan_core.report.exports.recipe import Part, Step, literal, settings, snippet
from pages.common.upload.state import HeldFile

QUICK = {"n_resamples": 39, "rng": 7}
AWKWARD = "it's \"é\" {x} '''); raise SystemExit #"


def evaluate(step):
    """What the dashboard computes: the calls themselves, with no code in between."""
    if isinstance(step, Part):
        return getattr(evaluate(step.step), step.attribute)
    if not isinstance(step, Step):
        return step
    return step.function(*map(evaluate, step.arguments), **step.options)


def assert_repeats(step, capsys):
    variables, expected = {}, evaluate(step)
    exec(snippet(step), variables)
    assert capsys.readouterr().out == f"{gs.verdict(expected)}\n"
    assert variables[step.name].statistic == expected.statistic
    assert_array_equal(variables[step.name].null_distribution, expected.null_distribution)


def test_a_generated_lattice_with_a_planted_disk(capsys):
    simulated = Step("simulated", gs.simulate_lattice, ((16, 16),), {"radius": 3, "effect": 0.1 + 0.2})
    disk = {"center": (np.int64(4), 5), "radius": 3, "effect": np.float64(2.5)}
    planted = Step("data", gs.plant_disk, (simulated["values"],), disk)
    assert_repeats(Step("scan", gs.scan_lattice, (planted,), QUICK), capsys)


def test_a_stream_with_the_same_change_injected_twice_and_a_trend_removed(capsys):
    data = Step("simulated", gs.simulate_stream, (40, 2), {"effect": 0.0})["values"]
    for _ in range(2):
        data = Step("data", gs.inject_change, (data,), {"start": 30, "drift": True, "effect": 3.0})
    removal = Step("removal", gs.remove_pattern, (data,), {"trend": True, "period": None})
    prepared = Step("prepared", gs.prepare_stream, (removal["stream"],), QUICK)
    assert_repeats(Step("found", gs.detect_changes, (prepared,), {"alpha": 0.1}), capsys)


def test_two_inputs_of_one_name_stay_apart(capsys):
    data = Step("data", gs.load_example, ("nile",))
    changed = Step("data", gs.inject_change, (data,), {"start": 28, "effect": 1.5})
    groups = Step("groups", gs.split_groups, (changed, 28))
    assert_repeats(Step("result", gs.mst_test, (data, groups), QUICK), capsys)


def test_two_samples_from_a_file_with_awkward_names(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    name, values = "Jo's données {1} #.csv", gs.simulate_stream(24, 2, effect=4).values
    table = pd.DataFrame({AWKWARD: values[:, 0], "b": values[:, 1], "a\\n": [AWKWARD] * 12 + ["y"] * 12})
    table.to_csv(name, sep=";", decimal=",", index=False, encoding="cp1252")
    options = {"columns": (AWKWARD,), "time": False, "separator": ";", "decimal": ",", "encoding": "cp1252"}
    data = Step("data", gs.read_stream, (name,), options, "digest")
    groups = Step("groups", gs.column_groups, (data, "a\\n", AWKWARD, "y"))
    assert_repeats(Step("result", gs.crossmatch_test, (data, groups), QUICK), capsys)


def test_one_year_of_a_long_table(tmp_path, capsys):
    table = pd.MultiIndex.from_product(
        [(1923, 1924), range(8), range(8)], names=["year", "row", "col"]
    ).to_frame()
    table["yield"] = np.random.default_rng(0).normal(size=len(table))
    table.to_csv(path := str(tmp_path / "field.csv"), index=False)
    data = Step(
        "data", gs.read_lattice, (path,), {"where": (("year", np.str_("1924")),), "aspect": 2.0}, "digest"
    )
    assert_repeats(Step("scan", gs.scan_lattice, (data,), QUICK), capsys)


def test_other_things_can_be_printed():
    code = snippet(Step("data", gs.load_example, ("nile",)), "data.columns")
    assert code == "import gridscan_core as gs\n\ndata = gs.load_example('nile')\nprint(data.columns)\n"


@pytest.mark.parametrize(
    "value", [None, True, 0.1 + 0.2, -np.inf, "a\n'\"\\", (), (1,), [(1, "a")], {"a": (2,)}]
)
def test_a_literal_needs_no_import(value):
    assert eval(literal(value), {}) == value


def test_what_cannot_be_written_down_gets_no_key():
    private = Step("data", gs.read_stream, ("a.csv",), digest="digest")
    for value in (io.BytesIO(), pd.DataFrame({"a": [1]}), [private]):
        with pytest.raises(TypeError, match="cannot write down"):
            _ = Step("found", gs.detect_changes, (value,)).key


def test_an_option_may_be_a_step():
    before = [Step("before", gs.read_lattice, ("a.csv",), digest=digest) for digest in "xy"]
    scans = [Step("scan", gs.scan_lattice, ([1, 2],), {"baseline": each}) for each in before]
    assert scans[0].key != scans[1].key
    assert scans[0].is_private
    assert "gs.read_lattice('a.csv')\nscan = gs.scan_lattice([1, 2], baseline=before)" in snippet(scans[0])


def test_keys_differ_whenever_the_calls_do():
    long, source = np.zeros(5_000), Step("simulated", gs.simulate_stream)
    edited = np.where(np.arange(5_000) == 2_500, 1e-300, long)
    other = Step("simulated", gs.simulate_stream, (), {"rng": 1})
    arguments = [
        (long,),
        (edited,),
        (1,),
        ("1",),
        (1, 2),
        ((1, 2),),
        (source,),
        ("simulated",),
        (source.key,),
    ]
    arguments += [
        (source["values"],),
        (source["strength"],),
        (other["values"],),
        (source, other),
        (other, source),
    ]
    steps = [Step("x", gs.espm_test, each) for each in arguments]
    steps += [Step("x", gs.espm_test, (1,), each) for each in ({"rng": 0}, {"rng": 1}, {"n_resamples": 1})]
    steps += [Step("x", function, (1,)) for function in (gs.spm_test, math.sqrt, cmath.sqrt)]
    assert len({step.key for step in steps}) == len(steps)


def test_keys_ignore_names_and_the_order_of_options():
    a = Step("a", gs.spm_test, (Step("c", gs.simulate_stream),), {"rng": 1, "metric": "cosine"})
    b = Step("b", gs.spm_test, (Step("d", gs.simulate_stream),), {"metric": "cosine", "rng": np.int64(1)})
    assert a.key == b.key


def test_a_key_follows_every_byte_and_option_of_an_upload():
    def key(content, **options):
        digest = HeldFile("a.csv", content, options).read(gs.read_stream).digest
        return Step(
            "found", gs.detect_changes, (Step("data", gs.read_stream, ("a.csv",), options, digest),)
        ).key

    content = b"a\n" + b"1\n2\n" * 500
    edited = content[:1000] + b"3" + content[1001:]
    assert len({key(content), key(edited), key(content, missing="2"), key(content)}) == 3


def test_a_step_keeps_the_options_that_it_was_given():
    options = {"rng": 1}
    step = Step("simulated", gs.simulate_stream, (), options)
    options["rng"] = 2
    assert settings(step) == {"simulate_stream: seed (rng)": 1}


def test_a_step_is_no_endless_sequence():
    with pytest.raises(TypeError, match="not iterable"):
        iter(Step("simulated", gs.simulate_stream))
