"""The eight steps of the story. Each says what was computed, draws it, and links to the full page."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from spamviz.cases.deciding import Verdict, decisions_on, verdicts_on
from spamviz.cases.report import Showing, block
from spamviz.charts import enlarging, palette
from spamviz.charts.bipartite import bipartite
from spamviz.charts.classifiers import measures
from spamviz.charts.indicators import histograms
from spamviz.charts.maps import track_map
from spamviz.charts.network import account_network
from spamviz.charts.timeline import rating_over_time
from spamviz.collusion.graph import WINDOW
from spamviz.collusion.groups import MIN_PRODUCTS
from spamviz.geo.radius import tracks
from spamviz.indicators.catalogue import INDICATORS
from spamviz.indicators.indicator import FAMILIES
from spamviz.methods.catalogue import METHODS
from spamviz.methods.method import THRESHOLD
from spamviz.results import findings, ratings
from spamviz.results.overview import percent
from spamviz.study import Study
from spamviz.ui import jobs, network, panel, session, text
from spamviz.ui.tour import story
from spamviz.ui.tour.stage import Stage

LANES = 8
MEASURES = ("Fakes found", "Flags that are right", "Both in one figure (F1)")
ABBREVIATIONS = (
    "KNN: a vote of the k nearest accounts. KNN+: of the nearest partners. SVM: support vector machine."
)
OUTCOMES = {"fake": "are fake", "genuine": "are cleared", "unsure": "need a second look"}


def rating_jumps(stage: Stage, study: Study) -> None:
    jump = study.get(story.jump)
    first, last = jump.campaign["first_date"], jump.campaign["last_date"]
    days = (last.normalize() - first.normalize()).days + 1
    stage.say(
        f"A restaurant jumps from {jump.before:.1f} to {jump.after:.1f} stars",
        f"{jump.product['product_name']} gained that in {days} days, from {findings.period(first, last)}. "
        "Did the cooking get better?",
    )
    # Nothing is flagged yet, as far as the audience knows.
    figure = rating_over_time(jump.days.assign(flagged=0), [(first, last, "")])
    figure.layout["showlegend"] = False
    stage.chart(_close_up(figure, jump), "tour_jump")
    stage.link("products", "Open the product", product=jump.product["product"])


def indicators_hint(stage: Stage, study: Study) -> None:
    hints = study.get(story.hints)
    during, otherwise = map(len, hints.sides.both)
    best = INDICATORS[hints.best]
    stage.say(
        f"The {during} reviewers behind the jump stand out",
        f"They typically wrote {hints.written[0]:g} reviews each, against {hints.written[1]:g} for the "
        f"restaurant's other {otherwise} reviewers. That is only a hint: "
        f"{text.count(hints.alike, 'other account')} on the site wrote as many.",
    )
    stage.note(f"{best.title}: {best.definition}")
    figure = histograms(hints.bins, ("During the jump", "At other times"), cumulative=False)
    figure.update_layout(dragmode=False, yaxis_title={"text": "Share of reviewers"})
    stage.chart(figure, "tour_hints")
    stage.link("indicators", "Open the indicators", family=FAMILIES[best.family], indicator=story.WRITTEN)


def groups_overlap(stage: Stage, study: Study) -> None:
    teams = study.get(story.teams)
    overlap = teams.overlap
    stage.say(
        f"They form {teams.count:,} groups that overlap",
        f"A group is a set of accounts that all reviewed the same {MIN_PRODUCTS.default} or more products. "
        "One group may be chance. Here the same accounts turn up again and again, in changing teams.",
    )
    left_out = f" Not drawn: {text.count(overlap.accounts_left_out, 'more account')} of these groups."
    stage.note(
        "Circles are accounts, squares are products, a line is a review, and dashes outline a group."
        + left_out * (overlap.accounts_left_out > 0)
    )
    accounts = overlap.accounts.assign(
        name=text.accounts(overlap.accounts["id"]),
        colour=_colours(study, overlap.accounts["code"].to_numpy()),
    )
    figure = bipartite(overlap.groups, accounts, overlap.products, overlap.reviews, labelled=False)
    stage.chart(figure, "tour_groups")
    stage.link("groups", "Open the groups", group=overlap.groups["group"].iloc[0])


def graph_shows_ring(stage: Stage, study: Study) -> None:
    web, size = study.get(story.web), len(study.get(story.jump).ring)
    codes = web.spots["code"].to_numpy()
    others = np.count_nonzero(~np.isin(codes, study.get(story.jump).ring))
    stage.say(
        f"They belong to one ring of {size} accounts",
        f"{len(web.inside):,} of its {size * (size - 1) // 2:,} pairs of accounts reviewed the same products "
        f"at about the same time, typically {np.median(web.inside.common):.0f} products. Linked accounts "
        f"elsewhere on the site typically share {text.count(round(web.usual), 'product')}.",
    )
    stage.note(
        f"A line joins two accounts that reviewed a product within {WINDOW.default} days of each other."
        + " Grey accounts are not in the ring." * bool(others)
    )
    # Spread over the whole screen, at about the size at which the network is then shown.
    spots = web.spots.assign(
        x=web.spots["x"] / web.spots["x"].abs().max() * 0.43 * stage.width,
        y=web.spots["y"] / web.spots["y"].abs().max() * 0.42 * stage.height,
        name=text.accounts(study.dump.reviewer_ids.take(codes)),
        colour=_colours(study, codes),
        note="",
    )
    drawn = account_network(spots, web.links, labelled=False)
    with stage.picture:
        network.show(
            enlarging.network(drawn, 1.3 * stage.scale),
            "tour_network",
            scene=f"{stage.width} {stage.height}",
            description="The ring's accounts and their links",
            height=stage.height,
        )
    stage.link("graph", "Open the graph", community=web.community + 1)


def map_shows_travels(stage: Stage, study: Study) -> None:
    travels, located = study.get(story.travels), study.get(tracks)
    track, name = travels.track, text.account(study.dump.reviewer_ids[travels.account].as_py())
    days = (track["date"].max() - track["date"].min()).days + 1
    stage.say(
        f"One of them reviews in {track['city'].nunique()} cities in {days:,} days",
        f"The line follows the {len(track)} shop reviews of {name}. Unflagged accounts with as many "
        f"typically keep to {text.count(round(travels.usual), 'city', 'cities')}. People do travel, so this "
        "alone proves nothing.",
    )
    stage.note(
        "The cross is the city where it reviews most, and the circle its latest review. "
        "Grey dots are towns (GeoNames, CC BY 4.0)."
    )
    deck = track_map(
        track,
        located.centre(travels.account),
        colours=[palette.SUSPECT] * len(track),
        dark=st.context.theme.type == "dark",
        width=round(stage.width / stage.scale),
        height=round(stage.height / stage.scale),
    )
    stage.picture.pydeck_chart(
        enlarging.deck(deck, stage.scale), height=stage.height, key=f"tour_map:{stage.width}:{stage.height}"
    )
    stage.link("trajectories", "Open its travels", account=name)


def methods_compared(stage: Stage, study: Study) -> None:
    titles = [METHODS[name].title for name in story.COMPARED]
    stage.link("classifiers", "Open the comparison", methods=titles, folds=story.FOLDS)
    comparison = jobs.latest(
        "tour contest",
        None,
        lambda: study.get(story.contest),
        "Testing the methods",
        where=session.current().notices,
    ).value
    if comparison is None:
        stage.say(
            "Which method finds such accounts?", f"Testing {', '.join(titles)} on accounts new to them…"
        )
        return
    table = comparison.accounts.summary(THRESHOLD.default)
    best = table.loc[table["f1"].idxmax()]
    stage.say(
        f"The best method, {METHODS[best['method']].title}, finds {percent(best['recall'])} of the fakes",
        f"{percent(best['precision'])} of its flags are right. Each method was tested on accounts whose "
        "labels it had not seen. It did see their partners' labels, and this site is generated, so expect "
        "less on a real one.",
    )
    stage.note(ABBREVIATIONS)
    figure = measures(table, ("recall", "precision", "f1"))
    for bars in figure.data:
        bars.update(x=MEASURES, text=list(map(percent, bars.y)), insidetextanchor="start", textangle=0)
    stage.chart(figure.update_layout(yaxis_tickformat=".0%"), "tour_methods")


def moderator_decides(stage: Stage, study: Study) -> None:
    view, jump, opened = session.current(), study.get(story.jump), study.get(story.ring_case)
    case, store = opened.case, view.store
    verdict = _verdict(case.id)
    stage.say(
        f"Decided: {len(case.members)} accounts {OUTCOMES[verdict]}"
        if verdict
        else "A person decides, on the evidence",
        case.findings[0].sentence,
    )
    stage.note("“Rating” counts every review, and “Without” leaves out the flagged ones.")
    stage.picture.html(f"<style>.st-key-tour_evidence {{ --zoom: {1.1 * stage.scale:.2f} }}</style>")
    with stage.picture:
        lanes = sorted(case.products, key=lambda product: product.id != jump.product["product"])[:LANES]
        panel.show(block("timeline", replace(case, products=lanes), Showing()), "tour_evidence")
        row = st.container(key="tour_verdicts", horizontal=True, horizontal_alignment="center")
    for choice in OUTCOMES:
        look: Any = "primary" if choice == verdict else "secondary"
        pressed = row.button(choice.capitalize(), f"tour_{choice}", type=look, shortcut=choice[0].upper())
        # The frame opens the demo for this page. Should that ever fail, no real site gets these decisions.
        if pressed and choice != verdict and view.site.generated:
            decisions = decisions_on(case, Verdict(choice), opened.members)
            store.record(decisions, view.moderator or "Tour", run=jump.result.run)
            jobs.Job(None, lambda: story.decided(study, store), "Scoring again")
            st.rerun()
    stage.link("case", "Open the case", kind="campaign", id=case.id)


def rating_corrected(stage: Stage, study: Study) -> None:
    jump = study.get(story.jump)
    id, verdict = jump.product["product"], _verdict(jump.campaign["campaign"])
    result = story.decided(study, session.current().store)
    product = ratings.product_row(result, id)
    assert product is not None
    rating, adjusted, flagged = product[["rating", "adjusted_rating", "flagged_reviews"]]
    left_out = f"without {flagged} of its {product['reviews']} reviews"
    if not flagged:
        stage.say(
            f"The rating stays at {rating:.1f} stars",
            "The moderator cleared the accounts, so their reviews count. A person outranks the detector.",
        )
    elif verdict == "fake":
        stage.say(
            f"Today's rating is corrected from {rating:.1f} to {adjusted:.1f} stars",
            f"That is {product['product_name']} {left_out}. The decision is on record with its evidence, "
            "it can be undone, and the detector learns from it.",
        )
    else:
        stage.say(
            f"Today's rating would fall from {rating:.1f} to {adjusted:.1f} stars",
            f"That is {product['product_name']} {left_out}. No moderator has confirmed the ring yet: "
            "go back a step to decide.",
        )
    stage.chart(_close_up(rating_over_time(ratings.product_days(result, id)), jump), "tour_corrected")
    stage.link("products", "Open the product", product=id)


def _verdict(campaign: str) -> str | None:
    name = ("campaign", campaign)
    return verdicts_on(session.current().store, [name]).get(name)


def _colours(study: Study, accounts: np.ndarray) -> list[str]:
    return np.where(np.isin(accounts, study.get(story.jump).ring), palette.SUSPECT, palette.ORDINARY).tolist()


def _close_up(figure: go.Figure, jump: story.Jump) -> go.Figure:
    """From a year before the jump. A product's first few reviews swing its rating too widely to show."""
    start = jump.campaign["first_date"] - pd.DateOffset(years=1)
    stars = jump.days.loc[jump.days["date"] >= start, ["rating", "adjusted_rating"]].to_numpy()
    spec = figure.to_dict()
    spec["layout"]["xaxis"]["range"] = [str(start), str(jump.days["date"].max())]
    spec["layout"]["yaxis2"] |= {
        "range": [stars.min() - 0.15, stars.max() + 0.15],
        "dtick": 0.25,
        "domain": [0.38, 1],
    }
    spec["layout"]["yaxis"] |= {"domain": [0, 0.3], "nticks": 3, "title": {"text": "Reviews"}}
    return go.Figure(spec, _validate=False)
