"""A study that runs behind its page: only while someone is looking, and taking turns with others."""

import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import pandas as pd
import streamlit as st
from joblib import cpu_count

from gridscan_core.compiling import is_compiling
from pages.common.messages import refusals
from pages.common.running import COMPILING

Tables = Callable[..., Iterator[pd.DataFrame]]  # `growing_power_study`, but for `runs` and `resume`

SECONDS_A_LOOK = 0.8
UNWATCHED = 5.0  # seconds without a look after which a study rests
MOST_KEPT = 24  # tables, for each visitor

# All visitors' studies take turns, so that a core is left for those who only want a page.
_turns = threading.Semaphore(max(cpu_count() - 1, 1))


@dataclass(eq=False)
class Study:
    """The page reads `table`; a thread replaces it as it grows."""

    table: pd.DataFrame | None = None
    stopped: bool = False  # by the visitor
    error: Exception | None = None
    _runs: int = 0
    _wanted_until: float = 0.0
    _seconds: float = 0.0  # that `_timed` runs of one test took
    _timed: int = 0
    _thread: threading.Thread | None = field(default=None, repr=False)

    def share_done(self, runs: int) -> float:
        return 0.0 if self.table is None else float(self.table["runs"].clip(upper=runs).mean()) / runs

    def seconds_left(self, runs: int) -> float | None:
        if self.table is None or self._timed < len(self.table):
            return None
        return (1 - self.share_done(runs)) * runs * len(self.table) * self._seconds / self._timed

    def is_going(self, runs: int) -> bool:
        return not self.stopped and self.error is None and self.share_done(runs) < 1

    def keep_going(self, tables: Tables, runs: int) -> None:
        self._runs, self._wanted_until = runs, time.monotonic() + UNWATCHED
        if self._thread is None or not self._thread.is_alive():
            self._thread = threading.Thread(target=self._work, args=(tables, runs), daemon=True)
            self._thread.start()

    def rest(self) -> None:
        self._wanted_until = 0.0

    def _work(self, tables: Tables, runs: int) -> None:
        def wanted() -> bool:
            return not self.stopped and runs == self._runs and time.monotonic() < self._wanted_until

        try:
            growing = tables(runs=runs, resume=self.table)
            while wanted():
                started = time.monotonic()
                with _turns:
                    table = next(growing, None) if wanted() else None
                if table is None or self.stopped:
                    return
                if self.table is not None:  # the first runs also load or compile code
                    self._seconds += time.monotonic() - started
                    self._timed += int(table["runs"].sum() - self.table["runs"].sum())
                self.table = table
                time.sleep(0.001)  # or this thread would take the next turn too
        except Exception as error:  # raised again on the page, where it can be seen
            self.error = error


def study_for(key: str) -> Study:
    """This visitor's study with these settings, as far as it has got. The others rest."""
    studies: dict[str, Study] = st.session_state.setdefault("power_studies", {})
    study = studies.pop(key, None) or Study()
    for other in studies.values():
        other.rest()
    studies[key] = study
    if len(studies) > MOST_KEPT:
        del studies[next(iter(studies))]
    return study


def follow(study: Study, tables: Tables, runs: int, show: Callable[[pd.DataFrame], None]) -> None:
    """Run the study, and `show` its table again and again until it is finished or stopped."""
    going = study.is_going(runs)

    @st.fragment(run_every=SECONDS_A_LOOK if going else None)
    def look() -> None:
        if study.is_going(runs) != going:
            st.rerun()  # the whole page, to start or stop the timer
        if going:
            study.keep_going(tables, runs)
        with refusals():
            if study.error is not None:
                raise study.error
            _status(study, runs)
            if study.table is not None:
                show(study.table)

    look()


def _status(study: Study, runs: int) -> None:
    share, done = study.share_done(runs), 0 if study.table is None else int(study.table["runs"].min())
    count = f"{done:,} of {runs:,} runs a point"
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="study_status"):
        if share == 1:
            st.progress(1.0, f"Finished: {done:,} runs a point.")
            return
        if study.stopped:
            st.progress(share, f"Stopped at {count}.")
        elif study.table is None and is_compiling():
            st.progress(share, COMPILING)
        else:
            st.progress(share, f"{count}. {_time_left(study.seconds_left(runs))}")
        label, icon = ("Continue", "play_arrow") if study.stopped else ("Stop", "stop")
        st.button(
            label, on_click=setattr, args=(study, "stopped", not study.stopped), icon=f":material/{icon}:"
        )


def _time_left(seconds: float | None) -> str:
    if seconds is None:
        return "Working out the time needed."
    if seconds < 100:
        return f"About {5 * int(seconds // 5 + 1)} seconds left."
    return (
        f"About {seconds / 60:.0f} minutes left."
        if seconds < 6000
        else f"About {seconds / 3600:.0f} hours left."
    )
