"""Do groups of rows differ?"""

from functools import partial

import streamlit as st

import gridscan_core as gs
from gridscan_core.inputs.rows import as_stream
from gridscan_core.report.exports.contents import groups as pictures
from gridscan_core.report.exports.recipe import Step
from gridscan_core.report.exports.tables import as_shown
from pages.common.charts import show
from pages.common.controls import choose, false_alarm_rate, open_tab, resampling, several
from pages.common.messages import refusals, show_verdict
from pages.common.running import run
from pages.common.share import share
from pages.common.sources import await_upload, stream_source
from pages.common.stream_controls import distance_options, point_out_distances
from pages.two_samples.grouping import choose_groups
from pages.two_samples.links import link_tab, show_links

MOST_DRAWN = 8  # variables at once

with st.sidebar:
    origin, groups_place = st.container(), st.container()
    with st.expander("Expert settings"):
        alpha, distances, options = false_alarm_rate(), distance_options(), resampling(dependence=False)
with origin:
    source = stream_source("seattle", key="samples")
if source is None:
    await_upload()
    st.stop()
stream = as_stream(run(source.data))
point_out_distances(stream, distances)
with groups_place:
    grouping = choose_groups(source.data, stream)

# A table of distances has no variables to compare, so the links alone give its verdict.
step, tabs = None, ["Against chance", "Distances", "Share"]
if distances["metric"] != "precomputed":
    settings = options | grouping.options | {"alpha": alpha}
    step = Step("result", gs.compare_groups, (source.data, grouping.by), settings)
    result = run(step, "Comparing the groups")
    show_verdict(gs.verdict(result))
    picture, names = st.container(), list(result.data.variables)
    shown = pictures.telling(result)
    if len(names) > len(shown):
        widget = partial(
            st.multiselect, "Draw", max_selections=MOST_DRAWN, placeholder="Those that differ most"
        )
        shown = several(widget, "variables", names, [], most=MOST_DRAWN, width=420, of_data=True) or shown
    with picture:
        show(pictures.distributions_picture(result, shown), "distributions", titled=False)
    tabs.insert(0, "Differences")

st.subheader("Do similar rows belong to the same group?", anchor=False)
links = None
with refusals():
    links = show_links(source.data, grouping, options | distances, alpha, is_main=step is None)

name, tab = open_tab(tabs, "samples_tab")
with tab:
    if name == "Differences":
        if len(result.pairs) > 1:
            offered = {name: name for name in dict.fromkeys([*shown, *names])}
            variable = choose("Variable", "contrast", offered, width=280, of_data=True)
            show(pictures.intervals_picture(result, variable), "intervals", titled=False)
        st.dataframe(as_shown(pictures.contrasts_summary(result)), hide_index=True)
        st.caption("Each p-value allows for all the others, so none needs a further correction.")
    elif name == "Share" and step:
        share(source, step, variables=shown, **{"links": links.step} if links else {})
    else:
        if name == "Against chance" and step:
            show(pictures.chance_picture(result), "chance")
        if links:
            link_tab(name, links, source, alpha)
