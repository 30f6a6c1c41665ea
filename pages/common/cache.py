"""Results that are kept, up to a number of bytes."""

import threading
from collections import OrderedDict
from typing import Any

import numpy as np
import pandas as pd

MOST_ENTRIES = 96


class Cache:
    """Forgets what was used longest ago. Results grow as they are read, so all are weighed anew."""

    def __init__(self, most_bytes: int) -> None:
        self.most_bytes, self._lock = most_bytes, threading.Lock()
        self._entries: OrderedDict[str, Any] = OrderedDict()

    def get(self, key: str) -> Any:
        with self._lock:
            if key in self._entries:
                self._entries.move_to_end(key)
            return self._entries.get(key)

    def put(self, key: str, value: Any) -> None:
        with self._lock:
            self._entries[key] = value
            self._entries.move_to_end(key)
        self.trim()

    def trim(self) -> None:
        """Keep the newest entries that fit. One that is too heavy by itself costs no other its place."""
        with self._lock:
            counted: set[int] = set()
            total = 0
            for age, key in enumerate(reversed(list(self._entries))):
                seen = set(counted)
                weight = _weight(self._entries[key], seen)
                if age >= MOST_ENTRIES or total + weight > self.most_bytes:
                    del self._entries[key]
                else:
                    counted, total = seen, total + weight


def _weight(value: Any, seen: set[int]) -> int:
    """The bytes in the arrays and tables that `value` holds, other than those `seen` already."""
    if id(value) in seen:
        return 0
    seen.add(id(value))
    if isinstance(value, np.ndarray):
        return _weight(value.base, seen) if isinstance(value.base, np.ndarray) else value.nbytes
    if isinstance(value, pd.DataFrame | pd.Series | pd.Index):
        return int(np.sum(value.memory_usage()))
    return sum(_weight(part, seen) for part in _parts(value) if not isinstance(part, int | float | str))


def _parts(value: Any) -> list[Any]:
    """A copy, since another thread may be adding to a result."""
    if isinstance(value, list | tuple):
        return list(value)
    if type(value).__module__.startswith("gridscan_core"):
        value = getattr(value, "__dict__", None)
    return list(value.values()) if isinstance(value, dict) else []
