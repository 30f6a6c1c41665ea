"""From a window that stands out to the cells that differ: a better window, or a free outline."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.ndimage import gaussian_filter, minimum_filter

from gridscan_core.candidates.fitting import climb, closest
from gridscan_core.candidates.outlines import attached, best_cut, bounds, edge_price, largest_part, widened
from gridscan_core.candidates.shapes import Window
from gridscan_core.candidates.shapes.base import Box
from gridscan_core.nulls.grids.whitening import WhiteningFilter
from gridscan_core.scores.windows import Scope

SUREST = 8.0  # the most that one cell's log-likelihood ratio may count
PLAIN = 4.0  # standard deviations between inside and outside, from which each cell speaks for itself
PER_NUMBER = 3.0  # the chi-square that it costs to tune one of a window's numbers
MOST_REDRAWN = 8  # times that an outline is drawn, each with the levels that the last one gave
MIXED = 1.6  # times the standard deviation outside, from which a window holds cells of two kinds
ROUGH = 0.8  # the share of its gain that a window of the net is credited with, beside a climbed one
FAINT, MANY = (
    1.0,
    200,
)  # a window of many cells that lie this few standard deviations out gets no free outline
SOFT = 0.12  # a blurred edge is this share of the root of the area wide


@dataclass(frozen=True, eq=False)
class Patch:
    window: Window
    mask: np.ndarray  # the window's valid cells, or a free outline where that is better
    blur: float  # the width of its edge, in cells
    gain: float  # the chi-square of a shift on it
    price: float  # of all that was tuned beyond the net


@dataclass(frozen=True, eq=False)
class ShiftField:
    """Grids in which a patch shows as a shift, and the filters that whiten them."""

    fields: np.ndarray  # (features, rows, cols)
    filters: list[WhiteningFilter] | None
    valid: np.ndarray
    scope: Scope

    def _whitened(self, grids: list[np.ndarray]) -> list[np.ndarray]:
        if self.filters is None:
            return [grid * self.valid for grid in grids]
        return [each.whiten(grid) for each, grid in zip(self.filters, grids, strict=True)]

    @cached_property
    def _innovations(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each field, its innovations and the unit vector of those of a constant."""
        ones = self._whitened([np.ones(self.valid.shape, np.float32)] * len(self.fields))
        units = [each / (np.linalg.norm(each) + np.float32(1e-20)) for each in ones]
        return list(zip(self._whitened(list(self.fields)), units, strict=True))

    def gain(self, mask: np.ndarray, blur: float = 0.0) -> float:
        """The chi-square of a shift on the mask against the other cells, by generalised least squares."""
        total, images = 0.0, self._whitened([profile(mask, blur)] * len(self.fields))
        for image, (innovations, unit) in zip(images, self._innovations, strict=True):
            image -= np.vdot(image, unit) * unit
            total += float(np.vdot(image, innovations)) ** 2 / max(float(np.vdot(image, image)), 1e-12)
        return total

    def patch(self, window: Window, mask: np.ndarray | None = None, price: float = 0.0) -> Patch:
        """With a sharp edge or a blurred one, whichever gains more."""
        mask = window.mask(self.valid.shape) & self.valid if mask is None else mask
        blurs = [0.0, max(SOFT * np.sqrt(mask.sum()), 0.7)] if self.filters and mask.any() else [0.0]
        gain, blur = max((self.gain(mask, blur), blur) for blur in blurs)
        return Patch(window, mask, blur, gain, price)

    def delineate(self, window: Window, start: np.ndarray | None = None) -> Patch:
        """The cells that differ at a window that stands out. An outline need no longer pay in full."""
        fitted, free = self._window_and_outline(window, start)
        if free is None:
            return fitted
        is_solid = free.price < 2 * free.mask.sum()  # and no scatter of the highest cells
        is_clearer = is_solid and free.gain > fitted.gain and self._is_mixed(fitted.mask)
        return free if is_clearer or self._is_better(free, fitted) else fitted

    def forms(self, window: Window) -> list[Patch]:
        """What is worth testing at a window: a free outline if that seems better, and the best window."""
        fitted, free = self._window_and_outline(window, None)
        return [free, fitted] if free and self._is_better(free, fitted) else [fitted]

    def _is_better(self, free: Patch, fitted: Patch) -> bool:
        return free.gain - free.price > fitted.gain - fitted.price or self.separation(free.mask) > PLAIN

    def _window_and_outline(self, window: Window, start: np.ndarray | None) -> tuple[Patch, Patch | None]:
        """The best window that a climb reaches, and the free outline from `start` if that is another set."""
        options = [self.patch(window)]
        start = options[0].mask if start is None else start
        if not 0 < start.sum() < self.valid.sum():
            return options[0], None
        is_faint = start.sum() > MANY and self.separation(start) < FAINT
        outline = start & False if is_faint else self.outline(start)
        near = outline if self.scope.least <= outline.sum() and self.separation(outline) > PLAIN else start
        starts = [window, closest(self.scope.shapes[0], near, self.valid, window.aspect)[0]]
        for climbed in dict.fromkeys(self.climbed(each, near) for each in starts):
            options.append(self.patch(climbed, None, PER_NUMBER * len(climbed.size)))
        allowed = [patch for patch in options if self.allows(patch.mask)] or options
        # The net's own window is only roughly placed, so it is kept only where a climb has gone astray.
        best = max(allowed, key=lambda each: each.gain * (ROUGH if each is options[0] else 1) - each.price)
        if not self.allows(outline) or np.array_equal(outline, best.mask):
            return best, None
        # A chi-square is twice a log-likelihood. Kernel features have heavy tails, which flatter an outline.
        price = (2 if self.filters else 4) * edge_price(outline[bounds(outline, 1)])
        return best, self.patch(best.window, outline, price)

    def _is_mixed(self, mask: np.ndarray) -> bool:
        """Whether the mask's cells scatter so widely that only some of them can be the anomaly."""
        box = surroundings(mask)
        along = np.tensordot(self._discriminant(mask, box)[0], self.fields[:, *box], 1)
        inside, outside = along[mask[box]], along[self.valid[box] & ~mask[box]]
        return self.filters is not None and outside.size > 0 and bool(inside.std() > MIXED * outside.std())

    def allows(self, mask: np.ndarray) -> bool:
        return bool(self.scope.least <= mask.sum() <= min(self.scope.most, self.valid.sum() - 2))

    def climbed(self, window: Window, like: np.ndarray) -> Window:
        """The nearby window of that shape whose cells differ most in the way that those of `like` do."""
        direction, middle, separation = self._discriminant(like, surroundings(like))
        ratios = np.tensordot(direction, self.fields, 1) - middle
        reach = separation**2 / 2 + 3 * separation  # no cell counts for more than an unusual member would
        ratios = ratios.clip(-reach, reach, out=ratios)
        weights, cells = (ratios - ratios[self.valid].mean()) * self.valid, int(self.valid.sum())
        return climb(
            window, weights, self.valid, lambda sums, counts: sums * np.sqrt(self.scope.scale(counts, cells))
        )[0]

    def separation(self, mask: np.ndarray) -> float:
        return self._discriminant(mask, surroundings(mask))[2] if mask.any() else 0.0

    def ratios(self, mask: np.ndarray, box: Box) -> np.ndarray:
        """For each cell of the box, the log-likelihood ratio of being like the mask, and not the rest."""
        direction, middle, _ = self._discriminant(mask, box)
        ratios, valid = np.tensordot(direction, self.fields[:, *box], 1) - middle, self.valid[box]
        # Whatever the normal law says, a value counts for no more than its rarity outside.
        away = np.sort(ratios[valid & ~widened(mask[box], 1)])
        likely = ratios > 1
        rarer = (len(away) + 1 - np.searchsorted(away, ratios[likely] - 0.01)) / (len(away) + 1)
        ratios[likely] = np.minimum(ratios[likely], np.maximum(-np.log(rarer), 1))
        return np.where(valid, ratios.clip(-SUREST, SUREST), 0)

    def _discriminant(self, mask: np.ndarray, box: Box) -> tuple[np.ndarray, np.float32, float]:
        """Fisher's, between the mask and the rest of the box: its weights, midpoint and distance."""
        # Gaps count as inside. Else a mask of just the high cells would always look quite unlike the rest.
        closed = minimum_filter(widened(mask[box], 1), 3)
        fields, inside, outside = self.fields[:, *box], self.valid[box] & closed, self.valid[box] & ~closed
        sides = [fields[:, side].astype(float) for side in (inside, outside if outside.any() else inside)]
        means = [side.mean(axis=1) for side in sides]
        # A few cells can agree by chance, so the inside starts with a little of the outside's scatter.
        gaps = (side - mean[:, None] for side, mean in zip(sides, means, strict=True))
        within, around = (gap @ gap.T / gap.shape[1] for gap in gaps)
        scatter = (within + around + (around - within) * 4 / (4 + inside.sum())) / 2
        scatter += np.eye(len(scatter)) * (0.01 * np.trace(scatter) / len(scatter) + 1e-9)
        direction = np.linalg.solve(scatter, means[0] - means[1])
        distance = float(np.sqrt(direction @ (means[0] - means[1])))
        return direction.astype(np.float32), np.float32(direction @ (means[0] + means[1]) / 2), distance

    def outline(self, mask: np.ndarray) -> np.ndarray:
        """The connected cells that are like the mask's. Past half of all, it is the others that differ."""
        for _ in range(MOST_REDRAWN):
            box, redrawn = surroundings(mask), np.zeros_like(mask)
            redrawn[box] = cut_near(self.ratios(mask, box), mask[box]) & self.valid[box]
            settled = (redrawn ^ mask).sum() <= 0.02 * mask.sum()
            mask = self.valid & ~redrawn if 2 * redrawn.sum() > self.valid.sum() else redrawn
            if settled or not mask.any():
                break
        return largest_part(mask, 1)


def cut_near(ratios: np.ndarray, seed: np.ndarray) -> np.ndarray:
    """The best outline that touches `seed`. Only cells near a likely edge go into the cut."""
    likely = attached((ratios > SUREST / 3) | (gaussian_filter(ratios, 1) > 0) | seed, seed, 1)
    deep = minimum_filter(likely & (ratios > 0), 5)
    return attached(best_cut(ratios, widened(likely, 1) & ~deep, deep), seed, 1)


def surroundings(mask: np.ndarray) -> Box:
    rows, cols = bounds(mask)
    return bounds(mask, max(rows.stop - rows.start, cols.stop - cols.start, 16) // 2)


def profile(mask: np.ndarray, blur: float) -> np.ndarray:
    """1 inside the mask and 0 outside, with an edge of width `blur`."""
    grid = mask.astype(np.float32)
    if blur:
        box = bounds(mask, int(4 * blur) + 1)
        grid[box] = gaussian_filter(grid[box], blur, mode="nearest", truncate=3)
    return grid
