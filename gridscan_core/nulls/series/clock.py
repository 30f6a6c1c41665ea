"""When each row was observed, and where that falls in the day, the week and the year."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

DAYS = {"day": 1.0, "week": 7.0, "year": 365.2425}  # the length of each cycle of the calendar
UNEVEN = 1.5  # steps; months and jittered stamps differ by less, and are no gap


@dataclass(frozen=True, eq=False)
class Clock:
    """Time in steps, a step being the usual distance between two rows. It runs on through absent rows."""

    times: np.ndarray = field(repr=False)
    stamps: pd.DatetimeIndex | None = field(default=None, repr=False)  # as on the wall, with no time zone
    step: float = 1.0  # in days if there are stamps, and else in the labels' own unit
    name: str = "row"  # of that unit

    @classmethod
    def of(cls, index: pd.Index, rows: np.ndarray) -> Clock:
        """The clock of `rows` of a stream: by its dates or numbers if they are in order, or else by count."""
        labels = index.to_timestamp() if isinstance(index, pd.PeriodIndex) else index
        labels = labels[rows]
        if labels.dtype.kind not in "Mmiuf" or not labels.is_monotonic_increasing or labels[0] == labels[-1]:
            return cls((rows - rows[0]).astype(float))
        elapsed = labels - labels[0]
        times = np.asarray(elapsed / pd.Timedelta(days=1) if elapsed.dtype.kind == "m" else elapsed, float)
        steps = np.diff(times)
        step = float(np.median(steps[steps > 0]))
        if isinstance(labels, pd.DatetimeIndex):
            return cls(times / step, labels.tz_localize(None), step, "day")
        return cls(times / step, None, step, "day" if elapsed.dtype.kind == "m" else str(index.name or "row"))

    def __len__(self) -> int:
        return len(self.times)

    @property
    def unit(self) -> tuple[str, float]:
        """A unit of time that suits the length of the series, and how many steps it has."""
        if self.stamps is None:
            return self.name, 1 / self.step
        units = {"second": 1 / 86_400, "minute": 1 / 1440, "hour": 1 / 24, **DAYS}
        name = max(
            (name for name in units if 3 * units[name] <= self.times[-1] * self.step),
            key=units.__getitem__,
            default="second",
        )
        return name, units[name] / self.step

    @cached_property
    def absent(self) -> np.ndarray:
        """How many steps are missing before each row. Before the first, all of them are."""
        steps = np.diff(self.times, prepend=-np.inf)
        return np.where(steps > UNEVEN, steps - 1, 0)

    @cached_property
    def calendar(self) -> dict[str, tuple[float, np.ndarray]]:
        """The period, in steps, and each row's phase, for the calendar's cycles that these rows can show."""
        periods = {name: days / self.step for name, days in DAYS.items() if self.stamps is not None}
        # Rounding lets 24 months count as two years, though months are not all of one length.
        return {
            name: (period, self._phases(name))
            for name, period in periods.items()
            if period >= 2 and round((self.times[-1] + 1) / period, 1) >= 2
        }

    def _phases(self, name: str) -> np.ndarray:
        assert self.stamps is not None
        stamps = self.stamps.to_numpy()
        if name != "year":
            return (stamps - np.datetime64(0, "D")) / np.timedelta64(int(DAYS[name]), "D") % 1
        # By twelfths, so that monthly and quarterly rows fall on the same phases every year.
        months = stamps.astype("datetime64[M]")
        lengths = (months + np.timedelta64(1, "M")).astype("datetime64[D]") - months
        return (months.astype(np.int64) % 12 + (stamps - months) / lengths) / 12
