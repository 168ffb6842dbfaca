"""The colluder graph's communities, by the Louvain method on its strongest links."""

from dataclasses import dataclass

import networkx as nx
import numpy as np

from spamviz import progress
from spamviz.collusion.graph import Graph, graph
from spamviz.engine.buckets import Buckets, bucket
from spamviz.parameters import Parameter
from spamviz.study import Study, step

MIN_WEIGHT = Parameter(
    "min_weight", 0.0, "Least weight",
    "A link's weight is the share of the two accounts' products on which they met, times how alike their "
    "ratings were there. Weaker links are hidden.",
    low=0, high=1, step=0.01,
)  # fmt: skip

CLUSTERED_LINKS = 20_000  # NetworkX needs about a second for these


@dataclass(frozen=True, eq=False)
class Communities:
    """The most tightly knit come first, and in each the best linked account."""

    members: Buckets
    of_account: np.ndarray  # for each reviewer code its community's place, or -1
    knit: np.ndarray  # the mean, over the members, of the summed weight of their clustered links inside
    clustered: int  # how many links were used
    links: int  # out of how many

    def __len__(self) -> int:
        return len(self.knit)


@step(graph, MIN_WEIGHT)
def communities(study: Study) -> Communities:
    whole = heavy_links(study)
    progress.report("Finding communities")
    # Weight alone would favour two accounts that have one review each.
    links = whole.strongest(CLUSTERED_LINKS, whole.weight * whole.common)
    found = nx.community.louvain_communities(network_of(links), seed=0) if len(links) else []
    community = np.full(links.reviewer_count, -1, np.int32)
    for place, members in enumerate(found):
        community[list(members)] = place

    inner = links.where(community[links.source] == community[links.target])
    strength = inner.strengths()
    accounts = np.flatnonzero(community >= 0)
    accounts = accounts[np.argsort(-strength[accounts], kind="stable")]
    knit = np.bincount(community[accounts], strength[accounts]) / np.bincount(community[accounts])
    order = np.argsort(-knit, kind="stable")
    community[accounts] = np.argsort(order)[community[accounts]]
    starts, rows = bucket(community[accounts], len(found))
    return Communities(Buckets(starts, accounts[rows]), community, knit[order], len(links), len(whole))


def heavy_links(study: Study) -> Graph:
    return study.get(graph).at_least(study.value(MIN_WEIGHT))


def network_of(links: Graph) -> nx.Graph:
    """The linked reviewer codes, with each link's `weight`."""
    network = nx.Graph()
    ends = (links.source.tolist(), links.target.tolist())
    network.add_weighted_edges_from(zip(*ends, links.weight.tolist(), strict=True))
    return network
