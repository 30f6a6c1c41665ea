from functools import partial
from io import StringIO

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from scipy import stats

import gridscan_core as gs
from gridscan_core.power import slides, study
from gridscan_core.power.table import power_table, wilson_interval


def sample(effect, rng, n=25):
    return effect + rng.normal(size=n)


def z_test(values):
    return stats.norm.sf(values.sum() / np.sqrt(len(values)))


def stream_study(**options):
    prepare = partial(gs.prepare_stream, n_resamples=39, dependence="none")
    grid = {"effect": [0.0, 1.0, 2.0], "n_rows": 30}
    return gs.power_study(
        gs.simulate_stream, [gs.espm_test, gs.jjs_test], grid, prepare=prepare, **{"runs": 12, **options}
    )


def test_power_is_that_of_the_formula():
    table = gs.power_study(sample, z_test, {"effect": [0, 0.3], "n": [9, 49]}, runs=600)
    exact = stats.norm.sf(stats.norm.isf(0.05) - table["effect"] * np.sqrt(table["n"]))
    assert list(zip(table["effect"], table["n"], strict=True)) == [(0, 9), (0, 49), (0.3, 9), (0.3, 49)]
    assert (np.abs(table["power"] - exact) < 3 * np.sqrt(exact * (1 - exact) / 600)).all()


@pytest.mark.parametrize(("hits", "runs"), [(0, 10), (3, 10), (10, 10), (47, 1000)])
def test_interval_is_scipys(hits, runs):
    assert wilson_interval(hits, runs) == pytest.approx(
        stats.binomtest(hits, runs).proportion_ci(method="wilson")
    )


def test_workers_do_not_change_the_numbers():
    alone = stream_study()
    assert alone["power"].between(0.1, 0.9).any()
    assert not alone.equals(stream_study(rng=1))
    pd.testing.assert_frame_equal(stream_study(n_jobs=2), alone)


def test_a_dask_cluster_gives_the_same_numbers():
    distributed = pytest.importorskip("distributed")
    loopback = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}  # its HTTP port opens regardless
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            worker_dashboard_address="127.0.0.1:0",
            scheduler_kwargs=loopback,
        ) as cluster,
        distributed.Client(cluster) as client,
        distributed.get_task_stream(client) as tasks,
        parallel_config(backend="dask"),
    ):
        table = stream_study()
    assert tasks.data
    pd.testing.assert_frame_equal(table, stream_study())


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("backend", ["sequential", "threading"])
def test_tables_grow_and_a_stopped_study_resumes_to_the_same_end(monkeypatch, backend):
    monkeypatch.setattr(study, "SECONDS_BETWEEN_TABLES", 0)
    arguments = sample, z_test, {"effect": [0, 0.25, 0.5]}
    with parallel_config(backend, n_jobs=2):
        growing = gs.growing_power_study(*arguments, runs=30)
        tables = [next(growing) for _ in range(20)]
        growing.close()
    assert [table["runs"].tolist() for table in tables[:4]] == [[1, 0, 0], [1, 1, 0], [1, 1, 1], [2, 1, 1]]
    saved = pd.read_csv(StringIO(tables[-1].to_csv(index=False)))
    whole = gs.power_study(*arguments, runs=30)
    pd.testing.assert_frame_equal(gs.power_study(*arguments, runs=30, resume=saved), whole)
    pd.testing.assert_frame_equal(gs.power_study(*arguments, runs=10, resume=whole), whole)


def test_a_backend_that_cannot_yield_gives_the_same_table():
    arguments = sample, z_test, {"effect": [0, 0.5]}
    with parallel_config("multiprocessing", n_jobs=2):
        table = gs.power_study(*arguments, runs=60)
    pd.testing.assert_frame_equal(table, gs.power_study(*arguments, runs=60))


def test_each_run_has_resamples_of_its_own():
    tests = {
        "named": lambda _, rng=0: np.random.default_rng(rng).random(),
        "open": lambda _, **o: o["rng"].random(),
    }
    assert (
        gs.power_study(sample, tests, [{"effect": 0}], runs=200, alpha=0.5)["power"].between(0.4, 0.6).all()
    )


def test_a_test_may_give_a_decision():
    tests = {
        "plain": lambda values: values.max() > 7,
        "threshold": partial(gs.max_mmd_test, threshold=0.7, bandwidth=1.0, n_resamples=0),
    }
    shares, grid = [], {"shape": [(16, 16)], "radius": 4, "effect": [0, 9]}
    table = gs.power_study(gs.simulate_lattice, tests, grid, runs=2, progress=shares.append)
    assert table["power"].tolist() == [0, 0, 1, 1]
    assert shares == [0.25, 0.5, 0.75, 1]


@pytest.mark.parametrize(
    ("tests", "grid", "options", "message"),
    [
        (z_test, {"effect": []}, {}, "at least one value"),
        (z_test, [0, 1], {}, "at least one value"),
        (z_test, {"power": [1]}, {}, "cannot be called 'power'"),
        ("espm", {"effect": 0}, {}, "only functions"),
        ([z_test, partial(z_test)], {"effect": 0}, {}, "same name"),
        ({"odd": lambda _: np.nan}, {"effect": 0}, {}, "odd, at the setting .* must return a p-value"),
        (z_test, {"effect": 0}, {"runs": 0}, "runs"),
        (z_test, {"effect": 0}, {"n_jobs": 0}, "n_jobs"),
        (z_test, {"effect": 0}, {"resume": pd.DataFrame({"runs": [1]})}, "table of this study"),
    ],
)
def test_bad_input_is_refused(tests, grid, options, message):
    with pytest.raises(gs.InputError, match=message):
        gs.power_study(sample, tests, grid, **options)


def test_smallest_detectable_reads_each_curve():
    detections = np.array([[5, 5, 90], [60, 20, 99], [100, 50, 100]])
    settings = [{"effect": effect, "n": 9} for effect in (0, 1, 2)]
    found = gs.smallest_detectable(
        power_table(settings, ["crosses", "never", "always"], np.full(3, 100), detections)
    )
    assert found["smallest"].tolist() == pytest.approx([1.5, np.inf, 0])
    assert 1.3 < found["low"][0] < 1.5 < found["high"][0] < 1.7


def test_smallest_detectable_is_not_fooled_by_a_lucky_point():
    table = power_table([{"effect": k} for k in range(4)], ["t"], np.full(4, 100), np.c_[[5, 82, 58, 90]])
    assert gs.smallest_detectable(table)["smallest"][0] == pytest.approx(2.5)


def test_the_slides_figures_line_up_with_their_settings():
    table = gs.power_study(slides.simulate, dict.fromkeys(slides.TESTS, lambda _: 0.5), slides.GRID, runs=1)
    published = slides.beside_published(table).set_index(["table", "effect", "test"])["published"]
    assert published["Mean of a mixture, 5 variables", 0, "JJS"] == 0.27
    assert published["Mean, 20 variables", 0.5, "ESPM"] == 0.33
    assert slides.simulate("Mean, 20 variables", 0, np.random.default_rng(0)).shape == (200, 20)


def test_a_leap_between_two_settings_leaves_all_of_the_gap_open():
    table = power_table([{"effect": 0}, {"effect": 3}], ["t"], np.full(2, 1000), np.c_[[50, 1000]])
    assert gs.smallest_detectable(table)[["low", "high"]].to_numpy().tolist() == [[0, 3]]
