import io
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import spamviz
from spamviz.charts.bipartite import bipartite
from spamviz.collusion import exchange, layout
from spamviz.collusion.communities import communities, network_of
from spamviz.collusion.graph import graph
from spamviz.collusion.groups import groups
from spamviz.collusion.overlap import overlap_of
from spamviz.collusion.windows import KINDS, window_guide
from spamviz.dumps.labels import FAKE, GENUINE, UNKNOWN
from spamviz.study import Study


@pytest.fixture(scope="module")
def study():
    """Customers at random, and two rings that share one product. Every product has a few customers."""
    rng = np.random.default_rng(0)
    rows = [
        (f"u{rng.integers(60)}", f"p{rng.integers(40)}", rng.integers(1, 6), rng.integers(400))
        for _ in range(600)
    ]
    for ring, products in (("a", range(8)), ("b", range(7, 15))):
        rows += [
            (f"{ring}{member}", f"p{product}", 5, 100 + member) for member in range(6) for product in products
        ]
    reviews = pd.DataFrame(rows, columns=["reviewer", "product", "rating", "date"])
    reviews["date"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(reviews["date"], unit="D")
    reviews.loc[::29, "date"] = None
    return Study(spamviz.load(reviews))


def names(study, codes):
    return study.dump.reviewer_ids.take(np.asarray(codes)).to_pylist()


def as_set(links):
    source, target, *values = (column.tolist() for column in links.columns.values())
    return set(zip(map(frozenset, zip(source, target, strict=True)), *values, strict=True))


@pytest.fixture(scope="module")
def classes(study):
    ids = study.dump.reviewer_ids.to_pylist()
    return np.array([UNKNOWN if id == "u1" else GENUINE if id[0] == "u" else FAKE for id in ids], np.int8)


def test_each_ring_is_a_community_without_customers(study, classes):
    found = study.get(communities)
    assert {frozenset(names(study, found.members.of(place))) for place in (0, 1)} == {
        frozenset(f"{ring}{member}" for member in range(6)) for ring in "ab"
    }
    assert found.ranked(classes == FAKE)["suspects"].tolist()[:3] == [6, 6, 0]


@pytest.mark.parametrize("settings", [{}, {"window": 200, "min_common": 2}, {"min_weight": 0.05}])
def test_a_part_of_the_graph_equals_that_part_of_the_whole(study, settings):
    study = study.with_settings(**settings)
    whole = study.get(graph).at_least(settings.get("min_weight", 0))
    assert as_set(layout.links_among(study, whole.nodes[::2])) == as_set(whole.among(whole.nodes[::2]))
    for account in range(study.dump.reviewer_count):
        own = layout.links_of(study, account)
        assert (own.source == account).all()
        assert as_set(own) == {link for link in as_set(whole) if account in link[0]}


def test_expanding_adds_neighbours_on_free_spots_and_moves_nobody(study):
    before = layout.opened(study, 0)
    account = before["code"][0]
    after = layout.expanded(study, before, account)
    pd.testing.assert_frame_equal(after.head(len(before)), before)
    assert set() < set(after["code"]) - set(before["code"]) <= set(network_of(study.get(graph))[account])
    spots = after[["x", "y"]].to_numpy()
    assert min(np.linalg.norm(one - other) for one, other in combinations(spots, 2)) >= layout.ROOM


def test_thinned_links_leave_no_account_bare(study):
    whole = study.get(graph)
    drawn = layout.spread_links(whole, len(whole.nodes))
    assert len(drawn) < len(whole)
    assert set(network_of(drawn)) == set(network_of(whole))


def test_table_1_describes_the_largest_component_as_networkx_does(study, classes):
    study = study.with_settings(min_common=2)
    for row in window_guide(study, classes).components.to_dict("records"):
        network = network_of(study.with_settings(window=row["window"]).get(graph))
        largest = network.subgraph(max(nx.connected_components(network), key=len))
        ends = [sorted(classes[[*edge]]) for edge in largest.edges]
        assert (row["size"], row["fake"]) == (len(largest), sum(classes[list(largest)] == FAKE))
        assert [row[kind] for kind in KINDS] == [ends.count(pair) for pair in ([0, 0], [0, 1], [1, 1])]
        assert row["density"] == pytest.approx(nx.density(largest))


@pytest.mark.parametrize("min_common", [1, 2])
def test_an_interval_is_the_shortest_window_that_makes_the_link(study, classes, min_common):
    study, shortest = study.with_settings(min_common=min_common), {}
    for window in range(400, -1, -1):
        links = study.with_settings(window=window).get(graph)
        mixed = links.where(classes[links.source] + classes[links.target] == 1)
        shortest |= dict.fromkeys(zip(mixed.source.tolist(), mixed.target.tolist(), strict=True), window)
    box = window_guide(study, classes).intervals.set_index("kind").loc["genuine-fake"]
    assert box["links"] == len(shortest)
    assert (
        box[["q1", "median", "q3"]].tolist()
        == np.quantile(list(shortest.values()), [0.25, 0.5, 0.75]).tolist()
    )


@pytest.mark.parametrize("group", [0, 5, 40])
def test_an_outline_holds_the_drawn_members_of_its_group_and_nobody_else(study, group):
    overlap, found = overlap_of(study, group), study.get(groups)
    figure = bipartite(overlap.groups, overlap.accounts, overlap.products, overlap.reviews)
    heights = next(trace.y for trace in figure.data if trace.customdata)
    outlines = [trace for trace in figure.data if trace.showlegend]
    assert len(outlines) == 4
    for number, outline in zip(overlap.groups["group"], outlines, strict=True):
        boxes = [outline.y[at : at + 3 : 2] for at in range(0, len(outline.x), 6) if outline.x[at] < 0]
        inside = [any(top < height < bottom for top, bottom in boxes) for height in heights]
        assert inside == np.isin(overlap.accounts["code"], found.members.of(number - 1)).tolist()
        assert set(found.members.of(number - 1)) & set(found.members.of(group))


@pytest.mark.parametrize(("name", "pixels"), [("Norvemni Massage Studio North", 190), ("茶" * 20, 260)])
def test_a_long_name_has_room_however_narrow_the_window(study, name, pixels):
    overlap = overlap_of(study, 0)
    figure = bipartite(overlap.groups, overlap.accounts, overlap.products.assign(name=name), overlap.reviews)
    assert figure.layout.margin.r >= pixels


def test_names_that_look_like_markup_stay_text_in_the_figure(study):
    overlap = overlap_of(study, 0)
    accounts, products = (nodes.assign(name="<a href=x>") for nodes in (overlap.accounts, overlap.products))
    assert "<a" not in str(bipartite(overlap.groups, accounts, products, overlap.reviews).to_dict())


@pytest.mark.parametrize("suffix", exchange.WRITERS)
def test_an_exported_graph_reads_back_whatever_the_names(study, suffix):
    links = study.get(graph)
    shown = [f'<{code}> & "名"\x01' for code in links.nodes]
    accounts = pd.DataFrame({"name": shown, "community": 1}, index=links.nodes)
    read = getattr(nx, f"read_{suffix}")(io.BytesIO(exchange.graph_bytes(accounts, links, suffix)))
    edge = read.edges[[f'<{end[0]}> & "名"\\x01' for end in (links.source, links.target)]]
    assert (len(read), read.size()) == (len(links.nodes), len(links))
    assert (edge["common"], edge["weight"]) == (links.common[0], links.weight[0])
