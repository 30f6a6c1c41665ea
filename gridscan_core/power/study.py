"""Running a study: any simulator, any tests, any grid of settings, on any joblib backend."""

from collections import deque
from collections.abc import Generator, Iterable, Mapping
from contextlib import closing
from itertools import product
from time import monotonic
from typing import Any, TypedDict, Unpack
from warnings import catch_warnings, filterwarnings

import numpy as np
import pandas as pd
lazy from joblib import Parallel, delayed
lazy from joblib.parallel import get_active_backend

from gridscan_core.checks import number, whole_number
from gridscan_core.engine.progress import Progress, report
from gridscan_core.engine.seeds import Rng, Seed
from gridscan_core.errors import InputError
from gridscan_core.power.table import RESULT_COLUMNS, power_table, setting_names
from gridscan_core.power.trial import Step, Trial

Tests = Step | Iterable[Step] | Mapping[str, Step]
Grid = Mapping[str, Any] | Iterable[Mapping[str, Any]]

SECONDS_BETWEEN_TABLES = 0.2
RUNS_IN_A_LIST = 100  # enough to keep the workers busy, and few enough to show progress


class StudyOptions(TypedDict, total=False):
    """The options of `growing_power_study`, which `power_study` takes too."""

    runs: int
    alpha: float
    prepare: Step | None
    resume: pd.DataFrame | None
    n_jobs: int | None
    rng: Rng
    progress: Progress


def power_study(simulate: Step, tests: Tests, grid: Grid, **options: Unpack[StudyOptions]) -> pd.DataFrame:
    """How often each test detects what `simulate` plants: the last table of `growing_power_study`.

    Parameters
    ----------
    simulate : callable
        Called as ``simulate(**setting, rng=generator)``. It returns data, or a dataclass with ``.values``.
    tests : callable, list or dict
        Functions of the data. Each returns a p-value, a result with ``.pvalue``, or True or False. Those that
        take `rng` or ``**options`` get a new seed in each run.
    grid : dict or list of dict
        The values of each setting, tried in every combination; or a list of settings.
    **options
        Those of `growing_power_study`, such as `runs`.

    Returns
    -------
    DataFrame
        A row for each setting and test, with the `power` and its interval.

    Examples
    --------
    >>> import gridscan_core as gs
    >>> table = gs.power_study(gs.simulate_stream, gs.spm_test, {"effect": [0, 4], "n_rows": 60}, runs=10)
    >>> list(table.columns)
    ['effect', 'n_rows', 'test', 'runs', 'detections', 'power', 'low', 'high']
    """
    return deque(growing_power_study(simulate, tests, grid, **options), maxlen=1)[0]


def growing_power_study(
    simulate: Step,
    tests: Tests,
    grid: Grid,
    *,
    runs: int = 200,
    alpha: float = 0.05,
    prepare: Step | None = None,
    resume: pd.DataFrame | None = None,
    n_jobs: int | None = None,
    rng: Rng = 0,
    progress: Progress = None,
) -> Generator[pd.DataFrame]:
    """Yield the table of a study a few times a second, with all its settings advancing together.

    Parameters
    ----------
    simulate : callable
        Called as ``simulate(**setting, rng=generator)``. It returns data, or a dataclass with ``.values``.
    tests : callable, list or dict
        Functions of the data. Each returns a p-value, a result with ``.pvalue``, or True or False. Those that
        take `rng` or ``**options`` get a new seed in each run.
    grid : dict or list of dict
        The values of each setting, tried in every combination; or a list of settings.
    runs : int
        For each setting.
    alpha : float
        The accepted chance of a false alarm.
    prepare : callable, optional
        Applied to the data once a run. With `prepare_stream`, the stream tests share their work.
    resume : DataFrame, optional
        An earlier table of this study, with the same `rng`. Only the runs that it lacks are made.
    n_jobs : int, optional
        As in joblib: one core unless a `joblib.parallel_config` says otherwise, and -1 for all.
    rng : int or numpy.random.Generator
        The source of the random draws.
    progress : callable, optional
        Told the share of the work that is done. Raising from it stops the work.

    Returns
    -------
    generator of DataFrame
        A row for each setting and test. `power` is the share of runs with a p-value of at most `alpha`, and
        `low` and `high` are its 95% Wilson interval. The last table does not depend on the workers.

    Examples
    --------
    >>> import gridscan_core as gs
    >>> *_, last = gs.growing_power_study(gs.simulate_stream, gs.spm_test, {"n_rows": 20}, runs=4)
    >>> last["runs"].tolist()
    [4]
    """
    settings, named = _settings(grid), _named(tests)
    whole_number("runs", runs, 1)
    if n_jobs is not None and whole_number("n_jobs", n_jobs, -1) == 0:
        raise InputError("n_jobs must be a number of workers, or -1 for all cores, not 0.")
    trial = Trial(simulate, prepare, named, number("alpha", alpha, 0, 1), Seed.of(rng))
    done, detections = _counts(resume, settings, list(named))
    jobs = [(k, run) for run in range(runs) for k in range(len(settings)) if run >= done[k]]
    outcomes = _outcomes(trial, [(settings[k], run) for k, run in jobs], n_jobs)
    shown = monotonic()
    with closing(_stoppable(outcomes)) as stream:
        for finished, (outcome, (k, _)) in enumerate(zip(stream, jobs, strict=True), 1):
            done[k] += 1
            detections[k] += outcome
            report(progress, finished / len(jobs))
            if finished < len(jobs) and monotonic() - shown >= SECONDS_BETWEEN_TABLES:
                yield power_table(settings, list(named), done, detections)
                shown = monotonic()
    yield power_table(settings, list(named), done, detections)


