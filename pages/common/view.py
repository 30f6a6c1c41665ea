"""What a page shows: its settings, which its address holds, and what else belongs to that view alone.

Streamlit's own `bind="query-params"` cannot serve. It drops a control from the address whenever the control
is not drawn, as in a closed tab; it carries values from one page into a link to another; and it adds an entry
to the browser's history for each correction, so that Back leads to a view that was never shown.
"""

import json
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any, NoReturn
from urllib.parse import urlencode

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

# Replaces the history's entry, and adds none. A late message must not touch the address of another page.
ADDRESS = """<script>/* arrival {arrival} */
if (location.pathname.endsWith({path})) history.replaceState(history.state, "", location.pathname + {query});
</script>"""


@dataclass(eq=False)
class View:
    page: str = ""
    settings: dict[str, list[str]] = field(default_factory=dict)  # those that are not at their default
    data: Hashable = None  # tells one file or example from another
    of_data: set[str] = field(default_factory=set)  # the settings that mean nothing for other data
    pinned: Any = None
    from_menu: bool = False  # until the page has chosen its data: no link and no Back button led here
    arrival: int = 0  # how many times this visitor had changed page before


def current() -> View:
    return st.session_state.setdefault("view", View())


def open_view(page: str) -> None:
    """Find the view for this run. A link or Back gives just its own, and the menu a page as it was left."""
    context, last = get_script_run_ctx(), st.session_state.get("view")
    assert context is not None
    if last is None or last.page != page or context.is_history_navigation:
        views, asked = st.session_state.setdefault("views", {}), _asked()
        from_menu = not asked and not context.is_history_navigation
        if page not in views or not (from_menu or views[page].settings == asked):
            views[page] = View(page, asked)
        views[page].from_menu, views[page].arrival = from_menu, last.arrival + 1 if last else 0
        st.session_state["view"] = views[page]
    st.session_state["is_first_run"] = last is None
    st.session_state["address"] = st.container(key="address").empty()
    write_address()


def go(page: str, settings: dict[str, list[str]]) -> NoReturn:
    """Leave for a new view, so that Back returns to this one.

    Streamlit first writes `query_params` into the address that is left, as a new entry if they differ.
    """
    st.session_state["settings_sent"] = settings
    st.switch_page(f"pages/{page}/page.py", query_params=current().settings)


def _asked() -> dict[str, list[str]]:
    in_address = {key: st.query_params.get_all(key) for key in st.query_params}
    return st.session_state.pop("settings_sent", in_address)


def write_address() -> None:
    """Each run does this first, after the callbacks. Call it again if the page itself changes a setting."""
    view = current()
    query = "?" * bool(view.settings) + urlencode(view.settings, doseq=True)
    script = ADDRESS.format(arrival=view.arrival, path=json.dumps(f"/{view.page}"), query=json.dumps(query))
    st.session_state["address"].html(script, unsafe_allow_javascript=True)


def put(key: str, value: object) -> None:
    """Set a control from a callback, as its address would write it. None returns it to its default."""
    if value is None:
        current().settings.pop(key, None)
    else:
        parts = value if isinstance(value, list | tuple) else [value]
        current().settings[key] = [_written(part) for part in parts] or [""]


def _written(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def show_data(identity: Hashable) -> None:
    """Say which data the page shows. Other data than before take the pin and the `of_data` settings away."""
    view = current()
    if view.data not in (None, identity):
        view.pinned = None
        for key in view.of_data:
            put(key, None)
        write_address()
    view.data = identity
