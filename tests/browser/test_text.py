"""Users' text, through each way that a page shows it."""

from benchmarks.browser import Server

HOSTILE = [
    "![x](http://pictures.example/x.png)",
    "<img src=http://pictures.example/x.png onerror=alert(1)>",
    "**bold** _it_ `code` ~~gone~~ $x^2$ \\ &amp; &#42; | a |",
    "# title",
    "1. item",
    "-> 1. a:b :red x--y",
    ":red[alarm] :smile: :100: :+1: :1st_place_medal: :material/home: :streamlit: ::x",
    "http://shop.example www.shop.example ann@shop.example",
    "a -> b <- c <-> d -- e >= f <= g ~= h",
    "at 12:30:45, 好评。",
    "%{x} <b>b</b> <a href='http://shop.example'>a</a>",
]
PAGE = f"""
import plotly.graph_objects as go
import streamlit as st
from spamviz.charts.labels import literal
from spamviz.ui import text

for value in {HOSTILE!r}:
    st.markdown(text.plain(value))
    st.markdown(f":gray[{{text.plain(value)}}]")
    st.button(text.plain(value))
st.plotly_chart(go.Figure(go.Bar(y=[literal(value) for value in {HOSTILE!r}], orientation="h", x=[1] * 11)))
"""


def test_markup_shows_as_typed(tab, tmp_path):
    (tmp_path / "page.py").write_text(PAGE)
    flags = ("--server.address=127.0.0.1", "--browser.gatherUsageStats=false")
    with Server.streamlit(tmp_path / "page.py", *flags) as server:
        tab.visit(server.url)
        main = tab.get_by_test_id("stMain")
        main.locator(".ytick").first.wait_for()
        shown = main.get_by_test_id("stMarkdownContainer").filter(visible=True)
        assert [text.replace("\u2060", "") for text in shown.all_inner_texts()] == [
            value for value in HOSTILE for _ in range(3)
        ]
        assert shown.locator("a, img, strong, em, code").count() == 0
        assert main.locator(".ytick").all_text_contents() == HOSTILE
