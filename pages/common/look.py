"""What the theme cannot set."""

import streamlit as st

# Streamlit's wide margins and pale small print leave little to see from the back of a room.
STYLE = """<style>
@media (min-width: 768px) { [data-testid=stMainBlockContainer] { padding-inline: 2rem; } }
[data-testid=stCaptionContainer] { opacity: 0.8; }
.stPlotlyChart :is(.xaxislayer-above text, .yaxislayer-above text, .cbaxis text, text[class$=title]) {
    fill: currentColor !important; fill-opacity: 0.85 !important; opacity: 1 !important;
}
.st-key-verdict h3 { text-wrap: pretty; }
</style>"""


def set_look() -> None:
    st.html(STYLE)
