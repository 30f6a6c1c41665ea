"""The dashboard on 127.0.0.1, and a real browser to visit it with."""

import os

import pytest

from tests.browser.visitor import Visitor, chromium, find_chromium, serve


@pytest.fixture(scope="session")
def browser():
    if find_chromium() is None:
        reason = "The browser tests need chromium on the PATH. On Debian: apt-get install chromium"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def server(browser):
    with serve() as (address, _):
        yield address


@pytest.fixture
def visitor(browser, server):
    """A new visitor. Afterwards, nothing may have been asked of any other host."""
    visitor = Visitor(browser, server)
    yield visitor
    visitor.close()
    assert visitor.outside_requests == []
