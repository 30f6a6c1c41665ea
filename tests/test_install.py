"""The wheel, installed in a new environment away from the checkout."""

import ast
import os
import re
import subprocess
import sys
import sysconfig
import threading
import venv
import zipfile
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import Distribution, packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.browser.visitor import Visitor, chromium, find_chromium

ROOT = Path(__file__).parents[1]
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
OFFLINE = ["--no-deps", "--no-index"]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([*PIP, "wheel", *OFFLINE, "--no-build-isolation", "-w", folder, ROOT], check=True)
    (path,) = folder.glob("*.whl")
    return path


@pytest.fixture(scope="module")
def scripts(wheel, tmp_path_factory):
    """The new environment's commands. It borrows the dependencies from this one, to save fetching them."""
    folder = tmp_path_factory.mktemp("environment")
    venv.create(folder, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", vars={"base": folder, "platbase": folder})
    subprocess.run([*PIP, "--python", folder, "install", *OFFLINE, "--no-compile", wheel], check=True)
    Path(paths["purelib"], "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return Path(paths["scripts"])


def test_the_wheel_holds_all_that_is_needed_under_one_name(wheel):
    shipped = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    dashboard = [ROOT / "app.py", ROOT / ".streamlit/config.toml", *(ROOT / "pages").rglob("*")]
    expected = {
        prefix + path.relative_to(ROOT).as_posix()
        for prefix, paths in [
            ("", (ROOT / "gridscan_core").rglob("*")),
            ("gridscan_core/dashboard/", dashboard),
        ]
        for path in paths
        if path.is_file() and "__pycache__" not in path.parts and not path.name.startswith(".")
    }
    assert shipped == expected


def imported_by(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for name in [node.module] if isinstance(node, ast.ImportFrom) else [a.name for a in node.names]:
                yield name.partition(".")[0]


def test_every_dependency_is_used_and_every_import_is_declared(wheel):
    archive = zipfile.ZipFile(wheel)
    sources = [archive.read(name) for name in archive.namelist() if name.endswith(".py")]
    modules = {module for source in sources for module in imported_by(source)}
    modules -= {*sys.stdlib_module_names, "gridscan_core", "pages"}
    providers = packages_distributions()
    used = {canonicalize_name(providers.get(module, [module])[0]) for module in modules}
    (installed,) = Distribution.discover(path=[str(wheel)])
    required = {r.name for r in map(Requirement, installed.requires) if r.marker is None}
    assert used - {"dask", "distributed"} == required


def test_the_core_has_its_examples_and_does_not_load_streamlit(scripts, tmp_path):
    script = """
import importlib.util, sys
import gridscan_core as gs
assert gs.__file__.startswith(sys.prefix), gs.__file__
assert all(gs.load_example(name).values.size for name in gs.EXAMPLES if name != "sids")
assert len(gs.load_example("sids")) == 100
assert "streamlit" not in sys.modules
assert not importlib.util.find_spec("app") and not importlib.util.find_spec("pages")
"""
    subprocess.run([scripts / "python", "-I", "-c", script], cwd=tmp_path, check=True)


@pytest.fixture
def address(scripts, tmp_path):
    command = [scripts / "gridscan", "--server.port", "0", "--server.headless", "true"]
    environment = {**os.environ, "PYTHONPATH": "", "PYTHONUNBUFFERED": "1"}
    with subprocess.Popen(
        command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, text=True
    ) as server:
        watchdog = threading.Timer(120, server.kill)
        watchdog.start()
        try:
            yield next(found[0] for line in server.stdout if (found := re.search(r"http://[\w.]+:\d+", line)))
        finally:
            watchdog.cancel()
            server.kill()


@pytest.mark.skipif(not find_chromium() and not os.environ.get("CI"), reason="This test needs chromium.")
def test_the_command_serves_the_dashboard_with_its_theme_to_this_computer_only(address):
    assert address.startswith("http://127.0.0.1:")

    def visit():
        with chromium() as browser:
            visitor = Visitor(browser, address).open()
            assert visitor.charts > 0
            assert visitor.outside_requests == []
            return visitor.page.get_by_test_id("stApp").evaluate("app => getComputedStyle(app).color")

    # A thread can drive only one Playwright, and the browser tests may have left theirs open.
    with ThreadPoolExecutor(1) as thread:
        colour = bytes(map(int, re.findall(r"\d+", thread.submit(visit).result()))).hex()
    assert f'textColor = "#{colour}"' in (ROOT / ".streamlit/config.toml").read_text()
