"""Files to copy the layout from. Their numbers are made up."""

import numpy as np
import pandas as pd

from gridscan_core.simulate.maps import simulate_map


def lattice_template() -> str:
    values = np.random.default_rng(0).normal(10, 1, size=(12, 12))
    values[3:7, 6:10] += 3
    labels = range(1, 13)
    return pd.DataFrame(values.round(1), pd.Index(labels, name="row"), labels).to_csv()


def map_template() -> str:
    return simulate_map(40, size=4, risk=3.0).table.to_csv(index=False)


def stream_template() -> str:
    values = np.random.default_rng(0).normal([20, 5], 1, size=(40, 2))
    values[24:] += 3
    dates = pd.date_range("2024-01-01", periods=40, name="date")
    frame = pd.DataFrame(values.round(1), dates, ["temperature", "flow"])
    return frame.assign(group=["before"] * 24 + ["after"] * 16).to_csv()
