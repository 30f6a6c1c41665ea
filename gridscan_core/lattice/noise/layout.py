"""Resamples that keep every observed cell, and the correlation between neighbours too.

The cells are sorted, a Gaussian field is drawn, and the lowest cell goes where the field is lowest, and so
on. With several bands the cells are sorted into groups by their first component, each group by the second,
and so on, with a field for each. A cell keeps its bands together, so their joint distribution is intact,
but the groups are coarse, and extreme cells lie together less than they should: see `views`.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from gridscan_core.compiled import kernel
from gridscan_core.inputs.cells import Cells
from gridscan_core.lattice.noise.correlogram import correlogram, fitting_lags, is_faint
from gridscan_core.lattice.noise.field import Field
from gridscan_core.lattice.noise.fit import fit_field
from gridscan_core.scaling import principal_axes, unit_variance, varies

MOST_COMPONENTS = 8
MOST_GROUPS = 256
HERMITE_TERMS = 16
PILED = 0.02  # a pile is at least this share of the cells, tied at the least or greatest value


def components(cells: Cells) -> np.ndarray:
    """The principal components of the amounts, then the classes' indicators, each of variance 1."""
    amounts = int((~cells.is_class).sum())
    scores, indicators = cells.scores[:, :amounts], cells.scores[:, amounts:]
    if amounts > 1 and scores.any():
        scores = scores @ principal_axes(scores)[1]
    both = np.hstack([scores, indicators[:, : max(indicators.shape[1] - 1, 1)]])
    return unit_variance(both[:, varies(both)][:, :MOST_COMPONENTS])


