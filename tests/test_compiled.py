"""Compiled code is reused while it is up to date, and only then."""

import os
import shutil
import subprocess
import sys

import pytest

from gridscan_core import compiled

SOURCES = {
    "__init__.py": "",
    "constant.py": "STEP = 1\n",
    "callee.py": (
        "from gridscan_core.compiled import inner\n"
        "from gridscan_core.constant import STEP\n"
        "@inner\n"
        "def step(x): return x + STEP\n"
    ),
    "caller.py": (
        "from gridscan_core.callee import step\n"
        "from gridscan_core.compiled import kernel\n"
        "@kernel\n"
        "def run(x): return step(x)\n"
    ),
}


@pytest.fixture
def package(tmp_path):
    folder = tmp_path / "gridscan_core"
    folder.mkdir()
    shutil.copy(compiled.__file__, folder)
    for name, source in SOURCES.items():
        (folder / name).write_text(source)
    return folder


def answer_and_cache_hits(package, **variables):
    script = "from gridscan_core.caller import run; print(run(10), len(run.stats.cache_hits))"
    environment = {**os.environ, "NUMBA_CACHE_DIR": "", **variables}
    output = subprocess.check_output([sys.executable, "-Bc", script], cwd=package.parent, env=environment)
    return tuple(map(int, output.split()))


def test_the_cache_lasts_until_something_that_the_kernel_uses_changes(package):
    assert answer_and_cache_hits(package) == (11, 0)
    (package / "unrelated.py").write_text("STEP = 5\n")
    assert answer_and_cache_hits(package) == (11, 1)
    (package / "constant.py").write_text("STEP = 2\n")  # two imports away from the kernel
    assert answer_and_cache_hits(package) == (12, 0)


def test_kernels_run_where_nothing_can_be_written(package):
    # A file in the place of a folder stops even an administrator, whom permissions would not.
    blocked = package / "__pycache__"
    blocked.touch()
    assert answer_and_cache_hits(package, HOME=str(blocked), XDG_CACHE_HOME=str(blocked)) == (11, 0)
