"""One story on the demo, for a room. The frame opens the demo for this page, whatever site was open."""

import streamlit as st

from spamviz.ui import downloads, jobs, session
from spamviz.ui.tour import planting, slides, stage, story

STEPS = (
    slides.rating_jumps,
    slides.indicators_hint,
    slides.groups_overlap,
    slides.graph_shows_ring,
    slides.map_shows_travels,
    slides.methods_compared,
    slides.moderator_decides,
    slides.rating_corrected,
    planting.plant_your_own,
)


def current() -> int:
    linked = st.query_params.get("step", "")
    return next((number for number in range(1, len(STEPS) + 1) if str(number) == linked), 1)


def go_to(number: int) -> None:
    st.query_params["step"] = str(min(max(number, 1), len(STEPS)))


def move(steps: int) -> None:
    go_to(current() + steps)


def prepare() -> None:
    story.prepare(story.demo_study())
    planting.prepare()


def reset() -> None:
    session.reset_demo()
    for key in planting.KEYS:
        st.session_state.pop(key, None)
    go_to(1)
    st.toast("The demo is as new.", icon=":material/restart_alt:")


view, step = session.current(), current()
scene, row = stage.set_up(step)
row.button("Back", "tour_back", icon=":material/arrow_back:", on_click=move, args=(-1,), disabled=step == 1)
for number in range(1, len(STEPS) + 1):
    row.button(
        "Plant your own" if number == len(STEPS) else str(number),
        f"tour_step_{number}",
        type="primary" if number == step else "tertiary",
        on_click=go_to,
        args=(number,),
    )
row.button(
    "Next", "tour_next", icon=":material/arrow_forward:", icon_position="right", on_click=move, args=(1,),
    disabled=step == len(STEPS),
)  # fmt: skip

study = story.demo_study()
STEPS[step - 1](scene, study)
if step < len(STEPS) and "_tour_prepared" not in st.session_state:
    st.session_state["_tour_prepared"] = jobs.Job(None, prepare, "Preparing", delay=0.5)

scene.onward.space("stretch")
if step == len(STEPS) - 1:
    downloads.report(story.decided(study, view.store), view.site.name, scene.onward)
scene.onward.button(
    "Reset the demo", "tour_reset", icon=":material/restart_alt:", type="tertiary", on_click=reset
)
