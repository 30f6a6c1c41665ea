from collections import namedtuple
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import gridscan_core as gs
from gridscan_core.report.exports.recipe import Step
from pages.common import running
from pages.common.cache import MOST_ENTRIES, Cache

Pair = namedtuple("Pair", "a b", module="gridscan_core.somewhere")


def kilobyte():
    return np.zeros(125)


def kept(cache, keys):
    return "".join(key for key in keys if cache.get(key) is not None)


def test_what_was_used_longest_ago_goes_first():
    cache = Cache(3_000)
    for key in "abc":
        cache.put(key, kilobyte())
    cache.get("a")
    cache.put("b", kilobyte())
    cache.put("d", kilobyte())
    assert kept(cache, "abcd") == "abd"


def test_an_entry_that_is_too_heavy_is_not_kept_and_drives_out_no_other():
    cache = Cache(1_500)
    cache.put("a", kilobyte())
    cache.put("b", [kilobyte(), kilobyte()])
    assert kept(cache, "ab") == "a"


def test_light_entries_are_bounded_in_number():
    cache = Cache(10**9)
    for k in range(MOST_ENTRIES + 1):
        cache.put(str(k), k)
    assert (cache.get("0"), cache.get("1")) == (None, 1)


@pytest.mark.parametrize(
    "heavy",
    [
        kilobyte()[:1],
        {"a": [(kilobyte(),)]},
        Pair(kilobyte(), 1),
        gs.Lattice(kilobyte()),
        pd.DataFrame({"a": kilobyte()}),
        gs.Stream(np.zeros(0), (), pd.Index(kilobyte())),
    ],
    ids=lambda heavy: type(heavy).__name__,
)
def test_arrays_count_wherever_they_are_held(heavy):
    cache = Cache(999)
    cache.put("a", heavy)
    cache.put("b", 0)
    assert kept(cache, "ab") == "b"


def test_shared_arrays_count_once_and_growth_counts_later():
    cache, array = Cache(1_500), kilobyte()
    growing = [array[1:]]
    cache.put("a", growing)
    cache.put("b", gs.Lattice(array))
    assert kept(cache, "ab") == "ab"
    growing.append(kilobyte())
    cache.put("c", 0)
    assert kept(cache, "abc") == "bc"


@pytest.fixture
def new_visitor(monkeypatch):
    monkeypatch.setattr(running, "_shared", Cache(10**6))
    monkeypatch.setattr(running, "watched", lambda work, label: work(None))
    return lambda: monkeypatch.setattr(running, "st", SimpleNamespace(session_state={}))


def made_from_upload(values):
    # Even with the same name and digest, two visitors must not meet.
    data = gs.Stream(np.c_[values], ("a",), pd.RangeIndex(len(values)))
    upload = SimpleNamespace(data=data, name="a.csv", options={}, digest="same")
    removal = Step("removal", gs.remove_pattern, (running.reading("data", gs.read_stream, upload),))
    return Step("fewer", gs.every_nth, (removal["stream"], 2))


def test_nothing_made_from_an_upload_is_shared(new_visitor):
    for values in ([1.0, 2, 3, 4], [5.0, 6, 7, 8]):
        new_visitor()
        step = made_from_upload(values)
        assert running.run(step).values.ravel().tolist() == values[::2]
        assert running.run(step) is running.run(step)
        assert all(running._shared.get(each.key) is None for each in step.lineage())


def test_generated_data_are_shared(new_visitor):
    new_visitor()
    first = running.run(Step("simulated", gs.simulate_stream, (20, 1)))
    new_visitor()
    assert running.run(Step("simulated", gs.simulate_stream, (20, 1))) is first


def test_a_page_holds_a_result_that_is_too_heavy_only_while_it_shows_it(new_visitor, monkeypatch):
    new_visitor()
    monkeypatch.setattr(running, "_shared", Cache(10))
    heavy, other = (Step("simulated", gs.simulate_stream, (rows, 1)) for rows in (20, 21))
    first = running.run(heavy)
    running.release_unshown()
    assert running.run(heavy) is first
    running.release_unshown()
    running.run(other)
    running.release_unshown()
    assert running.run(heavy) is not first
