"""How the hot loops are compiled.

Kernels release the GIL and run on ordinary threads. Numba's own `parallel=True` is avoided: its portable
threading layer aborts the process when two callers overlap, as two visitors of a page do.
"""

from collections.abc import Callable
from typing import Any

from numba import njit

Decorator = Callable[[Callable[..., Any]], Any]

kernel: Decorator = njit(cache=True, nogil=True, error_model="numpy")

# Sums and maxima may be reordered, which lets them use vector instructions. The data must hold no NaN.
vector_kernel: Decorator = njit(cache=True, nogil=True, error_model="numpy", fastmath=True)

# For functions that only kernels call, and that NEITHER CREATE NOR RETURN an array. They skip the reference
# counting, which would cost more than their work, and the Python wrapper, which is slow to compile.
_INNER = {"error_model": "numpy", "_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
inner: Decorator = njit(**_INNER)
vector_inner: Decorator = njit(fastmath=True, **_INNER)
