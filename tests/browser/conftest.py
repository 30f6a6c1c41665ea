"""The dashboard on 127.0.0.1, and a real browser to visit it with."""

import os
from subprocess import PIPE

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
def served(browser):
    """The address and the process. A closed tab is forgotten in seconds, so that a test can wait for that."""
    pipes = {"stdin": PIPE, "stdout": PIPE, "text": True}
    with serve("--server.disconnectedSessionTTL=5", module="tests.browser.census", **pipes) as both:
        yield both


@pytest.fixture(scope="session")
def server(served):
    return served[0]


@pytest.fixture(scope="session")
def regular(browser, server):
    """One tab for all tests, since a new one spends seconds compiling the page's scripts."""
    return Visitor(browser, server)


@pytest.fixture
def visitor(regular):
    """Each `open` is a new visit to the server. Afterwards, nothing may have been asked of any other host."""
    regular.outside_requests.clear()
    yield regular
    regular.leave()
    assert regular.outside_requests == []
