"""The four power tables of Koyak, "Detecting Change in Multivariate Data Streams Using Minimum Subgraphs"."""

from functools import partial

import numpy as np
import pandas as pd

from gridscan_core.power.trial import Step
from gridscan_core.published.espm import espm_test
from gridscan_core.published.jjs import jjs_test
from gridscan_core.published.prepared import prepare_stream
from gridscan_core.published.scm import scm_test
from gridscan_core.published.spm import spm_test
from gridscan_core.simulate.streams import simulate_stream

TESTS: dict[str, Step] = {"SCM": scm_test, "SPM": spm_test, "ESPM": espm_test, "JJS": jjs_test}
EFFECTS = (0.0, 0.5, 1.0)
# Each has 200 rows and a jump at the 101st, which are the simulator's defaults.
SIMULATORS: dict[str, Step] = {
    "Mean, 5 variables": simulate_stream,
    "Mean, 20 variables": partial(simulate_stream, n_variables=20),
    "Spread, 5 variables": partial(simulate_stream, change="spread"),
    "Mean of a mixture, 5 variables": partial(simulate_stream, noise="mixture"),
}
PUBLISHED = np.array(  # by table, effect and test
    [
        [(0.05, 0.06, 0.04, 0.05), (0.09, 0.10, 0.60, 0.52), (0.33, 0.41, 1.00, 1.00)],
        [(0.05, 0.05, 0.05, 0.03), (0.07, 0.09, 0.33, 0.20), (0.16, 0.22, 0.95, 0.95)],
        [(0.05, 0.06, 0.05, 0.04), (0.42, 0.51, 0.97, 0.15), (0.99, 0.99, 1.00, 0.24)],
        [(0.05, 0.05, 0.04, 0.27), (0.08, 0.09, 0.56, 0.38), (0.25, 0.36, 0.99, 0.85)],
    ]
)
GRID = {"table": list(SIMULATORS), "effect": EFFECTS}

prepare = partial(prepare_stream, standardize=False, dependence="none", n_resamples=199)


def simulate(table: str, effect: float, rng: np.random.Generator) -> np.ndarray:
    """Each table has noise of its own, so that the rows with no effect are four separate checks."""
    own = rng.spawn(len(SIMULATORS))[list(SIMULATORS).index(table)]
    return SIMULATORS[table](effect=effect, rng=own).values


def beside_published(table: pd.DataFrame) -> pd.DataFrame:
    """The table of a study of `TESTS` over `GRID`, with the slides' figure for each row.

    It `agrees` if it could have been rounded from a value in our interval.
    """
    published = PUBLISHED.ravel()
    agrees = (table["low"] - 0.005 <= published) & (published <= table["high"] + 0.005)
    return table.assign(published=published, agrees=agrees)


def comparison(table: pd.DataFrame, digits: int, mark: str) -> pd.DataFrame:
    """A table of `beside_published`, laid out as the slides do: our share, then theirs in brackets.

    A cell that does not agree is written by the template `mark`.
    """
    cells = [
        ("{}" if row.agrees else mark).format(f"{row.power:.{digits}f} ({row.published:.2f})")
        for row in table.itertuples()
    ]
    rows = table[["table", "effect"]].drop_duplicates(ignore_index=True)
    return rows.join(pd.DataFrame(np.reshape(cells, (len(rows), -1)), columns=list(TESTS)))
