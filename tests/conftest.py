import gc
import sys

import pytest

# Numba's compiler and Plotly make many small objects, and the collector's usual pace slows them by a tenth.
gc.set_threshold(100_000)


@pytest.fixture(autouse=True)
def _keep_main(monkeypatch):
    """Streamlit's AppTest leaves its script as `__main__`, which any process spawned later would run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
