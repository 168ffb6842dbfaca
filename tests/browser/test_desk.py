import zipfile
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

import spamviz
from spamviz.workspace.decisions import DecisionStore
from spamviz.workspace.sites import Workspace

DATA = Path(__file__).parents[2] / "data"
THIS_WEEK, NEXT_WEEK = DATA / "this-week/reviews.csv", DATA / "next-week/reviews.csv"


# Streamlit repeats a key press if one of its timers fires at that moment, and drops it for a later request.
BAD_LINE = """
const send = WebSocket.prototype.send;
WebSocket.prototype.send = function (message) {
    const pressed = new TextDecoder().decode(message).includes('"unticked"');
    const copies = pressed ? window.copies?.shift() ?? 1 : 1;
    for (let copy = 0; copy < copies; copy++) send.call(this, message);
}"""


@pytest.fixture(scope="module")
def server(serve):
    return serve()


@pytest.fixture
def site(server, request):
    """A site of this test's own."""
    site = Workspace(server.workspace).site(request.node.name[5:30], create=True)
    site.add_dump(spamviz.load(THIS_WEEK))
    return site


def sit_down(tab, url, name):
    tab.context.add_cookies([{"name": "spamviz_moderator", "value": name, "url": url}])
    tab.visit(url)
    return tab


def on_screen(tab):
    query = parse_qs(urlsplit(tab.url).query)
    name = query["kind"][0], query["id"][0]
    expect(tab.locator(".sv h1")).to_contain_text(name[1])
    return name


def status(tab):
    return tab.locator(".sv-status [role=status]")


def standing(site):
    rows = DecisionStore(site.decisions_file).current().to_pylist()
    return {(row["kind"], row["id"]): row["verdict"] for row in rows}


def test_twenty_decisions_by_keyboard_outlive_an_undo_a_restart_and_a_newer_export(serve, tab):
    first = serve(THIS_WEEK, "--site", "shop")
    tab.add_init_script(BAD_LINE)
    tab.visit(f"{first.url}/queue?kinds=Accounts")
    tab.evaluate("window.copies = [1, 0, 1, ...Array(19).fill(3)]")
    tab.keyboard.press("j")
    tab.get_by_label("Your name").fill("Ana")
    tab.keyboard.press("Enter")
    tab.settle()
    made = {}
    for turn in range(20):
        verdict, name = ("fake", "genuine", "fake", "unsure")[turn % 4], on_screen(tab)
        tab.keyboard.press(verdict[0])
        expect(status(tab)).to_contain_text(f"Saved: {verdict} on account {name[1]}")
        expect(tab.locator(".sv h1")).not_to_contain_text(name[1])
        made[name] = verdict
    assert len(made) == 20
    tab.keyboard.press("z")
    expect(status(tab)).to_contain_text("Undone")
    assert on_screen(tab) == made.popitem()[0]
    assert DecisionStore(Workspace(first.workspace).site("shop").decisions_file).version == 21
    first.stop()

    second = serve(workspace=first.workspace)
    tab.visit(f"{second.url}/upload")
    tab.locator("input[type=file]").first.set_input_files(NEXT_WEEK)
    tab.get_by_role("combobox", name="Add it to").click()
    tab.get_by_role("option", name="shop").click()
    tab.settle()
    tab.get_by_role("button", name="Find the suspects").click()
    tab.wait_for_url(lambda url: "/upload" not in url)
    tab.settle()
    site = Workspace(first.workspace).site("shop")
    assert len(site.dumps()) == 2
    assert standing(site) == made
    tab.visit(f"{second.url}/decisions")
    expect(tab.get_by_test_id("stMetricValue")).to_have_text(["10", "5", "4"])
    expect(tab.get_by_text("10 of 15")).to_be_visible()
    (kind, id), verdict = next(iter(made.items()))
    tab.visit(f"{second.url}/case?kind={kind}&id={id}")
    expect(tab.locator(".sv-decisions")).to_contain_text(verdict)
    expect(tab.locator(".sv-decisions")).to_contain_text("Ana")
    second.stop()


