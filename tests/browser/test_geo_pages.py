"""/trajectories and /regularities, on one server."""

from urllib.parse import parse_qs, urlsplit

import pandas as pd
import pytest
from playwright.sync_api import expect

from spamviz.simulation.travel import travellers

SCRIPT = "<img src=x onerror=document.title='ran'> *x*"


@pytest.fixture(scope="module")
def site(serve, tmp_path_factory):
    folder = tmp_path_factory.mktemp("travel")
    reviews, labels = travellers(accounts=120, reviews=40, seed=5)
    reviews["date"] += pd.to_timedelta(reviews.index % 600 + 1, "min")
    jet = {
        "reviewer": SCRIPT,
        "product": ["@@#suva", "apia", "nowhere"],
        "date": pd.to_datetime(["2020-01-01 09:00", "2020-01-01 09:05", "2020-01-02 09:00"]),
        "latitude": [-18.14, -13.83, 0],
        "longitude": [178.44, -171.76, 0],
        "generated": True,
    }
    pd.concat([reviews, pd.DataFrame(jet)]).to_csv(folder / "reviews.csv", index=False)
    labels.to_csv(folder / "labels.csv", index=False)
    return serve(folder / "reviews.csv", "--labels", folder / "labels.csv").url


def main_of(tab):
    return tab.get_by_test_id("stMain")


def query_of(tab):
    return {name: values[0] for name, values in parse_qs(urlsplit(tab.url).query).items()}


def test_an_account_is_mapped_with_its_score_and_the_sliders_go_into_the_link(site, tab):
    tab.visit(f"{site}/trajectories?account=traveller-7")
    expect(main_of(tab)).to_contain_text("traveller-7 has 40 located reviews")
    for words in ("Fit as fake", "Fit as genuine", "● Far", "Mean radius", "Coordinates of 0,0"):
        expect(main_of(tab)).to_contain_text(words)
    expect(tab.get_by_test_id("stDeckGlJsonChart").locator("canvas").first).to_be_visible()

    tab.get_by_role("slider", name="Time: up to review").press("ArrowLeft")
    tab.settle()
    flagged = tab.get_by_test_id("stMetric").filter(has_text="Flagged").get_by_test_id("stMetricValue")
    before = int(flagged.inner_text())
    tab.get_by_role("slider", name="Prior").press("End")
    tab.settle()
    assert int(flagged.inner_text()) > before
    tab.get_by_role("slider", name="States").press("ArrowRight")
    expect(main_of(tab)).to_contain_text("● Middle")
    assert query_of(tab).items() >= {"prior": "0.99", "states": "3"}.items()
    assert [value for name, value in query_of(tab).items() if "upto" in name] == ["39"]


def test_any_account_can_be_typed_to_compare_and_its_impossible_move_is_pointed_out(site, tab):
    tab.visit(f"{site}/trajectories?learn=false")
    expect(main_of(tab)).to_contain_text("Who travels unusually")
    box = tab.get_by_role("combobox", name="Compare with")
    box.click()
    box.fill(SCRIPT)
    box.press("Enter")
    expect(main_of(tab)).to_contain_text("1 move that no person could make")
    expect(main_of(tab)).to_contain_text("*x* has 2 located reviews")
    expect(tab.get_by_test_id("stDeckGlJsonChart")).to_have_count(2)
    assert query_of(tab)["versus"] == SCRIPT

    tab.get_by_text("Dates are times of visits").click()
    expect(main_of(tab)).not_to_contain_text("that no person could make")
    assert tab.title() != "ran"


def test_tracks_that_are_all_too_short_and_an_unknown_account_are_explained(site, tab):
    tab.visit(f"{site}/trajectories?min_reviews=45&versus=nobody")
    expect(main_of(tab)).to_contain_text("No account has 45 located reviews")
    expect(main_of(tab)).to_contain_text("This dump has no account nobody")
    expect(tab.get_by_test_id("stDeckGlJsonChart")).to_have_count(1)


def test_the_six_regularities_and_the_map_follow_the_chosen_source(site, tab):
    labels = travellers(accounts=120, reviews=40, seed=5)[1]["label"]
    tab.visit(f"{site}/regularities")
    expect(main_of(tab)).to_contain_text(
        f"{40 * labels.sum():,} fake reviews beside {40 * (1 - labels).sum():,} genuine"
    )
    expect(tab.get_by_test_id("stDeckGlJsonChart")).to_have_count(1)
    for title in (
        "By month",
        "By weekday",
        "By the shop's age",
        "By their share",
        "over all pairs",
        "mean pair",
    ):
        expect(main_of(tab)).to_contain_text(title)

    tab.get_by_role("radio", name="Decisions").click()
    expect(main_of(tab)).to_contain_text("No moderator has called anything fake yet")
    tab.visit(f"{site}/regularities?source=Flags&method=SpamTracer")
    expect(main_of(tab)).to_contain_text("flagged reviews beside")


def test_a_dump_with_no_places_is_told_so_on_both_pages(serve, tab, tmp_path):
    (tmp_path / "reviews.csv").write_text(
        "reviewer,product,rating,date,label\nann,a,5,2020-01-01,1\nbob,a,4,2020-02-01,0\n"
    )
    url = serve(tmp_path / "reviews.csv").url
    for page in ("trajectories", "regularities"):
        tab.visit(f"{url}/{page}")
        expect(main_of(tab)).to_contain_text("no latitude and longitude, and no city column")
        expect(tab.get_by_role("button", name="See this page on the demo")).to_be_visible()
    expect(main_of(tab)).to_contain_text("By weekday")
