"""Short lessons."""

import streamlit as st

from pages.common.controls import switch
from pages.learn import chance, grids, maps, series

LESSONS = {
    "Spot it": chance.spot,
    "Shuffle": chance.shuffle,
    "Search": chance.search,
    "Shape": grids.shape,
    "Size": grids.size,
    "Pairs": series.pairs,
    "Promises": series.promises,
    "Smooth noise": grids.smooth,
    "Counts": maps.counts,
}

with st.container(horizontal_alignment="center"), st.container(width=1220, gap="xsmall"):
    switch("Lesson", "lesson", LESSONS, width="stretch", label_visibility="collapsed")()
