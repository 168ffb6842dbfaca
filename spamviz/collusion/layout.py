"""Which accounts of the colluder graph to draw, and where.

A layout is a table of `code`, `x`, `y` and `community`. It is made at one choice of settings and kept
while others are tried, so that a slider changes the links and moves no account.
"""

from collections.abc import Sequence

import networkx as nx
import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from spamviz.collusion.communities import MIN_WEIGHT, communities, network_of
from spamviz.collusion.graph import MIN_COMMON, WINDOW, Graph, link, link_one, node_visits, visits_of
from spamviz.collusion.opinions import opinions
from spamviz.study import Study

GALLERY_CELLS, GALLERY_COLUMNS, GALLERY_ACCOUNTS = 12, 4, 20
CELL = (280, 220)
OPEN_ACCOUNTS = 80
NEIGHBOURS = 15
ROOM = 60  # between two accounts


def links_among(study: Study, accounts: np.ndarray) -> Graph:
    """These accounts' links with each other, without building the rest of the graph."""
    visits = visits_of(study.get(opinions), accounts)
    links = link(visits, study.dump.reviewer_count, study.value(WINDOW), study.value(MIN_COMMON))
    return links.at_least(study.value(MIN_WEIGHT))


def links_of(study: Study, account: int) -> Graph:
    """One account's links, likewise."""
    visits = study.get(node_visits)
    links = link_one(visits, study.dump.reviewer_count, study.value(WINDOW), study.value(MIN_COMMON), account)
    return links.at_least(study.value(MIN_WEIGHT))


def spread_links(links: Graph, count: int, selected: int = -1) -> Graph:
    """At most `count` links to draw: the selected account's, then each account's strongest, and so on."""
    links = links.strongest(len(links))
    ends = pd.Series(np.column_stack([links.source, links.target]).ravel())
    rank = ends.groupby(ends).cumcount().mask(ends == selected, -1).to_numpy().reshape(-1, 2).min(axis=1)
    return links.where(np.argsort(rank, kind="stable")[:count])


def gallery(study: Study, places: Sequence[int]) -> pd.DataFrame:
    """The best linked accounts of these communities, each community in a cell of its own."""
    cells = []
    for place, middle in zip(places, cell_middles(len(places)), strict=True):
        accounts = study.get(communities).members.of(place)[:GALLERY_ACCOUNTS]
        radius = min(CELL[1] / 3, 20 * len(accounts) ** 0.5)
        cells.append(_layout(study, accounts, middle + radius * _spread(study, accounts)))
    return pd.concat(cells, ignore_index=True)


def cell_middles(count: int) -> np.ndarray:
    rows, columns = np.divmod(np.arange(count), GALLERY_COLUMNS)
    return np.column_stack([columns, rows]) * CELL


def opened(study: Study, community: int) -> pd.DataFrame:
    accounts = study.get(communities).members.of(community)[:OPEN_ACCOUNTS]
    return _layout(study, accounts, _spread(study, accounts) * ROOM * len(accounts) ** 0.5)


def alone(study: Study, account: int) -> pd.DataFrame:
    return _layout(study, np.array([account]), np.zeros((1, 2)))


def expanded(study: Study, layout: pd.DataFrame, account: int) -> pd.DataFrame:
    """With the account's strongest neighbours that were not drawn, on the free spots nearest to it."""
    if account not in layout["code"].to_numpy():
        return layout
    links = links_of(study, account)
    neighbours = links.where(~np.isin(links.target, layout["code"])).strongest(NEIGHBOURS).target
    taken = layout[["x", "y"]].to_numpy()
    spots = taken[layout["code"] == account][0] + ROOM * _sunflower(4 * len(layout) + NEIGHBOURS)
    free = np.linalg.norm(spots[:, None] - taken, axis=2).min(axis=1) > ROOM
    return pd.concat([layout, _layout(study, neighbours, spots[free][: len(neighbours)])], ignore_index=True)


def _spread(study: Study, accounts: np.ndarray) -> np.ndarray:
    """Spots in the unit disc. Each account takes the one nearest to where springs pull it, so none hides."""
    network = network_of(links_among(study, accounts))
    network.add_nodes_from(accounts.tolist())
    sprung = nx.spring_layout(network, seed=0, method="force")
    wanted = np.array([sprung[account] for account in accounts.tolist()])
    if len(accounts) <= 10:
        angles = 2 * np.pi * np.arange(len(accounts)) / len(accounts)
        spots = np.column_stack([np.cos(angles), np.sin(angles)])
    else:
        spots = _sunflower(len(accounts)) / len(accounts) ** 0.5
    return spots[linear_sum_assignment(((wanted[:, None] - spots) ** 2).sum(axis=2))[1]]


def _sunflower(count: int) -> np.ndarray:
    """Evenly spaced spots, from the middle outward."""
    turns = np.arange(count)
    angles = turns * np.pi * (3 - 5**0.5)
    return np.sqrt(turns + 0.5)[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])


def _layout(study: Study, accounts: np.ndarray, spots: np.ndarray) -> pd.DataFrame:
    community = study.get(communities).of_account[accounts]
    return pd.DataFrame({"code": accounts, "x": spots[:, 0], "y": spots[:, 1], "community": community})
