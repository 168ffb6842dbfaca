import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.methods.ring_site import ring_site

QUICK = "methods=KNN%2B&methods=KNN&folds=3"


@pytest.fixture(scope="module")
def page(serve, tmp_path_factory):
    folder = tmp_path_factory.mktemp("rings")
    reviews, labels = ring_site()
    reviews.to_csv(folder / "reviews.csv", index=False)
    labels.iloc[::2].to_csv(folder / "labels.csv", index=False)
    return serve(folder / "reviews.csv", "--labels", folder / "labels.csv").url + "/classifiers"


def test_the_threshold_moves_the_cells_and_a_cell_leads_to_a_case(page, tab):
    tab.set_viewport_size({"width": 1280, "height": 1200})
    tab.visit(f"{page}?{QUICK}&tab=Hits+and+mistakes")
    expect(tab.get_by_role("button", name="30 caught")).to_be_visible()

    tab.get_by_role("slider", name="Threshold").press("Home")
    expect(tab.get_by_role("button", name="45 wrongly flagged")).to_be_visible()
    expect(tab.get_by_text("40% of its flags are right")).to_be_visible()
    tab.get_by_role("button", name="30 caught").click()
    tab.settle()
    assert "threshold=0" in tab.url and "cell=caught" in tab.url

    table = tab.get_by_role("tabpanel", name="Hits and mistakes").locator("canvas").first.bounding_box()
    tab.mouse.click(table["x"] + 30, table["y"] + 52, delay=100)
    expect(tab).to_have_url(re.compile(r"/case\?.*id=f\dx\d"))


def test_k_refits_and_changes_who_votes(page, tab):
    tab.visit(f"{page}?{QUICK}&tab=Apply+and+see+votes")
    expect(tab.get_by_text("flags 30 of the 75 unlabelled accounts")).to_be_visible()
    expect(tab.get_by_text("5 of the 5 labelled accounts most like it are fake")).to_be_visible()
    tab.get_by_role("slider", name="Neighbours (k)").press("ArrowLeft")
    expect(tab.get_by_text("4 of the 4 labelled accounts most like it are fake")).to_be_visible()

    tab.get_by_label("Find an account").fill("g1")
    tab.keyboard.press("Enter")
    expect(tab.get_by_text("Open the case of g1", exact=True)).to_be_visible()


def test_the_papers_figures_draw_and_the_table_and_a_figure_download(page, tab):
    tab.visit(f"{page}?{QUICK}")
    with tab.expect_download() as figure:
        tab.get_by_role("button", name="Download the figure").click()
    assert "Fakes caught" in figure.value.path().read_text(encoding="utf-8")
    tab.get_by_role("button", name="Download the table").click()
    with tab.expect_download() as table:
        tab.get_by_test_id("stPopoverBody").get_by_role("button", name="CSV").click()
    assert list(pd.read_csv(table.value.path())["method"]) == ["knn-plus", "knn"]
    tab.keyboard.press("Escape")

    for part, words in {
        "Measures and tests": "How much is labelled",
        "Indicator sets": "No figures for indicators",
        "Neighbours": "Neighbours (k)",
        "Window": "Window (days)",
    }.items():
        tab.get_by_role("tab", name=part).click()
        expect(tab.get_by_role("tabpanel", name=part).get_by_text(words)).to_be_visible()


def test_without_labels_the_default_method_runs_with_its_slider(serve, tab, tmp_path):
    ring_site()[0].to_csv(tmp_path / "reviews.csv", index=False)
    tab.visit(serve(tmp_path / "reviews.csv").url + "/classifiers")
    expect(tab.get_by_text("How to get labels")).to_be_visible()
    flagged = (
        tab.get_by_test_id("stMetric").filter(has_text="Flagged accounts").get_by_test_id("stMetricValue")
    )
    before = int(flagged.inner_text())
    tab.get_by_role("slider").press("End")
    tab.settle()
    assert "false_discovery=0.25" in tab.url and int(flagged.inner_text()) >= before > 0
