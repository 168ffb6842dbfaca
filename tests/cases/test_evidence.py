import json
from html.parser import HTMLParser

import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spamviz.cases.case import Case, Review
from spamviz.cases.drawing import waterfall
from spamviz.cases.report import Showing, block, case_report
from spamviz.cases.shared_text import RUN, pieces, with_shared_text
from spamviz.cases.surroundings import open_case
from spamviz.results.result import Result
from tests.cases.worked import PRAISE, SENTENCE, worked_result

RESULT = worked_result()
NAMES = [("campaign", "ring"), ("reviewer", "<b>cy</b>"), ("review", "nobody/lamp"), ("product", "kettle")]


def case(kind, id):
    return open_case(RESULT, kind, id).case


def marked(review):
    return [piece for piece, shared in pieces(review) if shared]


def review(author, text):
    return Review(f"{author}{text}", author, "p", "P", 5, None, True, text)


def test_an_account_shows_its_reasons_partners_and_their_reviews_beside_its_own():
    ann = case("reviewer", "ann")
    assert [(finding.sentence, finding.seen, finding.expected) for finding in ann.findings] == [
        (SENTENCE, 2, 0.01),
        ("All were 5 stars.", None, None),
    ]
    assert [(partner.id, partner.common, partner.ratings) for partner in ann.partners] == [
        ("bob", 2, {"kettle": 5, "toaster": 5}),
        ("<b>cy</b>", None, {"kettle": 5}),
    ]
    toaster, kettle, lamp = ann.reviews
    assert (toaster.beside.id, kettle.beside.id, lamp.beside) == ("bob/toaster", "bob/kettle", None)
    assert (marked(kettle), marked(kettle.beside)) == ([PRAISE], [PRAISE.upper()])
    assert ann.stars == [0, 0, 1, 0, 2]


def test_the_timeline_counts_each_review_once_in_its_role():
    lanes = case("reviewer", "ann").timeline.lanes
    totals = {name: [sum(column) for column in zip(*rows, strict=True)][1:] for name, rows in lanes.items()}
    assert totals == {"kettle": [1, 2, 1], "toaster": [2, 1, 1], "lamp": [1, 2, 1]}


def test_a_campaign_shows_its_own_reviews_and_not_its_members_cover():
    ring = open_case(RESULT, "campaign", "ring")
    assert {review.product for review in ring.case.reviews} == {"kettle", "toaster"}
    assert [member.id for member in ring.members] == ["<b>cy</b>", "ann", "bob"]


@pytest.mark.parametrize("kind", ["campaign", "reviewer", "review", "product"])
def test_an_unknown_id_is_no_case(kind):
    assert open_case(RESULT, kind, "' OR 1=1 --") is None


def test_a_side_files_column_is_shown_whatever_its_name():
    products = RESULT.tables["products"].append_column("score", [["A+"] * 3])
    kettle = open_case(Result({**RESULT.tables, "products": products}, RESULT.run), "product", "kettle").case
    assert (kettle.score, kettle.extras) == (None, {"score": "A+"})


def test_a_stored_run_gives_the_same_cases(tmp_path):
    for name, table in RESULT.tables.items():
        pq.write_table(table, tmp_path / name)
    stored = Result({name: tmp_path / name for name in RESULT.tables}, RESULT.run)
    assert [open_case(stored, *name) for name in NAMES] == [open_case(RESULT, *name) for name in NAMES]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize("name", NAMES)
def test_a_snapshot_draws_the_same_as_the_case_did(name):
    kept = Case.from_snapshot(json.loads(case(*name).to_json(blind=True)))
    assert block("whole", kept, Showing()) == block("whole", case(*name), Showing())


@pytest.mark.parametrize("name", [NAMES[0], NAMES[1], NAMES[3]])
def test_a_report_is_self_contained_and_keeps_markup_as_text(name):
    page = Page(case_report(case(*name), "<i>shop</i>"))
    assert not page.tags & {"script", "img", "link", "iframe"}
    assert not page.attributes & {"src", "href"}
    for text in ("<script>alert(1)</script>", "<b>cy</b>", "<i>shop</i>", "false_discovery = 0.05"):
        assert text in page.text


def test_blind_mode_leaves_out_every_score():
    ann = case("reviewer", "ann")
    assert "0.90" in block("whole", ann, Showing())
    blind = Page(block("whole", ann, Showing(blind=True))).text
    assert SENTENCE in blind
    assert "0.90" not in blind
    assert "log-odds" not in blind


def test_pseudonyms_replace_every_account_name():
    for name in [("campaign", "ring"), ("reviewer", "ann"), ("product", "kettle"), ("review", "ann/kettle")]:
        text = Page(block("whole", case(*name), Showing(account=lambda _: "Otter", private=True))).text
        assert "Otter" in text
        assert not any(account in text for account in ("ann", "bob", "cy<"))


def test_each_bar_of_the_waterfall_starts_where_the_last_ended():
    fall = waterfall({"base": -2, "ring": 5, "burst": 0, "history": -1})
    assert [(bar.name, bar.left, bar.width) for bar in fall.bars] == [
        ("base", 0, 40),
        ("ring", 0, 100),
        ("history", 80, 20),
    ]
    assert (fall.even, fall.end, fall.score) == (40, 80, pytest.approx(0.8808, abs=1e-4))


@given(st.lists(st.lists(st.sampled_from("ab"), max_size=9), min_size=2, max_size=4))
def test_a_word_is_marked_if_it_is_in_a_run_that_another_account_wrote(texts):
    reviews = with_shared_text([review(str(author), " ".join(words)) for author, words in enumerate(texts)])
    for author, words in enumerate(texts):
        others = ["".join(other) for place, other in enumerate(texts) if place != author]
        expected = {
            first + offset
            for first in range(len(words) - RUN + 1)
            if any("".join(words[first : first + RUN]) in other for other in others)
            for offset in range(RUN)
        }
        spans = reviews[author].shared
        assert {place for place in range(len(words)) if any(a <= 2 * place < b for a, b in spans)} == expected
        assert "".join(piece for piece, _ in pieces(reviews[author])) == reviews[author].text


def test_a_turn_of_phrase_in_a_long_review_is_not_marked():
    texts = [
        "On top of that the soup was cold, and we waited an hour for a waiter to bring us the bill.",
        "On top of that the lid fits.",
    ]
    assert [marked(one) for one in with_shared_text([review(text, text) for text in texts])] == [
        [],
        ["On top of that the"],
    ]


def test_chinese_is_marked_and_an_accounts_own_repeats_are_not():
    one, other = with_shared_text(
        [review("a", "好！这个水壶烧水特别快推荐"), review("b", "这个水壶烧水特别快。")]
    )
    assert marked(one) == marked(other) == ["这个水壶烧水特别快"]
    assert marked(with_shared_text([review("a", PRAISE), review("a", PRAISE + "!")])[0]) == []