def test_two_moderators_get_different_cases_and_a_stale_verdict_shows_the_colleagues(server, site, new_tab):
    ana, ben = (sit_down(new_tab(), f"{server.url}/case?site={site.name}", name) for name in ("Ana", "Ben"))
    contested = on_screen(ana)
    assert on_screen(ben) != contested
    ben.visit(ana.url)
    expect(ben.locator(".sv-alert")).to_have_text("Ana has this case.")
    ben.keyboard.press("g")
    expect(status(ben)).to_contain_text("Saved")

    ana.keyboard.press("n")
    ana.keyboard.type("fug: same typo")
    ana.keyboard.press("Enter")
    ana.keyboard.press("f")
    expect(ana.locator(".sv-alert").first).to_contain_text("Not recorded: Ben")
    expect(ana.locator(".sv-decisions")).to_contain_text("Ben")
    assert standing(site)[contested] == "genuine"
    ana.keyboard.press("f")
    expect(status(ana)).to_contain_text("Saved")
    latest = DecisionStore(site.decisions_file).history(*contested)[0]
    assert (latest.verdict, latest.note) == ("fake", "fug: same typo")


def test_a_campaign_is_decided_blind_with_an_exception_and_handed_over(server, site, tab):
    sit_down(tab, f"{server.url}/case?site={site.name}", "Ana")
    campaign, url = on_screen(tab), tab.url
    members = tab.locator(".sv-partners a").all_inner_texts()
    tab.locator("input[name=member]").first.uncheck()
    tab.locator(".sv-partners a").nth(1).click()
    expect(tab.locator(".sv h1")).to_contain_text(members[1])
    tab.locator(".sv-facts a").click()
    expect(tab.locator("input[name=member]").first).not_to_be_checked()
    tab.settle()
    tab.keyboard.press("b")
    expect(tab.locator(".sv-waterfall")).to_have_count(0)
    tab.keyboard.press("3")
    # The second press comes before the next case does, so it must not decide that one.
    tab.evaluate("[...'ff'].forEach(key => document.dispatchEvent(new KeyboardEvent('keydown', {key})))")
    expect(status(tab)).to_contain_text("(Copied text). Its score was")
    assert set(standing(site)) == {campaign, *(("reviewer", member) for member in members[1:])}

    tab.visit(url)
    with tab.expect_download() as report:
        tab.get_by_role("button", name="Report").click()
    assert members[0] in report.value.path().read_text(encoding="utf-8")
    tab.get_by_role("button", name="Statement").click()
    with tab.expect_download() as download:
        tab.get_by_role("button", name="Download the statements").click()
    with zipfile.ZipFile(download.value.path()) as archive:
        texts = [archive.read(name).decode() for name in archive.namelist()]
    assert sorted([member for member in members if member in text] for text in texts) == sorted(
        [member] for member in members[1:]
    )


def test_everything_that_matches_is_decided_after_the_count_and_undone_as_one_step(server, site, tab):
    sit_down(tab, f"{server.url}/queue?site={site.name}&kinds=Accounts", "Ana")
    everything = tab.get_by_role("button", name="Decide all")
    count = int(everything.inner_text().split()[-1])
    table = tab.get_by_test_id("stDataFrame").bounding_box()
    tab.mouse.click(table["x"] + 16, table["y"] + 50)
    expect(tab.get_by_role("button", name="Decide 1 ticked")).to_be_visible()
    tab.get_by_text("Newest").click()  # other rows, so the tick must go
    expect(everything).to_be_visible()
    tab.settle()
    everything.click()
    dialog = tab.get_by_role("dialog")
    expect(dialog).to_contain_text(f"This decides {count} accounts")
    dialog.get_by_text("Unsure").click()
    dialog.get_by_role("button", name=f"Decide {count} cases").click()
    expect(tab.get_by_text("No case in the queue matches")).to_be_visible()
    assert list(standing(site).values()) == ["unsure"] * count
    tab.visit(f"{server.url}/case?site={site.name}")
    tab.keyboard.press("z")
    expect(status(tab)).to_have_text(f"Undone: unsure on {count} cases.")
    assert standing(site) == {}
