from datetime import date
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

import spamviz
from spamviz.results.store import save
from spamviz.simulation.demo import demo_site
from spamviz.workspace.decisions import Decision, DecisionStore
from spamviz.workspace.sites import Workspace


@pytest.fixture(scope="module")
def dump():
    return demo_site().load()


@pytest.fixture(scope="module")
def result(dump):
    return spamviz.score(dump)


def query(tab):
    return {name: values[0] for name, values in parse_qs(urlsplit(tab.url).query).items()}


def go(tab, page):
    tab.get_by_test_id("stSidebarNav").get_by_role("link", name=page).click()
    tab.settle()


def headline(result):
    return f"{len(result.campaigns)} campaigns by {result.reviewers['flagged'].sum():,} accounts"


def test_the_answer_comes_first_and_the_worst_campaign_leads_to_its_case(demo_server, tab, result):
    tab.visit(demo_server.url)
    expect(tab.get_by_role("heading", name=headline(result))).to_be_visible()
    expect(tab.get_by_text("Generated data")).to_be_visible()
    worst = result.campaigns.sort_values("harm")["campaign"].iloc[-1]
    tab.get_by_role("link", name=worst).click()
    tab.settle()
    assert query(tab).items() >= {"site": "Demo (generated)", "kind": "campaign", "id": worst}.items()


def test_the_level_holds_from_a_link_across_pages_and_back_to_its_slider(demo_server, tab, dump, result):
    strict = spamviz.score(dump, false_discovery=0.001)
    assert headline(strict) != headline(result)
    tab.visit(f"{demo_server.url}/products?false_discovery=0.001")
    go(tab, "Overview")
    expect(tab.get_by_role("heading", name=headline(strict))).to_be_visible()
    tab.get_by_role("slider").press("ArrowRight")
    tab.settle()
    go(tab, "Products")
    assert query(tab)["false_discovery"] == "0.002"


def test_a_link_shows_a_products_two_ratings_and_its_checks(demo_server, tab, result):
    product = result.products.query("flagged_reviews > 0").dropna(subset="adjusted_rating").iloc[2]
    tab.visit(f"{demo_server.url}/products?product={product['product']}")
    ratings = f"{product['rating']:.2f} stars, {product['adjusted_rating']:.2f} without flagged reviews"
    expect(tab.get_by_text(ratings)).to_be_visible()
    expect(tab.get_by_text("Failed").first).to_be_visible()
    tab.get_by_test_id("stDataFrame").hover()
    expect(tab.get_by_label("Download as CSV")).to_be_hidden()


def test_pseudonyms_hide_an_account_on_screen_and_in_a_link_that_another_tab_can_open(
    demo_server, new_tab, result
):
    real, tab, other = result.reviewers["reviewer"].iloc[0], new_tab(), new_tab()
    tab.visit(demo_server.url)
    expect(tab.get_by_role("link", name=real)).to_be_visible()
    tab.get_by_text("Pseudonyms", exact=True).click()
    tab.settle()
    assert real not in tab.content()
    tab.get_by_role("link", name="· score").first.click()
    tab.settle()
    assert real not in tab.url
    other.visit(tab.url)
    expect(other.get_by_text(result.reviewers["reasons"].iloc[0][:30]).first).to_be_visible()
    assert other.get_by_text(real).count() == 0


def test_a_folder_that_score_wrote_opens_without_its_dump(serve, tab, result, tmp_path):
    save(result, tmp_path / "run", "csv")
    server = serve(tmp_path / "run")
    tab.visit(server.url)
    expect(tab.get_by_role("heading", name=headline(result))).to_be_visible()
    for page in ("Products", "Queue", "Case"):
        go(tab, page)
        assert (
            tab.get_by_text("finished run").count() == tab.get_by_test_id("stAlertContentError").count() == 0
        )
    go(tab, "Graph")
    expect(tab.get_by_text("opened without its reviews")).to_be_visible()


def test_a_newer_export_says_what_is_new_and_decisions_are_learned_behind_the_last_result(
    serve, tab, dump, result, tmp_path
):
    site = Workspace(tmp_path).site("Shop", create=True)
    site.add_dump(demo_site().until(date(2025, 5, 1)).load())
    server = serve(workspace=tmp_path)
    tab.visit(server.url)
    assert tab.get_by_text("New since").count() == 0
    site.add_dump(dump)
    tab.visit(server.url)
    expect(tab.get_by_role("link", name="(new)").first).to_be_visible()

    flagged = result.reviewers.query("flagged")["reviewer"]
    DecisionStore(site.decisions_file).record([Decision("reviewer", flagged.iloc[0], "genuine")], "Tester")
    tab.goto(server.url)
    expect(tab.get_by_text("Showing the last result")).to_be_visible()
    expect(tab.get_by_role("heading", name=headline(result))).to_be_visible()
    expect(tab.get_by_role("heading", name=f"by {len(flagged) - 1:,} accounts")).to_be_visible()
