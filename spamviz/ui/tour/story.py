"""The facts of the story, worked out from the demo. Nothing here calls Streamlit, so it can run ahead.

The simulator says only which restaurant to look at. Who is behind it comes from the detector, with no labels.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from spamviz.cases.surroundings import OpenCase, open_case
from spamviz.collusion import layout
from spamviz.collusion.communities import communities
from spamviz.collusion.graph import Graph, graph
from spamviz.collusion.groups import groups
from spamviz.collusion.overlap import Overlap, count_among, overlap_of
from spamviz.dumps.labels import FAKE, GENUINE, UNKNOWN
from spamviz.evaluation.compare import Comparison, compare
from spamviz.evaluation.distributions import Sides, distributions, single_indicators
from spamviz.evaluation.metrics import Ranking
from spamviz.geo.gazetteer import gazetteer
from spamviz.geo.radius import tracks
from spamviz.indicators.table import indicator_table
from spamviz.methods import auto
from spamviz.methods.catalogue import METHODS
from spamviz.methods.scoring import result_of
from spamviz.results import ratings
from spamviz.results.result import Result
from spamviz.simulation.demo import demo_site
from spamviz.study import Step, Study, step
from spamviz.ui.cache import SHARED
from spamviz.ui.view import demo_dump
from spamviz.workspace.decisions import DecisionStore
from spamviz.workspace.site_result import site_result

COMPARED = ("auto", "knn-plus", "collective", "svm", "knn")
FOLDS = 3
WRITTEN = "RC"  # the one indicator that a room understands with no definition


def demo_study() -> Study:
    """The demo as generated, whatever has been stored or decided since."""
    return Study(SHARED.recall("demo", demo_dump), memory=SHARED)


@dataclass(frozen=True, eq=False)
class Jump:
    result: Result
    product: pd.Series
    days: pd.DataFrame
    campaign: pd.Series  # what it did to this product: `reviews`, `first_date` and `last_date`
    before: float
    after: float
    ring: np.ndarray  # reviewer codes


@step()
def jump(study: Study) -> Jump:
    result = result_of(Study(study.dump, memory=study.memory), auto.METHOD)
    id = demo_site().campaigns["products"][0][0].as_py()
    product, days = ratings.product_row(result, id), ratings.product_days(result, id)
    campaign = ratings.product_campaigns(result, id).iloc[0]
    before = days["rating"][days["date"] < campaign["first_date"].normalize()].iloc[-1]
    after = days["rating"][days["date"] <= campaign["last_date"]].iloc[-1]
    members = result.query(
        "SELECT unnest(members) AS id FROM campaigns WHERE campaign = ?", [campaign["campaign"]]
    )
    return Jump(result, product, days, campaign, before, after, _codes(study, members["id"]))


@dataclass(frozen=True, eq=False)
class Hints:
    sides: Sides  # the restaurant's reviewers during the jump, and at other times
    bins: pd.DataFrame
    written: tuple[float, float]  # the median number of reviews on each side
    best: str  # the indicator that tells the sides apart best, beside the number of reviews
    alike: int  # other accounts on the site with as many reviews as the jump's median one


@step(jump, indicator_table)
def hints(study: Study) -> Hints:
    found = study.get(jump)
    visits = found.result.query(
        """SELECT reviewer, bool_or(date BETWEEN ? AND ?) AS during FROM reviews
           WHERE product = ? AND reviewer IS NOT NULL GROUP BY 1 ORDER BY 1""",
        [found.campaign["first_date"], found.campaign["last_date"], found.product["product"]],
    )
    classes = np.full(study.dump.reviewer_count, UNKNOWN, np.int8)
    classes[_codes(study, visits["reviewer"])] = np.where(visits["during"], FAKE, GENUINE)
    sides, table = Sides.of(study.dump, classes), study.with_settings(indicators="IBI").get(indicator_table)
    values = {name: table.columns[name].raw()[:, 0] for name in single_indicators(table)}
    known = classes != UNKNOWN
    aucs = {name: Ranking.of(own[known], classes[known] == FAKE).auc() for name, own in values.items()}
    best = max((name for name in aucs if name != WRITTEN), key=lambda name: abs(aucs[name] - 0.5))
    during, otherwise = (float(np.median(values[WRITTEN][side])) for side in sides.both)
    alike = np.count_nonzero(values[WRITTEN][classes != FAKE] >= during)
    return Hints(sides, distributions(table, [WRITTEN, best], sides), (during, otherwise), best, int(alike))


@dataclass(frozen=True, eq=False)
class Teams:
    count: int  # of the groups in which most accounts are the ring's
    overlap: Overlap


@step(jump, groups)
def teams(study: Study) -> Teams:
    found, mined = study.get(jump), study.get(groups)
    restaurant = np.array([pc.index(study.dump.product_ids, found.product["product"]).as_py()])
    theirs = 2 * count_among(mined.members, found.ring) > mined.members.sizes
    # Groups come largest first. The small ones take in passers-by, who came years apart.
    largest = np.flatnonzero(theirs & (count_among(mined.products, restaurant) > 0))[0]
    return Teams(int(theirs.sum()), overlap_of(study, int(largest), others=2))


@dataclass(frozen=True, eq=False)
class Web:
    community: int
    spots: pd.DataFrame
    links: Graph
    inside: Graph  # among the ring alone
    usual: float  # the median number of products on which linked accounts outside the ring met


@step(jump, graph, communities)
def web(study: Study) -> Web:
    ring = study.get(jump).ring
    community = int(pd.Series(study.get(communities).of_account[ring]).mode()[0])
    spots = layout.opened(study, community)
    among = partial(layout.links_among, study)
    whole = study.get(graph)
    usual = np.median(whole.common[~np.isin(whole.source, ring) & ~np.isin(whole.target, ring)])
    return Web(community, spots, among(spots["code"].to_numpy()), among(np.sort(ring)), float(usual))


@dataclass(frozen=True, eq=False)
class Travels:
    account: int
    track: pd.DataFrame
    usual: float  # the median number of cities among unflagged accounts with at least as many shop reviews


@step(jump, tracks)
def travels(study: Study) -> Travels:
    found, located = study.get(jump), study.get(tracks)
    owners = np.repeat(np.arange(len(located.sizes)), located.sizes)
    cities = pd.Series(located.places.city[located.place]).groupby(owners).nunique()
    account = int(cities.reindex(found.ring).idxmax())
    flagged = _codes(study, found.result.query("SELECT reviewer FROM reviewers WHERE flagged")["reviewer"])
    peers = np.setdiff1d(np.flatnonzero(located.sizes >= located.sizes[account]), flagged)
    return Travels(account, located.of(account), float(cities[peers].median()))


@step()
def contest(study: Study) -> Comparison:
    labelled = Study(study.dump, {"folds": FOLDS}, demo_site().labels(study.dump), memory=study.memory)
    return compare(labelled, [METHODS[name] for name in COMPARED])


@step(jump)
def ring_case(study: Study) -> OpenCase:
    found = study.get(jump)
    opened = open_case(found.result, "campaign", found.campaign["campaign"])
    assert opened
    return opened


def decided(study: Study, store: DecisionStore) -> Result:
    """The demo scored again, with the decisions made on it."""
    if not (version := store.version):
        return study.get(jump).result
    return SHARED.recall(("tour", store, version), lambda: site_result(study, auto.METHOD, store), large=True)


def prepare(study: Study) -> None:
    coming: tuple[Step[Any], ...] = (hints, teams, web, travels, ring_case)
    for facts in coming:
        study.get(facts)
    gazetteer()
    study.get(contest)


def _codes(study: Study, ids: pd.Series) -> np.ndarray:
    known = study.dump.reviewer_ids
    return np.asarray(pc.index_in(pa.array(ids.tolist(), known.type), known))
