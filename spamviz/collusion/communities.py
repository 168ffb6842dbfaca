"""The colluder graph's communities, by the Louvain method on its strongest links."""

from dataclasses import dataclass

import networkx as nx
import numpy as np
import pandas as pd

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

CLUSTERED_LINKS = 40_000  # NetworkX needs about a second for these
FAINT = 0.1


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

    def ranked(self, suspect: np.ndarray) -> pd.DataFrame:
        """By place, `accounts`, `suspects` and `knit`. Those with many suspects and few others come first."""
        suspects = np.bincount(self.of_account[suspect & (self.of_account >= 0)], minlength=len(self))
        rows = pd.DataFrame({"accounts": self.members.sizes, "suspects": suspects, "knit": self.knit})
        return rows.iloc[np.argsort(-(suspects**2) / self.members.sizes, kind="stable")]


@step(graph, MIN_WEIGHT)
def communities(study: Study) -> Communities:
    whole = heavy_links(study)
    progress.report("Finding communities")
    links = _telling(whole)
    found = nx.community.louvain_communities(network_of(links), seed=0) if len(links) else []
    community = np.full(links.reviewer_count, -1, np.int32)
    for place, members in enumerate(found):
        community[list(members)] = place

    inner = links.where(community[links.source] == community[links.target])
    ends = np.concatenate([inner.source, inner.target])
    strength = np.bincount(ends, np.tile(inner.weight, 2), links.reviewer_count)
    accounts = np.flatnonzero(community >= 0)
    accounts = accounts[np.argsort(-strength[accounts], kind="stable")]
    knit = np.bincount(community[accounts], strength[accounts]) / np.bincount(community[accounts])
    order = np.argsort(-knit, kind="stable")
    community[accounts] = np.argsort(order)[community[accounts]]
    starts, rows = bucket(community[accounts], len(found))
    return Communities(Buckets(starts, accounts[rows]), community, knit[order], len(links), len(whole))


def heavy_links(study: Study) -> Graph:
    return study.get(graph).at_least(study.value(MIN_WEIGHT))


def _telling(links: Graph) -> Graph:
    """The strongest links, less those that are faint beside the best link of one of their accounts.

    One chance meeting with a ring's member would otherwise put a customer in the ring's community.
    """
    strength = links.weight * links.common  # weight alone would favour two accounts with one review each
    best = np.zeros(links.reviewer_count)
    for end in (links.source, links.target):
        np.maximum.at(best, end, strength)
    kept = strength >= FAINT * np.maximum(best[links.source], best[links.target])
    return links.where(kept).strongest(CLUSTERED_LINKS, strength[kept])


def network_of(links: Graph) -> nx.Graph:
    """The linked reviewer codes, with each link's `weight`."""
    network = nx.Graph()
    ends = (links.source.tolist(), links.target.tolist())
    network.add_weighted_edges_from(zip(*ends, links.weight.tolist(), strict=True))
    return network
