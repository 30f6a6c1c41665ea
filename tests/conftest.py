import sys

import pytest


@pytest.fixture(autouse=True)
def _keep_main(monkeypatch):
    """Streamlit's AppTest leaves its script as `__main__`, which any process spawned later would run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
