"""Seasonal cycles of one variable, found as sharp lines in its spectrum."""

from dataclasses import dataclass

import numpy as np
from scipy import fft
from scipy.ndimage import median_filter

from gridscan_core.compiled import kernel

FEWEST_CYCLES = 3.5  # slower waves cannot be told from changes
MOST_WAVES = 12
NEIGHBOURS = 31  # frequencies that set the background of the spectrum


@dataclass(frozen=True, eq=False)
class Cycle:
    values: np.ndarray
    period: float  # in rows, of the largest wave
    waves: int


def fit_cycle(column: np.ndarray, times: np.ndarray, variables: int) -> Cycle | None:
    """Take out the sharpest line, again and again. `times` counts rows, gaps included, from 0."""
    cycle = np.zeros(len(column))
    waves: list[tuple[float, float]] = []  # the height and period of each
    # Filtering flattens the background and turns steps into spikes, which are then clipped.
    centred = column - column.mean()
    phi = max(centred[1:] @ centred[:-1] / (centred @ centred + 1e-300), 0)
    while len(waves) < MOST_WAVES:
        rest = column - cycle
        flat = rest[1:] - phi * rest[:-1]
        flat = np.clip(flat, *np.quantile(flat, [0.005, 0.995], method="nearest"))
        flat -= flat.mean()
        frequency = _sharpest_line(flat, times[1:], variables) if flat.std() > 1e-6 * centred.std() else None
        if frequency is None:
            break
        angles = 2 * np.pi * frequency * times
        basis = np.column_stack([np.cos(angles), np.sin(angles)])
        weights = np.linalg.lstsq(basis[1:] - phi * basis[:-1], flat, rcond=1e-3)[0]
        cycle += basis @ weights
        waves.append((np.hypot(*weights), 1 / frequency))
    return Cycle(cycle, float(max(waves)[1]), len(waves)) if waves else None


def _sharpest_line(series: np.ndarray, times: np.ndarray, variables: int) -> float | None:
    """The frequency that stands furthest above its neighbours, if noise would hardly ever do that."""
    span = int(times[-1]) + 1
    size = 2 * fft.next_fast_len(span, real=True)  # a line between two Fourier frequencies would look weak
    if span < 24:
        return None
    spaced = np.bincount(times, series)
    power = np.abs(fft.rfft(spaced, size)) ** 2
    background = median_filter(power[::2], min(NEIGHBOURS, span // 4 * 2 - 1), mode="mirror") / np.log(2)
    height = power / (np.repeat(background, 2)[: len(power)] + 1e-12 * power.max())
    height[: int(FEWEST_CYCLES * size / span)] = 0
    height[-1] /= 2  # the fastest wave has no phase, so noise reaches twice as high there
    # The background is itself a noisy estimate, from about this many independent values.
    dof = 0.5 * min(NEIGHBOURS, span // 2)
    line = int(height.argmax())
    if height[line] < dof * ((span * variables / 0.002) ** (1 / dof) - 1):
        return None
    frequency, step = line / size, 1 / size
    for _ in range(3):  # climb to the top of the line
        tried = np.clip(frequency + step * np.array([-1, 0, 1]), 0, 0.5)
        left, middle, right = (_amplitude(spaced, np.exp(2j * np.pi * f)) for f in tried)
        bend = 2 * middle - left - right
        frequency += step * (
            np.clip((right - left) / (2 * bend), -1, 1) if bend > 0 else np.sign(right - left)
        )
        step /= 3
    return min(frequency, 0.5)


@kernel
def _amplitude(series: np.ndarray, turn: complex) -> float:
    """The size of the Fourier transform at one frequency, by Horner's rule, which needs no sines."""
    total = 0j
    for value in series:
        total = total * turn + value
    return abs(total)
