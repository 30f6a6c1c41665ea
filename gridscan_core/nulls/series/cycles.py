"""Cycles: those of the calendar, and any other that shows in the periodogram."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.fft import next_fast_len, rfft

from gridscan_core.nulls.series.noise import NoiseFamily, winsorized_scale

FEWEST_REPEATS = 2.75  # for an unknown period or a sharp profile: a majority must outvote one odd repeat
SMOOTH = 3  # harmonics, for a cycle of the calendar that is seen less often than that
FINEST = 512  # slots, for a period that is no whole number of rows
MOST_SLOTS = 2**14  # more than the minutes of a week; in a longer period, rows share a slot
PARAMETER_PRICE = 3.0  # in deviance
CALENDAR_PRICE = 6.0
MOST_UNKNOWN = 3
LEAKAGE = 0.01  # of the strongest line's power: less could have spilled over from it
SPARSEST = 16  # steps for each row, beyond which there is no periodogram


@dataclass(frozen=True, eq=False)
class Cycle:
    period: float  # in steps of the clock
    name: str | None  # "day", "week" or "year", for a cycle of the calendar
    values: np.ndarray = field(repr=False)  # at each row
    slopes: np.ndarray = field(repr=False)  # the same, by the phase
    parameters: int = field(repr=False)

    @property
    def price(self) -> float:
        """In deviance: of its parameters, and of its period where that was sought."""
        rows = len(self.values)
        period = (
            CALENDAR_PRICE
            if self.name
            else 2 * np.log(rows) + PARAMETER_PRICE * (3 if self.period % 1 else 1)
        )
        return float(period - PARAMETER_PRICE * rows * np.log1p(-self.parameters / rows))


def find_cycles(values: np.ndarray, family: NoiseFamily) -> tuple[Cycle, ...]:
    """Take in each cycle that lowers the deviance of the noise by more than its price."""
    clock, rest, cycles, deviance = family.clock, _tamed(values), [], np.nan

    def take(rivals: list[Cycle]) -> bool:
        nonlocal rest, deviance
        deviance = family.fit(rest - rest.mean()).deviance if np.isnan(deviance) else deviance
        fits = [(family.fit((left := rest - each.values) - left.mean()).deviance, each) for each in rivals]
        after, cycle = min(fits, key=lambda fit: fit[0] + fit[1].price)
        if taken := after + cycle.price < deviance:
            rest, deviance = rest - cycle.values, after
            cycles.append(cycle)
        return taken

    for name, (period, phases) in clock.calendar.items():
        take([fit_cycle(rest, family, period, phases, name)])
    for _ in range(MOST_UNKNOWN):
        line = _strongest_period(rest, clock.times)
        if line is None or any(_is_harmonic(line, cycle, clock.times[-1]) for cycle in cycles):
            break
        if not take(_rivals(rest, family, line)):
            break
    return tuple(cycles)


def _is_harmonic(period: float, cycle: Cycle, length: float) -> bool:
    """What is left at a harmonic of a known cycle is that cycle waxing and waning, and no new one."""
    order = cycle.period / period
    return bool(order > 0.5 and abs(order - round(order)) < 2 * cycle.period / length)


def _tamed(values: np.ndarray) -> np.ndarray:
    """One huge value would drown every line of the periodogram."""
    edge = len(values) // 500 + 1
    low, high = np.partition(values, [edge, -1 - edge])[[edge, -1 - edge]]
    return values.clip(low - (high - low) / 2, high + (high - low) / 2)


def fit_cycle(
    values: np.ndarray, family: NoiseFamily, period: float, phases: np.ndarray, name: str | None = None
) -> Cycle:
    """A level for each slot of the period, smoothed down to the harmonics that stand out from the noise."""
    times = family.clock.times
    slots, size = _slots(phases, period)
    counts = np.bincount(slots, minlength=size)
    profile, rest = _slot_levels(values, family, period, slots, counts)
    spare = max(1 - np.count_nonzero(counts) / len(values), 0.25)  # of the freedom, once slots are fitted
    rows = np.count_nonzero(counts) / np.mean(1 / counts[counts > 0])
    waves = np.fft.rfft(profile) / size
    sharp = times[-1] >= FEWEST_REPEATS * period
    most = min(min(round(period), size) // 2, len(values) // 6, size if sharp else SMOOTH)
    orders = np.arange(1, max(most, 1) + 1)
    if size > round(period):  # fine slots hold a row or two, and leave no noise to measure
        rest, spare = rest + (profile - _smoothed(waves, orders[:SMOOTH], size))[slots], 1
    noise = family.fit(rest - rest.mean())
    power = noise.memory.spectrum(orders / period) * np.mean(noise.innovations**2) / spare + family.least**2
    kept = orders[_standing_out(2 * rows * np.abs(waves[orders]) ** 2 / power)]
    smooth = _smoothed(waves, kept, size)
    # A sharp edge or a pulse is spread thin over all the harmonics, but stands out in its own slot.
    z = (profile - smooth - np.median(profile - smooth)) * np.sqrt(counts * spare / (noise.variance + 1e-300))
    own = (z**2 > 2 * np.log(size) + 2 * PARAMETER_PRICE) & (counts >= FEWEST_REPEATS) & sharp
    smooth = np.where(own, profile, smooth)
    slopes = (np.roll(smooth, -1) - np.roll(smooth, 1)) * size / 2
    parameters = min(2 * len(kept) + int(own.sum()), int((counts > 0).sum()) - 1, len(values) // 2)
    return Cycle(period, name, smooth[slots] - smooth[slots].mean(), slopes[slots], parameters)


def _slots(phases: np.ndarray, period: float) -> tuple[np.ndarray, int]:
    """Each row's slot. There is one for each step if the rows keep time with the period, and else more."""
    size = min(round(period), MOST_SLOTS)
    beat = np.exp(2j * np.pi * size * phases[:: len(phases) // 1000 + 1]).mean()
    if abs(beat) > 0.99 or size == MOST_SLOTS:
        return np.rint(size * phases - np.angle(beat) / (2 * np.pi)).astype(np.int64) % size, size
    size *= max(FINEST // size, 2)
    return np.rint(size * phases).astype(np.int64) % size, size


def _slot_levels(
    values: np.ndarray, family: NoiseFamily, period: float, slots: np.ndarray, counts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each slot's robust mean around the level of the repeats nearby, and the residuals."""
    times, filled = family.clock.times, np.flatnonzero(counts)
    starts = np.flatnonzero(np.diff(times // period, prepend=-1))
    sizes, line = np.diff(starts, append=len(times)), times - times.mean()
    middles, levels = np.add.reduceat(times, starts) / sizes, np.zeros(len(counts))
    for sweep in range(3):
        rest = values - levels[slots]
        rest -= line * (line @ rest / (line @ line))
        rest -= np.interp(times, middles, np.add.reduceat(rest, starts) / sizes)
        if sweep:
            limit = 2.5 * winsorized_scale(rest, family.least)
            moves = np.bincount(slots, rest.clip(-limit, limit), len(counts))[filled] / counts[filled]
        else:
            moves = pd.Series(rest).groupby(slots).median().to_numpy()
        levels += (moves := np.interp(np.arange(len(counts)), filled, moves, period=len(counts)))
    return levels - levels.mean(), rest - moves[slots]


def _smoothed(waves: np.ndarray, orders: np.ndarray, size: int) -> np.ndarray:
    kept = np.zeros_like(waves)
    kept[orders] = waves[orders]
    return np.fft.irfft(kept * size, size)


def _standing_out(scores: np.ndarray) -> np.ndarray:
    """The first few harmonics, as Akaike's criterion would have it, and any later one that is plain."""
    plain = 2 * np.log(len(scores)) + 2 * PARAMETER_PRICE
    first = np.cumsum(np.minimum(scores, plain) - 4).argmax()
    return (np.arange(len(scores)) <= first) | (scores > plain)


def _strongest_period(values: np.ndarray, times: np.ndarray) -> float | None:
    """That of the line that stands highest over the spectrum around it, or of its fundamental."""
    length, line = round(times[-1]) + 1, times - times.mean()
    if length > SPARSEST * len(values):
        return None
    rest = values - values.mean() - line * (line @ values / (line @ line))
    size = next_fast_len(2 * length, real=True)  # padded, so that no line falls between two frequencies
    power = np.abs(rfft(np.bincount(np.rint(times).astype(np.int64), rest).astype(np.float32), size)) ** 2
    logs = np.log(power + np.float32(1e-30))
    k = np.arange(int(FEWEST_REPEATS * size / length) + 1, len(logs))
    reach, sums = np.maximum(k // 4, 24), np.r_[0, np.cumsum(logs, dtype=float)]
    low, high = np.maximum(k - reach, 1), np.minimum(k + reach, len(logs))
    heights = logs[k] - (sums[high] - sums[low]) / (high - low) - np.euler_gamma
    lines = k[heights > np.log(np.log(length) + 3)]
    if not len(lines):
        return None
    top = int(k[heights.argmax()])
    lines = lines[power[lines] > LEAKAGE * power[lines].max()]
    around = np.sqrt(power[[top - 1, top, min(top + 1, size - top - 1)]])
    peak = top + np.clip(
        (around[2] - around[0]) / (2 * (2 * around[1] - around[0] - around[2]) + 1e-30), -1, 1
    )
    orders = np.maximum(np.rint(peak / lines), 1)
    return float(size / peak * orders[np.abs(lines - peak / orders) < 0.75].max(initial=1))


def _rivals(values: np.ndarray, family: NoiseFamily, period: float) -> list[Cycle]:
    """The cycle at the best period near `period`, and at the nearest whole one."""
    times = family.clock.times
    line = times - times.mean()

    def at(period: float) -> Cycle:
        return fit_cycle(values, family, max(period, 2), times / max(period, 2) % 1)

    cycle = at(period)
    for _ in range(2):  # Gauss-Newton steps in the frequency, which use every harmonic
        left = values - cycle.values
        memory = family.fit(left - left.mean()).memory
        slip = memory.whiten(line * cycle.slopes)
        step = slip @ memory.whiten(left - left.mean()) / (slip @ slip + 1e-300)
        cycle = at(1 / (1 / cycle.period + np.clip(step, -0.25 / times[-1], 0.25 / times[-1])))
    return [cycle, at(round(cycle.period))]
