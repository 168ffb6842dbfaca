import pandas as pd
import pytest
from playwright.sync_api import expect

import spamviz
from spamviz.workspace.sites import Workspace

MARKUP = "![a](http://pictures.example/a.png)"


@pytest.fixture(scope="module")
def server(serve, tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("sites"))
    for name, product in (("Doomed", "pan"), ("Old name", "mug"), (MARKUP, MARKUP)):
        dump = spamviz.load(pd.DataFrame({"reviewer": [MARKUP], "product": [product], "rating": [5]}))
        workspace.site(name, create=True).add_dump(dump, title=MARKUP)
    return serve(workspace=workspace.folder)


def card(tab, name):
    return tab.locator("[class*=st-key-site-]").filter(has_text=name)


def test_a_dump_of_one_review_says_what_could_not_be_checked(server, tab):
    tab.visit(server.url)
    expect(tab.get_by_role("heading", name="What could not be checked")).to_be_visible()
    assert tab.get_by_text("Generated data").count() == 0
    tab.visit(f"{server.url}/products")
    expect(tab.get_by_text("Not possible").first).to_be_visible()


def test_a_link_to_an_unknown_site_shows_no_other_sites_data(server, tab):
    tab.visit(f"{server.url}/case?site=Gone&kind=product&id=pan")
    expect(tab.get_by_text("names a site that is not in this workspace")).to_be_visible()


def test_a_site_is_renamed_and_opened(server, tab):
    tab.visit(f"{server.url}/sites")
    card(tab, "Old name").get_by_role("button", name="Rename").click()
    tab.get_by_label("New name").fill("New name")
    tab.get_by_role("dialog").get_by_role("button", name="Rename").click()
    card(tab, "New name").get_by_role("button", name="Open").click()
    expect(tab.get_by_role("heading", name="Overview")).to_be_visible()
    tab.settle()
    assert tab.url.endswith("site=New+name")


def test_a_site_is_deleted_only_after_its_name_is_typed(server, tab):
    folder = Workspace(server.workspace).site("Doomed").folder
    tab.visit(f"{server.url}/sites?site=Doomed")
    card(tab, "Doomed").get_by_role("button", name="Delete").click()
    tab.get_by_role("button", name="Delete for good").click()
    expect(tab.get_by_text("Nothing was deleted")).to_be_visible()
    assert folder.exists()
    tab.get_by_label("Type the site's name").fill("Doomed")
    tab.get_by_role("button", name="Delete for good").click()
    expect(card(tab, "Doomed")).to_have_count(0)
    tab.settle()
    assert not folder.exists()
    assert "Doomed" not in tab.url
    expect(tab.get_by_role("heading", name="Sites")).to_be_visible()
