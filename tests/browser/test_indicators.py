import re

import pandas as pd
import pytest
from playwright.sync_api import expect


@pytest.fixture(scope="module")
def server(serve, tmp_path_factory):
    """Ten fake accounts with six reviews each, and forty genuine ones with one or two."""
    rows = [(f"fake{n}", f"p{p}", 5, 1) for n in range(10) for p in range(6)]
    rows += [(f"real{n}", f"p{(n + p) % 9}", 1 + n % 5, 0) for n in range(40) for p in range(1 + n % 2)]
    path = tmp_path_factory.mktemp("indicators") / "reviews.csv"
    pd.DataFrame(rows, columns=["reviewer", "product", "rating", "label"]).to_csv(path, index=False)
    return serve(path)


def test_the_slider_leaves_out_accounts_with_few_reviews(server, tab):
    tab.visit(f"{server.url}/indicators")
    expect(tab.get_by_text("What best tells fake from genuine accounts")).to_contain_text("AUC 1.00")
    expect(tab.get_by_text("10 fake and of the 40 genuine")).to_be_visible()
    tab.get_by_role("slider").first.press("ArrowRight")
    expect(tab.get_by_text("10 fake and of the 20 genuine")).to_be_visible()
    expect(tab).to_have_url(re.compile("least_reviews=2"))

    tab.get_by_text("Definitions, and why").click()
    expect(tab.get_by_role("row").filter(has_text="GTW")).to_contain_text("the dump has no date column")


def test_a_dragged_range_lists_its_accounts_which_lead_to_their_cases(server, new_tab):
    tab = new_tab(height=1300)
    tab.visit(f"{server.url}/indicators?family=Own+behaviour")
    panel = tab.locator(".st-key-histograms .nsewdrag").first.bounding_box()
    tab.mouse.move(panel["x"] + panel["width"] * 0.6, panel["y"] + 50)
    tab.mouse.down()
    tab.mouse.move(panel["x"] + panel["width"] * 0.95, panel["y"] + 60, steps=5)
    tab.mouse.up()
    listed = "10 accounts in this range: 10 of the 10 fake (100.0%) and 0 of the 40 genuine"
    expect(tab.get_by_text(listed)).to_be_visible()
    expect(tab).to_have_url(re.compile("at_least=4"))

    tab.visit(tab.url)
    expect(tab.get_by_text(listed)).to_be_visible()
    table = tab.get_by_test_id("stDataFrame").bounding_box()
    tab.mouse.move(table["x"] + 30, table["y"] + 52)
    tab.settle()
    tab.mouse.click(table["x"] + 30, table["y"] + 52, delay=100)
    expect(tab).to_have_url(re.compile(r"/case\?.*id=fake\d"))


def test_without_labels_the_flagged_are_compared_and_that_is_called_no_validation(serve, tab, tmp_path):
    rows = [(f"u{n}", f"p{n % 3}") for n in range(9)]
    pd.DataFrame(rows, columns=["reviewer", "product"]).to_csv(tmp_path / "bare.csv", index=False)
    tab.visit(f"{serve(tmp_path / 'bare.csv').url}/indicators")
    expect(tab.get_by_text("That is no validation")).to_be_visible()
    expect(tab.get_by_text("0 flagged and 9 not flagged")).to_be_visible()
