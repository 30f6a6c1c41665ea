"""One run of a study: simulate, prepare once, and ask every test."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, is_dataclass
from inspect import Parameter, signature
from numbers import Real
from typing import Any

import numpy as np

from gridscan_core.data import Lattice, Stream
from gridscan_core.engine.seeds import Seed
from gridscan_core.errors import InputError
from gridscan_core.published.prepared import PreparedStream

Step = Callable[..., Any]


@dataclass(frozen=True, eq=False)
class Trial:
    """All that a worker needs. The outcome depends on the setting and the run's number, and nothing else."""

    simulate: Step
    prepare: Step | None
    tests: Mapping[str, Step]
    alpha: float
    seed: Seed

    def __call__(self, setting: Mapping[str, Any], run: int) -> list[bool]:
        # The settings of one run share their noise, so a curve is smooth long before it is precise.
        seed = self.seed.child("run", run)
        data = _values(self.simulate(**setting, rng=seed.child("data").generator()))
        if self.prepare is not None:
            data = _apply(self.prepare, data, seed.child("prepare"))
        detections = []
        for name, test in self.tests.items():
            try:
                detections.append(_detected(_apply(test, data, seed.child("test")), self.alpha))
            except InputError as error:
                raise InputError(f"{name}, at the setting {dict(setting)}: {error}") from error
        return detections


def _values(simulated: Any) -> Any:
    """The data, where a simulator returns the truth along with them."""
    if is_dataclass(simulated) and not isinstance(simulated, Lattice | Stream | PreparedStream):
        return getattr(simulated, "values", simulated)
    return simulated


def _apply(step: Step, data: Any, seed: Seed) -> Any:
    """Give `step` a seed if it takes one: the error of resamples that all runs shared would never fade."""
    try:
        parameters = signature(step).parameters
    except ValueError:  # some built-in functions have no signature
        return step(data)
    open_ended = any(parameter.kind is Parameter.VAR_KEYWORD for parameter in parameters.values())
    seeded = "rng" in parameters or (open_ended and not isinstance(data, PreparedStream))
    return step(data, rng=seed.generator()) if seeded else step(data)


def _detected(outcome: Any, alpha: float) -> bool:
    # A test with a threshold of its own, and no p-value, has only its decision to give.
    if hasattr(outcome, "detected") and np.isnan(getattr(outcome, "pvalue", np.nan)):
        outcome = outcome.detected
    if isinstance(outcome, bool | np.bool_):
        return bool(outcome)
    pvalue = getattr(outcome, "pvalue", outcome)
    if not isinstance(pvalue, Real) or not 0 <= float(pvalue) <= 1:
        raise InputError(
            f"A test must return a p-value, a result with .pvalue, or True or False, not {pvalue!r}."
        )
    return float(pvalue) <= alpha
