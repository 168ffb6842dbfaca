import re
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path

import pyarrow as pa
import pytest

from spamviz.cases import findings_report as module
from spamviz.cases.findings_report import findings_report
from spamviz.cases.report import Showing
from spamviz.cli import main
from spamviz.results.overview import worst_campaigns
from tests.cases.worked import REVIEWS, worked_result

SAMPLE = str(Path(__file__).parents[2] / "data" / "this-week")


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.addresses, self.pieces = set(), [], []
        self.feed(re.sub(r"<style>.*?</style>", "", html, flags=re.DOTALL))
        self.text = " ".join(" ".join(self.pieces).split())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("href", "src")]

    def handle_data(self, data):
        self.pieces.append(data)


def with_changed(result, **frames):
    return replace(
        result, tables={**result.tables, **{name: pa.table(frame) for name, frame in frames.items()}}
    )


def test_the_report_gives_the_figures_that_were_worked_out_on_paper():
    text = Page(findings_report(worked_result(), "Shop")).text
    assert "2 campaigns by 5 accounts touched 3 products" in text
    assert "In 12 reviews of 3 products, 1 Mar 2024 to 20 Mar 2024." in text
    assert "Flagged reviews 7 58.3% of 12" in text
    assert "Kettle kettle 3 of 4 4.00 1.00" in text
    assert "It does not prove who was behind an account" in text


def test_users_text_stays_text_and_nothing_is_fetched():
    page = Page(findings_report(worked_result(), "<img src=x> {{ 7 * 7 }}"))
    assert not page.tags & {"script", "img", "link", "iframe"}
    assert page.addresses == ["#campaign-1", "#campaign-2"]
    for typed in ("<script>alert(1)</script>", "<b>cy</b>", "<img src=x> {{ 7 * 7 }}"):
        assert typed in page.text


def test_a_check_that_could_not_run_is_not_reported_as_passed():
    result = worked_result()
    result = replace(result, run=replace(result.run, unchecked={"copies": "the dump has no text"}))
    text = Page(findings_report(result, "Shop")).text
    assert "What could not be checked Copied text: the dump has no text." in text
    assert "Checked: accounts that review together; bursts of throwaway accounts." in text


def test_a_cleared_campaign_is_marked_and_its_members_are_not_named():
    result = worked_result()
    reviews = result.reviews.assign(flagged=result.reviews["campaign"] == "ring")
    text = Page(findings_report(with_changed(result, reviews=reviews), "Shop")).text
    assert "attack Ring that promotes no longer flagged" in text
    assert "Campaigns 1 and 1 no longer flagged" in text
    assert "fay" not in text.split()


def test_a_cleared_campaign_is_not_among_those_to_look_at_first():
    result = worked_result()
    reviews = result.reviews.assign(flagged=result.reviews["campaign"] == "ring")
    assert worst_campaigns(result, 3)["campaign"].tolist() == ["attack", "ring"]
    assert worst_campaigns(with_changed(result, reviews=reviews), 3)["campaign"].tolist() == ["ring"]


def test_a_cleared_member_is_marked():
    result = worked_result()
    reviewers = result.reviewers.copy()
    reviewers.loc[reviewers["reviewer"] == "bob", ["flagged", "flag_basis"]] = False, "decision"
    assert "genuine bob" in Page(findings_report(with_changed(result, reviewers=reviewers), "Shop")).text


def test_a_list_that_is_cut_says_so(monkeypatch):
    monkeypatch.setattr(module, "CAMPAIGNS", 1)
    assert "Campaigns the first 1 of 2" in Page(findings_report(worked_result(), "Shop")).text


def test_pseudonyms_hold_for_members_and_for_accounts_outside_campaigns():
    result = worked_result()
    reviewers = result.reviewers.assign(flagged=True)
    showing = Showing(lambda name: f"Owl-{len(name)}", private=True)
    html = findings_report(with_changed(result, reviewers=reviewers), "Shop", showing)
    assert "Flagged accounts outside any campaign" in html
    assert not {name for name, *_ in REVIEWS} & set(Page(html).text.split())


@pytest.fixture
def one_review(tmp_path):
    path = tmp_path / "reviews.csv"
    path.write_text("reviewer,product,rating\nann,kettle,5\n")
    return path


def test_the_command_reports_alike_on_files_and_on_their_finished_run(tmp_path):
    def reported(source):
        assert main(["report", str(source), "--out", str(tmp_path / "new" / "report.html")]) == 0
        text = Page((tmp_path / "new" / "report.html").read_text(encoding="utf-8")).text
        return text[text.index(" campaigns by ") : text.index("Written")]

    assert main(["score", SAMPLE, "--out", str(tmp_path / "run")]) == 0
    assert reported(SAMPLE) == reported(tmp_path / "run")


def test_the_command_says_what_one_review_can_not_show(one_review, tmp_path):
    assert main(["report", str(one_review), "--out", str(tmp_path / "report.html")]) == 0
    text = Page((tmp_path / "report.html").read_text(encoding="utf-8")).text
    assert "In 1 review of 1 product." in text
    assert "What could not be checked" in text and "Copied text:" in text


def test_the_command_does_not_overwrite_the_dump(one_review, capsys):
    assert main(["report", str(one_review), "--out", str(one_review)]) == 2
    assert "ends in .html" in capsys.readouterr().err
    assert one_review.read_text().startswith("reviewer,")
