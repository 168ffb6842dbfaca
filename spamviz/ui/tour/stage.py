"""One screen for each step: a headline, a line under it, and a picture that takes the rest."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from spamviz.charts import enlarging
from spamviz.ui import links, text, widgets

FIRST_GUESS = [1_200, 450]  # the picture's room, until the browser has said
_HERE = Path(__file__).parent
_SCRIPT = (_HERE / "stage.js").read_text(encoding="utf-8")


@dataclass(frozen=True)
class Stage:
    width: int  # of the picture, in pixels
    height: int
    words: Any
    picture: Any
    small_print: Any
    onward: Any

    @property
    def scale(self) -> float:
        """How much larger than on a page the charts' lettering is."""
        return max(1.0, min(self.height / 300, self.width / 780))

    def say(self, headline: str, detail: str) -> None:
        """Both are shown as they stand."""
        with self.words.container(gap=None):
            st.title(text.plain(headline), anchor=False)
            st.markdown(text.plain(detail))

    def note(self, small_print: str) -> None:
        self.small_print.caption(text.plain(small_print))

    def chart(self, figure: go.Figure, key: str, where: Any = None) -> None:
        large = enlarging.figure(figure, self.scale, self.height)
        widgets.chart(large, key, where or self.picture, config={"displayModeBar": False})

    def link(self, page: str, label: str, **query: Any) -> None:
        """The full page, at the same subject."""
        links.page(page, f":primary[{label}]", self.onward, ":material/open_in_full:", **query)


def set_up(step: int) -> tuple[Stage, Any]:
    """The stage, and the row under it for the controls."""
    st.html(_HERE / "stage.css")
    with st.container(key="tour", gap=None):
        words = st.container(key="tour_words").empty()
        # Each step has a place of its own, or the last one's picture would linger under the next headline.
        frame = st.container(key="tour_picture", gap=None)
        places = [frame.empty() for _ in range(step)]
        small_print = st.container(key="tour_note").empty()
        row = partial(st.container, horizontal=True, vertical_alignment="center", gap="xsmall")
        with row(key="tour_controls"):
            moving, onward = row(width="content"), row()
        mount = st.components.v2.component("tour_stage", js=_SCRIPT, isolate_styles=False)
        room = mount(key="tour_room", default={"size": FIRST_GUESS}, on_size_change=lambda: None)
    width, height = (min(max(int(side), 240), 8_000) for side in room["size"])
    return Stage(width, height, words, places[-1].container(), small_print, onward), moving
