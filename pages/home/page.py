"""What gridscan is for, and the way to each page."""

import streamlit as st

import gridscan_core as gs
from gridscan_core.report.figures.home import grid_sketch, map_sketch, series_sketch
from pages.common.upload.inputs import carry, file_input, held_file, paste_input, suited_kinds

ANY_FILE = "A table (CSV, text, Excel, .ods, Parquet, Stata), a picture, a GeoTIFF, an ESRI grid or .npy."
MORE = [
    ("two_samples", "Compare groups", "compare_arrows", "Do they differ, in what, and by how much?"),
    ("monitor", "Watch a process", "monitor_heart", "Learn what is normal, then get an alarm when it stops."),
    ("power", "Plan a study", "query_stats", "How small a change would you catch?"),
    ("learn", "Learn how it works", "school", "Nine short lessons, each with something to move."),
]
# Streamlit cannot make a picture a link, so each card's link is stretched over the whole card.
CARDS = """<style>
.st-key-cards [data-testid=stColumn] { position: relative; }
.st-key-cards [data-testid=stColumn]:has(a:hover) { border-color: currentColor; }
.st-key-cards [data-testid=stElementContainer]:has([data-testid=stPageLink]) { position: static; }
.st-key-cards [data-testid=stPageLink] a::after { content: ""; position: absolute; inset: 0; z-index: 1; }
</style>"""

if held := held_file("home"):
    with st.spinner("Reading the file"):
        suited = suited_kinds(held)
    # A file that cannot be read goes where its fault is named and its options can be corrected.
    carry(held, "home", suited[0] if suited else "stream")

st.html(CARDS)
with st.container(horizontal_alignment="center"), st.container(width=1050, key="cards"):
    st.title("Is there really something in your data?", anchor=False)
    st.markdown(
        "**gridscan** finds an odd patch in a grid, a cluster on a map, or a change in a series. It says "
        "where, how it differs, and how often chance alone would give the like. It assumes no bell curve, "
        "and it allows for neighbours that resemble each other, which fool most tests."
    )
    upload, paste = st.container(border=True).columns([3, 2])
    with upload:
        file_input("home", "**Start with your own file.** It opens on the page that suits it.", ANY_FILE)
    with paste:
        paste_input("home")
    left, middle, right = st.columns(3, border=True)
    still = {"staticPlot": True}
    with left:
        st.page_link("pages/lattice/page.py", label="**Find a region in a grid**", icon=":material/grid_on:")
        st.plotly_chart(
            grid_sketch(gs.simulate_lattice((30, 40), effect=1.6, center=(14, 25))),
            config=still,
            alt="A grid with a disk marked",
        )
        st.caption("Field trials, rasters, plates and pictures.")
    with middle:
        st.page_link("pages/map/page.py", label="**Find a cluster on a map**", icon=":material/location_on:")
        sketch = map_sketch(gs.simulate_map(90, risk=3.0, size=9, cases=40.0, rng=2))
        st.plotly_chart(sketch, config=still, alt="Places with a cluster marked")
        st.caption("Cases among people, or values measured at points.")
    with right:
        st.page_link(
            "pages/stream/page.py", label="**Find changes in a series**", icon=":material/show_chart:"
        )
        st.plotly_chart(
            series_sketch(gs.simulate_stream(140, 1, effect=2.2, start=85)),
            config=still,
            alt="A series with a jump marked",
        )
        st.caption("Anything with a row for each time: sensors, sales, river flows.")
    for column, (page, label, icon, about) in zip(st.columns(4, border=True), MORE, strict=True):
        column.page_link(f"pages/{page}/page.py", label=f"**{label}**", icon=f":material/{icon}:")
        column.caption(about)
    st.caption("Your files stay on the computer that runs gridscan, and only for as long as your visit.")
