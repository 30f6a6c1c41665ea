"""Checks of arguments that many functions share. Each names the argument and what it accepts."""

from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np

from gridscan_core.errors import InputError


def whole_number(name: str, value: Any, low: int, high: int | None = None) -> int:
    limits = f"of at least {low:,}" if high is None else f"from {low:,} to {high:,}"
    whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not whole or int(value) < low or (high is not None and int(value) > high):
        raise InputError(f"{name} must be a whole number {limits}, not {value!r}.")
    return int(value)


def number(name: str, value: Any, low: float = -np.inf, high: float = np.inf, *, ends: bool = False) -> float:
    """A finite number between `low` and `high`, which count only with `ends`."""
    if (
        isinstance(value, Real)
        and np.isfinite(x := float(value))
        and (low < x < high or (ends and x in (low, high)))
    ):
        return x
    limits = [f"{'at least' if ends else 'above'} {low:g}"] * bool(np.isfinite(low))
    limits += [f"{'at most' if ends else 'below'} {high:g}"] * bool(np.isfinite(high))
    raise InputError(f"{name} must be a number {' and '.join(limits)}".rstrip() + f", not {value!r}.")


def choice(name: str, value: Any, options: Collection[str]) -> str:
    if not isinstance(value, str) or value not in options:
        raise InputError(f"{name} must be one of {', '.join(map(repr, options))}, not {value!r}.")
    return value


def float_array(name: str, data: Any) -> np.ndarray:
    """A new array of floats, with NaN for whatever is missing or masked."""
    try:
        if np.iscomplexobj(data):
            raise TypeError("complex numbers have no order")
        if hasattr(data, "to_numpy"):
            data = data.to_numpy(dtype=float, na_value=np.nan)
        values = np.array(np.ma.filled(np.ma.asarray(data).astype(float), np.nan), order="C")
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(
            f"{name} must be a table of real numbers, with rows of one length ({error})."
        ) from None
    if np.isinf(values).any():
        place = tuple(np.argwhere(np.isinf(values))[0].tolist())
        raise InputError(
            f"{name} holds an infinite value at {place}. Correct it, or mark it as missing (NaN)."
        )
    return values
