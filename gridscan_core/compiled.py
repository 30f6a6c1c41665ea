"""How the hot loops are compiled.

Kernels release the GIL and run on ordinary threads. Numba's own `parallel=True` is avoided: its portable
threading layer aborts the process when two callers overlap, as two visitors of a page do.
"""

import hashlib
import inspect
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numba import njit

Decorator = Callable[[Callable[..., Any]], Any]


@cache
def _imported_by(file: Path) -> list[Path]:
    """The files of ours that `file` imports at its top. A folder stands for all that is in it."""
    files: list[Path] = []
    for name in re.findall(r"^(?:from|import) gridscan_core([\w.]*)", file.read_text("utf-8"), re.MULTILINE):
        path = Path(__file__).parent.joinpath(*name.split("."))
        files += sorted(path.rglob("*.py")) if path.is_dir() else [path.with_suffix(".py")]
    return files


@cache
def _fingerprint(file: Path) -> str:
    """A digest of `file` and of all that it can take code or constants from."""
    files = [file]
    for found in files:
        files += [other for other in _imported_by(found) if other not in files]
    return hashlib.sha256(b"".join(found.read_bytes() for found in files)).hexdigest()[:12]


def _cached(**options: Any) -> Decorator:
    def decorate(function: Callable[..., Any]) -> Any:
        # Numba builds callees and constants into a kernel, but watches only the kernel's own file. It files
        # its cache under this name, so an update to any of them leads to a new compilation.
        function.__qualname__ += f"_{_fingerprint(Path(inspect.getfile(function)))}"
        try:
            return njit(cache=True, **options)(function)
        except RuntimeError:  # neither the package's folder nor the user's cache folder can be written to
            return njit(**options)(function)

    return decorate


kernel = _cached(nogil=True, error_model="numpy")

# Sums and maxima may be reordered, which lets them use vector instructions. The data must hold no NaN.
vector_kernel = _cached(nogil=True, error_model="numpy", fastmath=True)

# For functions that only kernels call, and that NEITHER CREATE NOR RETURN an array. They skip the reference
# counting, which would cost more than their work, and the Python wrapper, which is slow to compile.
_INNER = {"error_model": "numpy", "_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
inner: Decorator = njit(**_INNER)
vector_inner: Decorator = njit(fastmath=True, **_INNER)


@vector_inner
def dot(first: np.ndarray, second: np.ndarray) -> float:
    """Over the length of `first`. Numba's own goes through BLAS, which is slow to link and to call."""
    total = 0.0
    for t in range(len(first)):
        total += first[t] * second[t]
    return total
