"""Whether numba is compiling, so that a long wait can be explained."""

import time
from typing import Any

from numba.core import event

LULL = 3.0  # seconds; one kernel's compilation is usually followed by the next one's


class _Listener(event.Listener):
    busy_until = 0.0

    def on_start(self, _: Any) -> None:
        self.busy_until = float("inf")

    def on_end(self, _: Any) -> None:
        self.busy_until = time.monotonic() + LULL


_listener = _Listener()
event.register("numba:compile", _listener)


def is_compiling() -> bool:
    return time.monotonic() < _listener.busy_until
