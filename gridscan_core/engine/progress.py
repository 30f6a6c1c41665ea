"""Telling a caller how far the work has got."""

from collections.abc import Callable

Progress = Callable[[float], object] | None  # told the share that is done; raising from it stops the work


def report(progress: Progress, share: float) -> None:
    if progress is not None:
        progress(min(share, 1.0))


def stage(progress: Progress, start: float, stop: float) -> Progress:
    """The progress of a step that takes the whole job from `start` to `stop`."""
    return lambda share: report(progress, start + (stop - start) * share)
