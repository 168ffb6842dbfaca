"""Where does this account review, and could a person do that?"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from spamviz.charts.radii import radius_histograms, transition_matrices
from spamviz.dumps.labels import BENIGN_BELOW, FAKE_ABOVE
from spamviz.geo.cities import CITY_KM
from spamviz.geo.leaps import has_clock_times, leap_counts, looks_like_visits
from spamviz.geo.places import missing_places
from spamviz.geo.radius import tracks
from spamviz.geo.sequences import MIN_REVIEWS, STATES
from spamviz.methods.method import THRESHOLD
from spamviz.methods.spamtracer import PRIOR
from spamviz.parameters import Parameter
from spamviz.ui import downloads, jobs, links, session, text, widgets
from spamviz.ui.maps import map_options, place_notes
from spamviz.ui.tracing import tracing
from spamviz.ui.track import SURPRISE_HELP, Scene, choose_account, map_buttons, show_account

LISTED = 100
PRIORS = ["As in the labels", "0.001", "0.002", "0.005", *(f"{percent / 100:g}" for percent in range(1, 100))]

st.title("Trajectories")
st.caption("Where does this account review, and could a person do that?")
view = session.current()
view.require("reviewer", "date", to="follow accounts from shop to shop")
study = replace(view.study(), labels=view.truth, decisions=None)
nobody = None if study.dump.reviewer_count else "Every review is anonymous, so there is no account to follow."
if reason := nobody or missing_places(study, to="follow accounts from shop to shop"):
    st.info(reason, icon=":material/info:")
    session.offer_demo()
    st.stop()

account_area, ranking_area, chain_area = st.container(), st.container(), st.container()

# The settings come first in the script, since everything above them on the page depends on them.
with chain_area:
    st.subheader(
        "How accounts travel",
        help="SpamTracer's hidden Markov model (HMM). A review's radius is its distance from the centre "
        "of the account's shops in its home city. A chain has a Gaussian of log radii for each hidden state, "
        "and the chances of moving between states.",
    )
    refitting: list[Parameter[Any]] = [STATES, MIN_REVIEWS]
    if study.labels and not st.toggle("Learn from the labels", True, key="learn", bind="query-params"):
        study = replace(study, labels=None)
    if study.labels:
        refitting += [FAKE_ABOVE, BENIGN_BELOW]
    columns = st.columns(4, gap="medium")
    study = study.with_settings(
        **{p.name: widgets.control(p, at) for p, at in zip(refitting, columns, strict=False)}
    )
    fitted = jobs.latest(
        "chains", study.key(tracing), lambda: study.get(tracing), "Fitting the chains", wait=True
    )
    assert fitted.value is not None
    traced = fitted.value

    if traced.profiles:
        left, right = st.columns(2, gap="large")
        left.markdown("**Distances from home**, with each state's fitted Gaussian")
        widgets.chart(radius_histograms(traced.profiles), "histograms", left)
        right.markdown("**Moves between states**")
        dark = st.context.theme.type == "dark"
        widgets.chart(transition_matrices(traced.profiles, dark), "transitions", right)
        st.table(pd.DataFrame({name: profile.in_words() for name, profile in traced.profiles.items()}).T)

timed = study.get(has_clock_times)
with account_area:
    notices = st.container()
    first, second = st.columns(2, gap="medium")
    switches = st.container(horizontal=True, gap="medium")
    home_only = switches.toggle("Zoom to the home city", key="home", bind="query-params")
    options = map_options(study, switches)
    visits = timed and switches.toggle(
        "Dates are times of visits",
        looks_like_visits(study.dump),
        key="visits",
        bind="query-params",
        help="Then travel that no person could do is pointed out. Leave it off for reviews, which can be "
        "written long after the visit.",
    )
    for note in traced.notes:
        notices.info(text.plain(note), icon=":material/info:")

prior = None
ranking = traced.ranking(study, prior, visits, 0)
if traced.profiles:
    with ranking_area:
        if traced.model:
            st.subheader("Who travels like a fake account")
            left, middle, right = st.columns([2, 2, 1], gap="medium", vertical_alignment="center")
            picked = left.select_slider(
                PRIOR.title, PRIORS, help=PRIOR.help, key=PRIOR.name, bind="query-params"
            )
            prior = None if picked == PRIORS[0] else PRIOR.check(picked)
            flagged = int((traced.model.scores(prior) >= widgets.control(THRESHOLD, middle)).sum())
            right.metric(f"Flagged, of {len(traced.accounts):,}", f"{flagged:,}")
            st.caption(
                "Labelled accounts taught the chains, so they fit well. The classifiers page tests fairly."
            )
        else:
            st.subheader("Who travels unusually")
            st.caption("One chain is fitted to everybody. An unusual track is no evidence of a fake.")
        leaping = int((study.get(leap_counts)[traced.accounts] > 0).sum()) if visits else 0
        title = f"Put first the {text.count(leaping, 'account')} with an impossible move"
        leaps_first = leaping > 0 and st.toggle(title, key="leaps_first", bind="query-params")
        ranking = traced.ranking(study, prior, visits, LISTED, leaps_first)
        number = st.column_config.NumberColumn
        titles = {
            "map": map_buttons(ranking["reviewer"].tolist()),
            "reviewer": "Account",
            "score": st.column_config.ProgressColumn("Score", format="%.2f", min_value=0, max_value=1),
            "surprise": number("Surprise", format="%.2f", help=SURPRISE_HELP),
            "label": "Label",
            "reviews": number("Reviews", help="Those whose shop has a place."),
            "away": number("Away", help=f"Reviews more than {CITY_KM} km from its centre."),
            "crossings": number("Switches", help="Moves from home to away, or back."),
            "typical_km": number("Typical km", format="%,.1f", help="From its centre."),
            "furthest_km": number("Furthest km", format="%,.1f"),
            "leaps": number("Impossible moves"),
        }
        cases = {"reviewer": "reviewer"}
        listed = ranking.assign(map=":material/map:")[["map", *ranking]]
        links.table(
            listed,
            "ranking",
            cases,
            total=len(traced.accounts),
            column_config=titles,
            height=min(35 * len(listed) + 38, 283),
        )
        name = text.namer()
        downloads.table(
            lambda: traced.ranking(study, prior, visits).assign(
                reviewer=lambda rows: rows["reviewer"].map(name)
            ),
            "trajectories",
            "Download the ranking",
        )

with account_area:
    offered = ranking["reviewer"].tolist()
    if not offered:
        sizes = study.get(tracks).sizes
        longest = view.recall(("longest tracks",), lambda: np.argsort(-sizes, kind="stable")[:LISTED])
        offered = study.dump.reviewer_ids.take(longest).to_pylist()
    account = choose_account("Account", "account", offered, first)
    other = choose_account("Compare with", "versus", offered, second, optional=True)
    scene = Scene(study, traced, prior, visits, home_only, options)
    chosen = {slot: id for slot, id in (("account", account), ("versus", other)) if id}
    for column, (slot, id) in zip(st.columns(len(chosen), gap="medium"), chosen.items(), strict=True):
        with column:
            show_account(scene, id, slot, wide=len(chosen) == 1)

place_notes(study)
