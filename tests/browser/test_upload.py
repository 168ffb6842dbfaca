import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from spamviz.workspace.sites import Workspace

EXPORTS = Path(__file__).parents[1] / "dumps" / "exports"


@pytest.fixture(scope="module")
def server(serve):
    return serve(EXPORTS / "clean" / "reviews.csv", "--site", "First")


def drop(tab, files, into="files"):
    tab.locator(f".st-key-{into} input[type=file]").set_input_files(files)


def made_up(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def choose(tab, key, option):
    tab.locator(f".st-key-{key}").get_by_role("combobox").click()
    tab.get_by_role("option", name=option, exact=True).click()
    tab.settle()


def go_on(tab):
    tab.settle()
    tab.get_by_role("button", name="Find the suspects").click()
    expect(tab.get_by_role("heading", name="Overview")).to_be_visible()
    tab.settle()


def test_an_analyst_uploads_a_real_dump_and_reads_the_top_cases_reasons(real_data, server, tab):
    tab.visit(f"{server.url}/upload")
    drop(tab, real_data / "amazon-cn" / "reviews.csv")
    expect(
        tab.get_by_text("Of 51,346 rows, 51,124 kept, 222 merged as copies and 0 set aside.")
    ).to_be_visible()
    go_on(tab)
    tab.get_by_test_id("stMain").locator("a[href*='kind=campaign']").first.click()
    expect(tab.locator(".sv-reasons")).to_contain_text(re.compile(r"\d+ accounts.* \d+ products"))
    expect(tab.locator(".sv-reasons")).to_contain_text("Not checked for bursts")


def test_a_bad_file_is_explained_and_the_open_dump_stays_open(server, tab):
    tab.visit(f"{server.url}/upload?site=First")
    drop(tab, made_up("![x](cat.png).csv", b"\x89PNG\r\n\x1a\n" + bytes(99)))
    expect(tab.get_by_test_id("stAlert")).to_contain_text("![x](cat.png).csv is a picture")
    tab.get_by_role("link", name="Overview").click()
    expect(tab.get_by_test_id("stMain")).to_contain_text("48 reviews")


def test_an_uploads_name_is_never_a_path_on_the_server(server, tab, tmp_path):
    private = tmp_path / "private.csv"
    private.write_text("kept as it was")
    tab.visit(f"{server.url}/upload")
    drop(tab, made_up(str(private), b"reviewer,product\na,b\n"))
    expect(tab.get_by_text("Of 1 row, 1 kept")).to_be_visible()
    assert private.read_text() == "kept as it was"


def test_corrections_are_asked_for_and_the_site_remembers_them(server, tab):
    export = made_up("week.csv", b"a,x,5,03/04/2024\nb,x,4,05/04/2024\nb,y,2,06/04/2024\nc,\n")
    tab.visit(f"{server.url}/upload")
    drop(tab, export)
    expect(tab.get_by_text("week.csv has no header")).to_be_visible()
    expect(tab.get_by_role("button", name="Find the suspects")).to_be_disabled()
    choose(tab, "role-reviewer", "1")
    choose(tab, "role-product", "2")
    tab.get_by_role("button", name="Day first").click()
    expect(tab.get_by_text("2024-04-03 to 2024-04-06")).to_be_visible()
    expect(tab.get_by_text("--column reviewer=1 --column product=2 --day-first")).to_be_visible()

    tab.get_by_text("Set aside: too few or too many cells (1)").click()
    tab.get_by_role("button", name="Download these rows").click()
    with tab.expect_download() as download:
        tab.get_by_test_id("stDownloadButton").get_by_text("CSV").click()
    assert '"c,"' in Path(download.value.path()).read_text()
    tab.keyboard.press("Escape")

    drop(tab, made_up("known.csv", b"reviewer,label\na,-1\nb,1\n"), into="labels")
    tab.get_by_role("button", name="-1 is fake").click()
    expect(tab.get_by_text("Labels: 1 fake and 1 genuine, of 2 reviewers.")).to_be_visible()
    go_on(tab)
    assert Workspace(server.workspace).site("week").dumps()[0].labelled

    tab.visit(f"{server.url}/upload")
    drop(tab, export)
    expect(tab.get_by_text("week.csv has no header")).to_be_visible()
    choose(tab, "joins", "week")
    expect(tab.get_by_text("2024-04-03 to 2024-04-06")).to_be_visible()
