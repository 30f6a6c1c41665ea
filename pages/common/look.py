"""What the theme cannot set."""

import streamlit as st

# Streamlit's wide margins and pale small print leave little to see from the back of a room.
# On a phone, a chart's toolbar would lie over the chart, and a table would wrap after every word.
STYLE = """<style>
@media (min-width: 768px) { [data-testid=stMainBlockContainer] { padding-inline: 2rem; } }
@media (hover: none), (max-width: 640px) {
    .stPlotlyChart .modebar-container, [data-testid=stElementToolbar] { display: none !important; }
}
@media (max-width: 900px) {
    [data-testid=stTable] :is(td, th) p { width: max-content; max-width: 85vw; }
}
[data-testid=stCaptionContainer] { opacity: 0.8; }
.stPlotlyChart :is(.xaxislayer-above text, .yaxislayer-above text, .cbaxis text, text[class$=title]) {
    fill: currentColor !important; fill-opacity: 0.85 !important; opacity: 1 !important;
}
[class*=st-key-verdict] h3 { text-wrap: pretty; }
div:has(> .st-key-address, > .st-key-touch) { display: none; }
</style>"""
# Plotly takes any touch for the start of a zoom. Kept from it, a swipe scrolls, and a tap is still a click.
TOUCH = """<script>
window.keepsTouches ||= !document.addEventListener("touchstart", event => {
    if (event.target.closest(".draglayer")) event.stopPropagation();
}, true);
</script>"""


def set_look() -> None:
    st.html(STYLE)
    st.container(key="touch").html(TOUCH, unsafe_allow_javascript=True)
