"""Using the dashboard as a person does. The tests and the benchmarks share this."""

import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import parse_qsl, urlencode

from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).parents[2]
PATIENCE = 180_000  # milliseconds; the first page may have to wait for the compiler

# Counts the runs that have finished, so that a wait cannot end before the run has begun. A busy browser
# may never draw a short run as running, so a message from the server and then silence will do as well.
COUNT_RUNS = """
window.runs = window.heard = 0;
window.WebSocket = class extends WebSocket {
    constructor(...given) {
        super(...given);
        this.addEventListener('message', () => window.heard = performance.now());
    }
};
new MutationObserver(changes => changes.forEach(change => {
    if (change.oldValue === 'running') window.runs += 1;
})).observe(document, {subtree: true, attributeOldValue: true, attributeFilter: ['data-test-script-state']});
"""
IS_DRAWN = """([runs, heard]) =>
    (window.runs > runs || (window.heard > heard && performance.now() > window.heard + 2000))
    && document.querySelector('[data-test-script-state=notRunning]')
    && !document.querySelector('[data-testid=stSkeleton]')
    && [...document.querySelectorAll('[data-testid=stPlotlyChart]')]
        .every(chart => chart.querySelector('.main-svg'))
"""


def find_chromium():
    return shutil.which("chromium") or shutil.which("chromium-browser")


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]
        yield playwright.chromium.launch(executable_path=find_chromium(), args=quiet)


@contextmanager
def serve(*flags, module="streamlit", **options):
    """Start the dashboard on a free port. Gives its address and its process."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [
        sys.executable,
        "-m",
        module,
        "run",
        "app.py",
        f"--server.port={port}",
        "--server.headless=true",
        *flags,
    ]
    process = subprocess.Popen(command, cwd=ROOT, **{"stdout": subprocess.DEVNULL, **options})
    address = f"http://127.0.0.1:{port}"
    try:
        while not _answers(address):
            assert process.poll() is None, "The dashboard did not start."
            time.sleep(0.05)
        yield address, process
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(5)
        process.kill()


def _answers(address):
    with (
        suppress(OSError),
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{address}/_stcore/health"),
    ):
        return True
    return False


def middle(element):
    box = element.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


class Visitor:
    def __init__(self, browser, address, **context):
        self.address, self.outside_requests = address, []
        self.context = browser.new_context(**{"viewport": {"width": 1400, "height": 1000}, **context})
        self.context.add_init_script(COUNT_RUNS)
        self.context.on("request", self._note)
        self.page = self.context.new_page()
        self.page.set_default_timeout(PATIENCE)

    def _note(self, request):
        if not request.url.startswith((self.address, "data:", "blob:", "file:")):
            self.outside_requests.append(request.url)

    def close(self):
        self.context.close()

    def leave(self):
        """End the visit, and keep the tab."""
        self.page.goto(f"{self.address}/_stcore/health")

    def open(self, path="", **settings):
        self.page.goto(f"{self.address}/{path}{'?' * bool(settings)}{urlencode(settings, doseq=True)}")
        self._wait(0)
        return self

    @contextmanager
    def acting(self):
        """Do something in the block, then wait until the page has answered it."""
        before = self.page.evaluate("[window.runs, window.heard]")
        yield self.page
        self._wait(*before)

    def _wait(self, runs, heard=0):
        self.page.wait_for_function(IS_DRAWN, arg=[runs, heard])
        expect(self.page.get_by_test_id("stException")).to_have_count(0, timeout=1)

    def click(self, text):
        with self.acting() as page:
            page.get_by_text(text, exact=True).locator("visible=true").first.click()

    def go(self, page):
        """By the menu at the top."""
        with self.acting():
            self.page.get_by_test_id("stTopNavLink").get_by_text(page, exact=True).locator(
                "visible=true"
            ).click()

    def tab(self, name):
        with self.acting() as page:
            page.get_by_role("tab", name=name).click()

    def back(self):
        with self.acting() as page:
            page.evaluate("history.back()")

    @property
    def settings(self):
        """Those in the address."""
        return dict(parse_qsl(self.page.evaluate("location.search")[1:]))

    def nudge(self, slider, key="ArrowRight"):
        with self.acting() as page:
            page.get_by_role("group", name=slider, exact=True).get_by_role("slider").press(key)

    def upload(self, name, content):
        with self.acting() as page:
            page.locator("input[type=file]").first.set_input_files(
                {"name": name, "mimeType": "text/plain", "buffer": content}
            )
        expect(self.page.get_by_role("button", name="Remove", exact=True)).to_be_visible(timeout=PATIENCE)
        self._wait(0)

    def save(self, label, folder):
        """Download a file into the folder, under the name that the page gives it."""
        download = self._download(label)
        download.save_as(path := folder / download.suggested_filename)
        return path

    def download(self, label):
        return Path(self._download(label).path()).read_bytes()

    def _download(self, label):
        with self.page.expect_download() as download:
            self.page.get_by_test_id("stDownloadButton").get_by_text(label, exact=True).click()
        return download.value

    def text(self, selector="[data-testid=stMain]"):
        return self.page.locator(selector).inner_text().replace("\u2060", "")

    @property
    def verdict(self):
        """A button that leads to another page starts a second run, which may have only begun to write it."""
        self.page.locator("[data-test-script-state=notRunning] .st-key-verdict").wait_for()
        return self.text(".st-key-verdict")

    @property
    def charts(self):
        return self.page.get_by_test_id("stPlotlyChart").count()

    @property
    def errors(self):
        return self.page.get_by_test_id("stAlertContentError").all_inner_texts()
