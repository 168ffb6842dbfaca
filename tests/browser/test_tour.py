import re
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from spamviz.simulation.demo import demo_site
from spamviz.workspace.decisions import DecisionStore
from spamviz.workspace.sites import DEMO, Workspace

SAMPLE = Path(__file__).parents[2] / "data" / "this-week"
OVERFLOW = "main => main.scrollHeight - main.clientHeight"


@pytest.fixture(scope="module")
def server(serve):
    return serve(SAMPLE, "--site", "Shop")


@pytest.fixture(scope="module")
def restaurant():
    """Its reviews, with the simulator's own word on which are the ring's."""
    site = demo_site()
    reviews = site.reviews.to_pandas().assign(campaign=site.review_truth["campaign"].to_numpy())
    return reviews[reviews["product"] == site.campaigns["products"][0][0].as_py()]


def headline(tab):
    return tab.locator(".st-key-tour_words h1")


def press(tab, key, then):
    tab.keyboard.press(key)
    expect(headline(tab)).to_contain_text(then)
    tab.settle()


def full_page(tab):
    address = urlsplit(tab.locator(".st-key-tour_controls a").get_attribute("href"))
    return address.path.strip("/"), {name: values[0] for name, values in parse_qs(address.query).items()}


def decisions(server, site):
    return DecisionStore(Workspace(server.workspace).site(site).decisions_file).current().num_rows


def downloaded(tab):
    with tab.expect_download() as download:
        tab.get_by_role("button", name="Findings report").click()
    return download.value.path().read_text(encoding="utf-8")


def test_the_story_runs_by_keyboard_on_the_demo_whatever_site_was_open(server, new_tab, restaurant):
    tab, ring = new_tab(height=720), restaurant[restaurant["campaign"] == 1]
    before = restaurant["rating"][restaurant["date"] < ring["date"].min()].mean()
    tab.visit(f"{server.url}/tour?site=Shop")
    expect(headline(tab)).to_contain_text(f"jumps from {before:.1f}")
    assert full_page(tab)[1]["product"] == restaurant["product"].iloc[0]
    steps = {
        "indicators": "stand out",
        "groups": "overlap",
        "graph": "ring of 36 accounts",
        "trajectories": "cities",
        "classifiers": "The best method",
        "case": "A person decides",
    }
    for number, (page, words) in enumerate(steps.items(), 2):
        press(tab, "ArrowRight", words)
        assert f"step={number}" in tab.url
        assert (full_page(tab)[0], full_page(tab)[1]["site"]) == (page, DEMO)
        assert tab.get_by_test_id("stMain").evaluate(OVERFLOW) == 0

    press(tab, "PageDown", "would fall")
    press(tab, "ArrowLeft", "A person decides")
    press(tab, "f", "36 accounts are fake")
    honest = restaurant["rating"].drop(ring.index).mean()
    press(tab, "ArrowRight", f"corrected from {restaurant['rating'].mean():.1f} to {honest:.1f} stars")
    assert (decisions(server, DEMO), decisions(server, "Shop")) == (37, 0)

    tab.get_by_role("button", name="Reset the demo").click()
    expect(headline(tab)).to_contain_text("jumps")
    tab.settle()
    assert decisions(server, DEMO) == 0
    assert Workspace(server.workspace).site("Shop").dumps()


def test_a_step_opens_its_full_page_on_the_same_subject(server, tab):
    tab.visit(f"{server.url}/tour?step=7")
    campaign = full_page(tab)[1]["id"]
    tab.get_by_role("link", name="Open the case").click()
    expect(tab.get_by_role("heading", name=f"Campaign {campaign}")).to_be_visible()
    tab.go_back()
    expect(headline(tab)).to_contain_text("A person decides")


def test_a_planted_campaign_follows_the_sliders_until_the_demo_is_reset(server, tab):
    tab.goto(f"{server.url}/tour?step=9&size=29")
    tab.get_by_role("slider", name="Size").press("ArrowRight")
    expect(tab.get_by_text("Caught, of 30")).to_be_visible()
    expect(headline(tab)).to_contain_text("of 9 methods catch")
    tab.settle()
    assert "step=9" in tab.url and "size=30" in tab.url
    assert int(tab.locator(".st-key-tour_catches .bartext").first.text_content()) > 20

    tab.get_by_role("button", name="Reset the demo").click()
    expect(headline(tab)).to_contain_text("jumps")
    tab.get_by_role("button", name="Plant your own").click()
    expect(tab.get_by_text("Caught, of 20")).to_be_visible()


def test_pseudonyms_hold_on_the_steps_that_name_accounts_and_in_the_report(server, tab):
    accounts, sent = set(demo_site().reviewers["reviewer"].to_pylist()), []
    tab.on("websocket", lambda stream: stream.on("framereceived", lambda frame: sent.append(frame)))

    def named(text):
        return accounts & set(re.findall(r"[\w.-]+", text))

    tab.visit(f"{server.url}/tour?step=3")
    assert named(b" ".join(sent).decode(errors="replace"))
    sent.clear()
    tab.visit(f"{server.url}/tour?step=3&pseudonyms=true")
    press(tab, "ArrowRight", "one ring")
    press(tab, "ArrowRight", "cities")
    assert full_page(tab)[1]["pseudonyms"] == "true"
    tab.get_by_role("button", name="8", exact=True).click()
    report = downloaded(tab)
    assert "Members" in report
    assert not named(report) | named(b" ".join(sent).decode(errors="replace"))


def test_the_overview_offers_the_open_sites_report(server, tab):
    tab.visit(f"{server.url}/?site=Shop")
    answer = tab.get_by_role("heading", name=re.compile("campaigns? by")).inner_text()
    report = downloaded(tab)
    assert "Findings: Shop" in report and answer in report


def test_a_server_that_stores_nothing_keeps_a_decision_for_its_tab_alone(serve, new_tab):
    server, tab, other = serve("--demo"), new_tab(), new_tab()
    tab.visit(f"{server.url}/tour?step=7")
    press(tab, "g", "are cleared")
    press(tab, "ArrowRight", "The rating stays")
    other.visit(f"{server.url}/tour?step=8")
    expect(headline(other)).to_contain_text("would fall")
    tab.get_by_role("button", name="Reset the demo").click()
    expect(headline(tab)).to_contain_text("jumps")
    tab.get_by_role("button", name="8", exact=True).click()
    expect(headline(tab)).to_contain_text("would fall")
    assert not server.workspace.exists()
