import re

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import spamviz
from spamviz.workspace.sites import Workspace

MARKUP = "<img src=http://localhost/x href onerror=window.ran=1>"
RING = [*(f"ring{number}" for number in range(5)), MARKUP]


def ring_site():
    """A ring of six, ten days apart on four products; a pair of customers, who meet it on a fifth."""
    rows = [(account, f"p{product}", 10 * at, 1) for at, account in enumerate(RING) for product in range(4)]
    rows += [(account, f"q{product}", 0, 0) for account in ("ann", "bob") for product in range(3)]
    rows += [("ann", "shared", 0, 0), ("ring0", "shared", 0, 1), ("once", "p0", 0, 0)]
    reviews = pd.DataFrame(rows, columns=["reviewer", "product", "date", "label"]).assign(rating=5)
    return reviews.assign(date=pd.Timestamp("2024-01-01") + pd.to_timedelta(reviews["date"], unit="D"))


@pytest.fixture(scope="module")
def server(serve, tmp_path_factory):
    folder = tmp_path_factory.mktemp("collusion") / "workspace"
    dense = pd.DataFrame(
        np.argwhere(np.random.default_rng(0).random((200, 200)) < 0.9), columns=["reviewer", "product"]
    )
    sites = {
        "dense": dense.assign(label=dense["reviewer"] % 2),
        "one": ring_site().head(1),
        "ring": ring_site(),
    }
    for name, reviews in sites.items():
        Workspace(folder).site(name, create=True).add_dump(spamviz.load(reviews))
    return serve(workspace=folder)


@pytest.fixture
def tab(new_tab):
    return new_tab(height=1500)


def drawn(tab):
    """Each node's place in the window, by name, and the number of links."""
    tab.settle()
    return tab.locator(".frame").evaluate(
        """frame => {
            const {x, y} = frame.getBoundingClientRect();
            const place = id => frame.network.canvasToDOM(frame.network.getPosition(id));
            const nodes = frame.nodes.map(n => [(n.title ?? n.label).split("\\n")[0], place(n.id)]);
            const places = nodes.map(([name, at]) => [name, [x + at.x, y + at.y]]);
            return [Object.fromEntries(places), frame.edges.length];
        }"""
    )


def test_the_groups_sliders_filter_and_a_clicked_account_opens_its_case(server, tab):
    tab.visit(f"{server.url}/groups?site=ring")
    expect(tab.get_by_text("2 groups of 8 accounts")).to_be_visible()
    expect(tab.get_by_text("5★ 2024-01-11").first).to_be_visible()

    table = tab.locator(".st-key-group_table canvas").first.bounding_box()
    tab.mouse.click(table["x"] + 150, table["y"] + 88, delay=100)
    expect(tab.get_by_text("Group 2 and its overlaps")).to_be_visible()
    tab.visit(tab.url)
    expect(tab.get_by_text("Group 2: 2 accounts, 3 products")).to_be_visible()

    tab.get_by_role("slider").first.press("ArrowRight")
    expect(tab.get_by_text("1 group of 6 accounts")).to_be_visible()
    tab.settle()
    account = (
        tab.locator(".st-key-bipartite .trace", has=tab.locator(".point")).nth(1).locator(".point").first
    )
    account.hover(force=True)
    account.click(force=True)
    expect(tab).to_have_url(re.compile(r"/case\?.*kind=reviewer&id="))


def test_the_graph_holds_still_under_a_slider_and_leads_to_a_case(server, tab):
    tab.visit(f"{server.url}/graph?site=ring")
    tab.mouse.click(*drawn(tab)[0]["Community 1: 6 accounts"])
    expect(tab.get_by_text("Community 1: 6 accounts, 6 fake")).to_be_visible()
    places, links = drawn(tab)
    assert (set(places), links) == (set(RING), 15)

    tab.get_by_role("slider").first.press("ArrowLeft")
    expect(tab.get_by_text("6 accounts and 14 links")).to_be_visible()
    assert drawn(tab) == [places, 14]

    tab.mouse.move(*places[MARKUP])
    expect(tab.locator(".vis-tooltip")).to_contain_text(MARKUP)
    tab.mouse.click(*places["ring0"])
    tab.get_by_role("button", name="Add 1 neighbour").click()
    expect(tab.get_by_text("7 accounts and 15 links")).to_be_visible()
    tab.visit(tab.url)
    tab.mouse.dblclick(*drawn(tab)[0]["ann"])
    expect(tab.get_by_text("8 accounts and 16 links")).to_be_visible()
    assert not tab.evaluate("window.ran")

    tab.mouse.click(*drawn(tab)[0]["bob"])
    expect(tab).to_have_url(re.compile("account=bob"))
    tab.settle()
    tab.get_by_role("button", name="Open the case").click()
    expect(tab).to_have_url(re.compile(r"/case\?.*id=bob"))


def test_the_graph_is_searched_exported_and_shown_under_pseudonyms(server, tab):
    tab.visit(f"{server.url}/graph?site=ring&show=Choose+a+window")
    expect(tab.get_by_text("A window of 20 days keeps half")).to_be_visible()
    for typed, shown in (("once", "This account is in no group"), ("ANN", "Community 2: 2 accounts")):
        tab.get_by_label("Find an account").fill(typed)
        tab.keyboard.press("Enter")
        expect(tab.get_by_text(shown)).to_be_visible()
        tab.settle()

    tab.get_by_text("Pseudonyms").click()
    expect(tab).not_to_have_url(re.compile("account=ann"))
    assert not {"ann", "bob"} & drawn(tab)[0].keys()
    tab.get_by_role("button", name="Export").click()
    with tab.expect_download() as download:
        tab.get_by_role("button", name="GraphML").click()
    exported = nx.read_graphml(download.value.path())
    assert (len(exported), exported.size(), "ann" in exported) == (8, 17, False)


def test_exploding_groups_lead_to_a_setting_that_works(server, tab):
    tab.visit(f"{server.url}/groups?site=dense")
    expect(tab.get_by_text("too many groups")).to_be_visible()
    tab.get_by_role("link", name=re.compile(r"Use \d+ products")).click()
    expect(tab.get_by_text("and its overlaps")).to_be_visible()


@pytest.mark.parametrize("page", ["groups", "graph"])
def test_a_dump_without_groups_says_so(server, tab, page):
    tab.visit(f"{server.url}/{page}?site=one")
    expect(tab.get_by_text("reviewed the same 3 products")).to_be_visible()
