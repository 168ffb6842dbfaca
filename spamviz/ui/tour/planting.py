"""The step after the story: the presenter plants a campaign, and the methods try to catch it."""

from typing import Any

import streamlit as st

from spamviz import progress
from spamviz.charts.catches import catch_bars
from spamviz.methods.catalogue import METHODS
from spamviz.parameters import Parameter
from spamviz.simulation.campaign import KINDS, Campaign
from spamviz.simulation.challenge import Catch, Challenge
from spamviz.simulation.demo import demo_site
from spamviz.study import Study
from spamviz.ui import jobs, session, widgets
from spamviz.ui.cache import SHARED
from spamviz.ui.tour.slides import ABBREVIATIONS
from spamviz.ui.tour.stage import Stage

# The neural network is left out: it takes longer to train than all of these together.
RIVALS = ("auto", "spamtracer", "svm", "knn", "logistic", "naive-bayes", "adaboost", "knn-plus", "collective")
PRODUCTS = {"ring": 8, "burst": 1, "copies": 4}
NAMES = {"ring": "Ring", "burst": "Burst", "copies": "Copies"}
SIZE = Parameter("size", 20, "Size: accounts", "How many new accounts take part.", low=2, high=100)
DAYS = Parameter("days", 14, "Speed: done in days", "Fewer days make a quicker campaign.", low=1, high=180)
DISGUISE = Parameter(
    "disguise", 0.2, "Disguise",
    "With more, the accounts are older, write honest reviews as cover, skip jobs and soften their ratings.",
    step=0.05,
)  # fmt: skip
DIALS: tuple[Parameter[Any], ...] = (SIZE, DAYS, DISGUISE)
KEYS = ("pattern", *(dial.name for dial in DIALS))


def plant_your_own(stage: Stage, _study: Study) -> None:
    left, right = stage.picture.columns([2, 5], gap="large")
    dials = left.container(key="tour_dials")
    kind = dials.segmented_control(
        "Pattern", KINDS, default=KINDS[0], required=True, format_func=NAMES.__getitem__, key="pattern",
        bind="query-params",
    )  # fmt: skip
    campaign = Campaign(kind, products=PRODUCTS[kind], **widgets.controls(DIALS, dials))
    catches = _catches(campaign)
    notices = session.current().notices
    done = jobs.latest("planted", campaign, lambda: _try(campaign), "Planting", where=notices).fresh

    @st.fragment(run_every=None if done else 0.5)
    def bars() -> None:
        figure = catch_bars({name: catches.get(name) for name in RIVALS}, campaign.size)
        stage.chart(figure, "tour_catches", st)

    with right:
        bars()
    most = sum(2 * catch.caught > catch.planted for catch in list(catches.values()))
    verb = "catches" if most == 1 else "catch"
    outcome = f"{most} of {len(RIVALS)} methods {verb} most of it" if done else "who will catch it?"
    stage.say(
        f"Plant your own: {outcome}",
        "The campaign goes into a copy of the demo. Methods that learn see the labels of the other "
        "campaigns, and never those of the planted accounts or of the honest ones counted here.",
    )
    stage.note(ABBREVIATIONS)


def prepare() -> None:
    _try(Campaign(KINDS[0], products=PRODUCTS[KINDS[0]], **{dial.name: dial.default for dial in DIALS}))


def _catches(campaign: Campaign) -> dict[str, Catch]:
    """Filled method by method, and shared: a campaign that was tried before shows at once."""
    return SHARED.recall(("planted", campaign), dict)


def _try(campaign: Campaign) -> None:
    catches, challenge = _catches(campaign), None
    for name in RIVALS:
        if name not in catches:
            progress.report(f"Trying {METHODS[name].title}", len(catches) / len(RIVALS))
            challenge = challenge or Challenge.of(demo_site(), campaign)
            catches[name] = challenge.catch(METHODS[name])
