"""Running a step of the core: once, with a progress bar, and no longer than anyone is waiting for it."""

import inspect
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from typing import Any

import streamlit as st

from gridscan_core.compiling import is_compiling
from gridscan_core.report.exports.recipe import Part, Step
from pages.common.cache import Cache

TICK = 0.05  # seconds between looks at whether a control has changed
# Seconds before a bar is shown, and between its moves. More moves leave a slow browser no time to draw.
PATIENCE = 0.5
COMPILING = "Compiling the fast routines for this computer. This happens once, and takes up to a minute."
STATUS_STYLE = """<style>
.st-key-progress { position: fixed; z-index: 1000000; bottom: 1rem; right: 1rem; width: min(26rem, 88vw); }
.st-key-progress .stProgress { padding: 1rem; border: 1px solid; border-radius: 8px; background: Canvas; }
</style>"""

_shared = Cache(400 * 2**20)  # only of examples and generated data


def run(step: Step | Part, label: str = "Working") -> Any:
    """What the step gives. It is computed only if neither it nor an equal step has been."""
    if isinstance(step, Part):
        return getattr(run(step.step, label), step.attribute)
    if step.digest:  # the upload panel has read the file already
        return st.session_state[f"read_{step.function.__name__}_{step.name}"]
    # The inputs are fetched even on a hit, so that they stay as fresh in the cache as what is made of them.
    arguments = [_resolved(each, label) for each in step.arguments]
    options = {name: _resolved(each, label) for name, each in step.options.items()}
    if (result := _kept(step)) is None:
        takes_progress = "progress" in inspect.signature(step.function).parameters

        def work(progress: Callable[[float], None]) -> Any:
            return step.function(*arguments, **options, **{"progress": progress} if takes_progress else {})

        _cache_for(step).put(step.key, result := watched(work, label))
    st.session_state.setdefault("on_screen", ({}, {}))[0][step.key] = result
    return result


def is_ready(step: Step) -> bool:
    return _kept(step) is not None


def _kept(step: Step) -> Any:
    now, before = st.session_state.get("on_screen", ({}, {}))
    result = _cache_for(step).get(step.key)
    return (before | now).get(step.key) if result is None else result


def _cache_for(step: Step) -> Cache:
    return _own_cache() if step.is_private else _shared


def _resolved(argument: Any, label: str) -> Any:
    return run(argument, label) if isinstance(argument, Step | Part) else argument


def _own_cache() -> Cache:
    return st.session_state.setdefault("results", Cache(200 * 2**20))


def reading(name: str, reader: Callable[..., Any], upload: Any) -> Step:
    """The step that stands for a visitor's file."""
    st.session_state[f"read_{reader.__name__}_{name}"] = upload.data
    return Step(name, reader, (upload.name,), upload.options, upload.digest)


def watched(work: Callable[[Callable[[float], None]], Any], label: str) -> Any:
    """Do `work(progress)` on another thread. Streamlit stops this one when a control changes, and so both."""
    done, abandoned = [0.0], threading.Event()

    def progress(share: float) -> None:
        if abandoned.is_set():
            raise CancelledError
        done[0] = share

    pool, due, shown = ThreadPoolExecutor(1), time.monotonic() + PATIENCE, None
    future = pool.submit(work, progress)
    try:
        while not wait([future], TICK).done:
            bar = round(done[0], 2), COMPILING if is_compiling() else label
            if time.monotonic() > due and bar != shown:
                st.session_state["status"].progress(*bar)
                due, shown = time.monotonic() + PATIENCE, bar
            else:
                st.session_state.get("status")  # reading the state is enough to be stopped
    finally:
        abandoned.set()
        pool.shutdown(wait=False)
    if shown:
        st.session_state["status"].empty()
    return future.result()


def release_unshown() -> None:
    """Call this as a run begins. Beside the caches, a page holds on only to what its last run showed.

    Otherwise a result that is too heavy for its cache would be computed again at every click.
    """
    now, before = st.session_state.get("on_screen", ({}, {}))
    st.session_state["on_screen"] = {}, now or before
    for cache in (_shared, _own_cache()):
        cache.trim()  # since results grow as they are read


def reserve_status() -> None:
    """Keep a place for progress bars. It floats above the page, so nothing moves when one appears."""
    st.html(STATUS_STYLE)
    st.session_state["status"] = st.container(key="progress").empty()
