"""The dashboard's navigation. Run it with `streamlit run app.py`."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from threading import Thread

import streamlit as st
from starlette.formparsers import MultiPartParser

from gridscan_core.warm_up import warm_up
from pages.common.look import set_look
from pages.common.messages import refusals
from pages.common.running import release_unshown, reserve_status
from pages.common.upload.notices import reserve_notices
from pages.common.view import open_view
from pages.common.visits import ending_visits, note_visit

PAGES = {
    "home": ("Home", "home"),
    "lattice": ("Grids", "grid_on"),
    "map": ("Maps", "location_on"),
    "stream": ("Series", "show_chart"),
    "two-samples": ("Two samples", "compare_arrows"),
    "monitor": ("Monitor", "monitor_heart"),
    "power": ("Power", "query_stats"),
    "learn": ("Learn", "school"),
}
# Drawn here, because the browser would fetch a Material icon for its tab from Google.
ICON = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16">
<rect width="16" height="16" rx="3" fill="#174f80"/>
<circle cx="9" cy="7" r="4" fill="#9ccbee" stroke="#e8620c" stroke-width="2"/></svg>"""

# Otherwise the server would hold an upload of over 1 MB in a temporary file while it arrives.
MultiPartParser.spool_max_size = 0


def main() -> None:
    st.set_page_config(page_icon=ICON, layout="wide", initial_sidebar_state=340)
    pages = [
        st.Page(
            f"pages/{path.replace('-', '_')}/page.py", title=title, icon=f":material/{icon}:", url_path=path
        )
        for path, (title, icon) in PAGES.items()
    ]
    page = st.navigation(pages, position="top")
    st.set_page_config(page_title=f"{page.title} · gridscan")
    note_visit()
    set_look()
    open_view(page.url_path)
    release_unshown()
    reserve_status()
    reserve_notices()
    with refusals():
        page.run()


@asynccontextmanager
async def lifespan(server: object) -> AsyncIterator[None]:
    Thread(target=warm_up, daemon=True).start()
    async with ending_visits(server):
        yield


# A function, not a script: otherwise Streamlit's own router would serve the `pages` folder.
app = st.App(main, lifespan=lifespan)