def _outcomes(
    trial: Trial, jobs: list[tuple[dict[str, Any], int]], n_jobs: int | None
) -> Generator[list[bool]]:

    if get_active_backend()[0].supports_return_generator:
        yield from Parallel(n_jobs, return_as="generator")(delayed(trial)(*job) for job in jobs)
        return
    with Parallel(n_jobs) as parallel:  # the multiprocessing backend gives only whole lists
        for start in range(0, len(jobs), RUNS_IN_A_LIST):
            yield from parallel(delayed(trial)(*job) for job in jobs[start : start + RUNS_IN_A_LIST])


def _stoppable(outcomes: Generator[list[bool]]) -> Generator[list[bool]]:
    """joblib warns of the work that is dropped when a study is stopped, but that is what stopping means."""
    try:
        while (outcome := next(outcomes, None)) is not None:
            yield outcome
    except GeneratorExit:
        with catch_warnings():
            filterwarnings("ignore", ".*adjusting the input task iterator", UserWarning)
            outcomes.close()
        raise


def _settings(grid: Grid) -> list[dict[str, Any]]:
    settings: list[Any]
    if isinstance(grid, Mapping):
        axes = [v if isinstance(v, Iterable) and not isinstance(v, str) else [v] for v in grid.values()]
        settings = [dict(zip(grid, values, strict=True)) for values in product(*axes)]
    else:
        settings = list(grid) if isinstance(grid, Iterable) else []
    if not settings or not all(isinstance(setting, Mapping) for setting in settings):
        raise InputError("grid must give at least one value for each setting, as in {'effect': [0, 0.5, 1]}.")
    if taken := {name for setting in settings for name in setting} & {*RESULT_COLUMNS, "rng"}:
        raise InputError(f"A setting cannot be called {min(taken)!r}: the study uses that name. Rename it.")
    return [dict(setting) for setting in settings]


def _named(tests: Tests) -> dict[str, Step]:
    if isinstance(tests, Mapping):
        named = dict(tests)
    else:
        listed = list(tests) if isinstance(tests, Iterable) and not isinstance(tests, str) else [tests]
        named = {getattr(getattr(test, "func", test), "__name__", "test"): test for test in listed}
        if len(named) < len(listed):
            raise InputError("Two of the tests have the same name. Pass them as a dict of name: test.")
    if not named or not all(map(callable, named.values())):
        raise InputError("tests must hold at least one test, and only functions, such as gs.espm_test.")
    return named


def _counts(
    table: pd.DataFrame | None, settings: list[dict[str, Any]], tests: list[str]
) -> tuple[np.ndarray, np.ndarray]:
    """The runs and detections that `table` holds already."""
    done, detections = np.zeros(len(settings), int), np.zeros((len(settings), len(tests)), int)
    if table is None:
        return done, detections
    blank = power_table(settings, tests, done, detections)
    keys = [*setting_names(blank), "test"]
    alike = isinstance(table, pd.DataFrame) and list(table.columns) == list(blank.columns)
    # As text, so that a table which has been through a CSV file is still known.
    if not alike or table[keys].to_csv(index=False) != blank[keys].to_csv(index=False):
        raise InputError("resume must be a table of this study, with the same settings and tests in order.")
    return (
        np.array(table["runs"])[:: len(tests)],
        np.array(table["detections"]).reshape(detections.shape),
    )