@dataclass(frozen=True, eq=False)
class Sorting:
    """The cells in a line, and for each component, where the group of each place in the line starts."""

    cells: np.ndarray
    starts: np.ndarray  # (components, cells)

    @classmethod
    def of(cls, parts: np.ndarray) -> "Sorting":
        n, k = parts.shape
        line, starts, start = np.arange(n), np.empty((k, n), np.int32), np.zeros(n, np.int64)
        for j in range(k):
            line = line[np.lexsort((parts[line, j], start))]
            values, sizes = parts[line, j], np.bincount(start, minlength=n)[start]
            # Groups are equally many for each remaining component, and never part equal values.
            groups = np.minimum(np.ceil(sizes ** (1 / (k - j))), MOST_GROUPS)
            first_equal = _run_starts((np.diff(values) > 1e-9) | (np.diff(start) != 0))
            last_equal = n - 1 - _run_starts(np.diff(first_equal)[::-1] != 0)[::-1]
            level = np.floor(((first_equal + last_equal + 1) / 2 - start) / sizes * groups)
            start = starts[j] = _run_starts((np.diff(level) != 0) | (np.diff(start) != 0))
        return cls(line.astype(np.int32), starts)

    def within_groups(self, j: int, part: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """What the earlier components leave open of component j, and the cells for which they leave any.

        The second class, say, is a choice only among the cells that are not of the first.
        """
        parent = np.zeros(len(part), np.int64)
        parent[self.cells] = self.starts[j - 1] if j else 0
        rest = part - (np.bincount(parent, part) / np.maximum(np.bincount(parent), 1))[parent]
        return rest, (np.bincount(parent, rest**2) > 1e-9)[parent]

    def response(self, j: int, rest: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Correlations of field j, and those that `rest` then gets. Ties and groups weaken them."""
        n = len(self.cells)
        first, counts = np.unique(self.starts[j], return_counts=True)
        parent = self.starts[j - 1] if j else np.zeros(n, np.int64)
        offset, size = first - parent[first], np.bincount(parent, minlength=n)[parent[first]]
        means = np.add.reduceat(rest[self.cells], first) / counts
        # The component is a step function of the field, and Mehler's formula gives its correlation.
        edges = ndtri(np.stack([offset, offset + counts]) / size).clip(-9, 9)
        previous, hermite = np.zeros_like(edges), np.exp(-(edges**2) / 2) / np.sqrt(2 * np.pi)
        terms, total, placed = [], rest @ rest, size[(offset == 0) & (counts < size)].sum()
        for k in range(1, HERMITE_TERMS + 1):
            terms.append(((hermite[0] - hermite[1]) @ (means * size)) ** 2 / (k * max(placed, 1) * total))
            previous, hermite = hermite, (edges * hermite - np.sqrt(k - 1) * previous) / np.sqrt(k)
        latent = np.linspace(-0.5, 1, 301)
        beyond = max(means**2 @ counts / total - sum(terms), 0) * latent.clip(0) ** (3 * HERMITE_TERMS)
        return latent, np.maximum.accumulate(np.polynomial.polynomial.polyval(latent, [0, *terms]) + beyond)


def _run_starts(changes: np.ndarray) -> np.ndarray:
    """For each of len(changes) + 1 places, where its run began."""
    return np.maximum.accumulate(np.where(np.r_[True, changes], np.arange(len(changes) + 1), 0))


def measure_fields(cells: Cells) -> list[Field]:
    """For each component, the field whose layouts are as correlated as the cells."""
    parts, lags = components(cells), fitting_lags(*cells.valid.shape)
    sorting, fields = Sorting.of(parts), []
    for j, part in enumerate(parts.T):
        rest, open_ = sorting.within_groups(j, part)
        if not open_.any():
            fields.append(Field(cells.valid.shape, 0.0, 1.0, 1.0))
            continue
        valid, curves = cells.on_grid(open_, False), []
        for each in [rest, *(_far_end(rest) if len(parts.T) == 1 else [])]:
            correlations, pairs = correlogram(valid, each[open_], lags)
            latent, seen = sorting.response(j, each)
            curves.append(np.interp(correlations, seen, latent))
        strongest = max(curves, key=lambda curve: curve[:4].sum())
        if is_faint(valid, rest[open_]):
            # Further out there is then only chance to fit, or a faint anomaly, which would hide itself.
            strongest = strongest * (np.abs(lags).max(axis=1) == 1)
        fields.append(fit_field(cells.valid.shape, lags, strongest, pairs))
    return fields


def _far_end(scores: np.ndarray) -> list[np.ndarray]:
    """For small counts, and other values that pile up at one end: scores that stress the other end.

    Chance blurs a low count more than a high one, so high counts lie together more than the average says.
    """
    low, high = np.mean(scores == scores.min()), np.mean(scores == scores.max())
    if max(low, high) < PILED or low + high > 1 - 1e-9:
        return []
    stressed = np.exp((1 if low >= high else -1) * scores.clip(-4, 4))
    return [stressed - stressed.mean()]


class FieldLayout:
    """The null model of correlated cells."""

    def __init__(self, cells: Cells, fields: list[Field]) -> None:
        parts = components(cells)
        self._valid, self._sorting = np.flatnonzero(cells.valid), Sorting.of(parts)
        self._fields = [fields[min(j, len(fields) - 1)] for j in range(parts.shape[1])]
        self.together = self._fields[0].yield_per_draw

    def draw(self, rng: np.random.Generator, count: int) -> np.ndarray:
        fields = np.stack([field.draw(rng, count).reshape(count, -1) for field in self._fields], axis=1)
        orders = np.empty((count, len(self._valid)), np.int32)
        _lay_out(fields, self._valid, self._sorting.cells, self._sorting.starts, orders)
        return orders


@kernel
def _lay_out(
    fields: np.ndarray, valid: np.ndarray, line: np.ndarray, starts: np.ndarray, orders: np.ndarray
) -> None:
    n = len(valid)
    bins = 4096
    work, counts = np.empty((4, n), np.uint32), np.empty(bins + 1, np.uint32)
    height, rising, group, free = work[0], work[1], work[2], work[3]
    for r in range(len(orders)):
        for j in range(len(starts)):
            # A counting sort: places whose fields differ by a four-hundredth may come in either order.
            counts[:] = 0
            for i in range(n):
                height[i] = min(max((fields[r, j, valid[i]] + 5) * (bins / 10), 0), bins - 1)
                counts[height[i] + 1] += 1
            for b in range(bins):
                counts[b + 1] += counts[b]
            for i in range(n):
                rising[counts[height[i]]] = i
                counts[height[i]] += 1
                free[i] = i
            for k in range(n):
                place = rising[k]
                slot = free[group[place]] if j else np.uint32(k)
                if j:
                    free[group[place]] += 1
                if j + 1 < len(starts):
                    group[place] = starts[j, slot]
                else:
                    orders[r, place] = line[slot]
