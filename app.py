"""The dashboard's navigation. Run it with `streamlit run app.py`."""

import streamlit as st

from pages.widgets.messages import refusals
from pages.widgets.running import reserve_status

PAGES = {
    "home": ("Home", "home"),
    "lattice": ("Grids", "grid_on"),
    "stream": ("Series", "show_chart"),
    "two-samples": ("Two samples", "compare_arrows"),
    "monitor": ("Monitor", "monitor_heart"),
    "power": ("Power", "query_stats"),
    "learn": ("Learn", "school"),
}


def main() -> None:
    st.set_page_config(page_icon=":material/radar:", layout="wide", initial_sidebar_state=340)
    pages = [
        st.Page(f"pages/{path.replace('-', '_')}.py", title=title, icon=f":material/{icon}:", url_path=path)
        for path, (title, icon) in PAGES.items()
    ]
    page = st.navigation(pages, position="top")
    st.set_page_config(page_title=f"{page.title} · gridscan")
    reserve_status()
    with refusals():
        page.run()


# A function, not a script: otherwise Streamlit's own router would serve the `pages` folder.
app = st.App(main)
