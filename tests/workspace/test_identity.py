import pandas as pd
import pytest

import spamviz
from spamviz.cases.deciding import Verdict, decisions_on
from spamviz.cases.queue import Filter, queue_of
from spamviz.cases.surroundings import open_case
from spamviz.dumps.labels import FAKE, GENUINE, UNKNOWN
from spamviz.workspace.decisions import Decision, DecisionStore
from spamviz.workspace.identity import lasting_names, news, recognise
from spamviz.workspace.returning import returned
from spamviz.workspace.verdict_labels import decision_labels
from tests.cases.worked import REVIEWS, worked_result

# A month on, the ring has another name, has lost cy and gained hal, and ann has written for it again.
APRIL = [
    *(
        (*review[:5], "other" if review[5] == "ring" else review[5])
        for review in REVIEWS
        if review[0] != "<b>cy</b>"
    ),
    ("ann", "fan", 5, 28, "", "other"),
    ("hal", "fan", 5, 28, "", "other"),
    ("bob", "fan", 3, 28, "", None),
    ("ivy", "fan", 1, 29, "", "ring"),
    ("eve", "fan", 1, 29, "", "ring"),
]


@pytest.fixture
def store():
    return DecisionStore()


@pytest.fixture
def march(store):
    return recognise(worked_result(), store)


def april(store):
    return recognise(worked_result(APRIL, "april"), store)


def decide(store, result, kind, id, verdict, excepted=()):
    opened = open_case(result, kind, id)
    store.record(decisions_on(opened.case, Verdict(verdict), opened.members, excepted), "Ana", run=result.run)


def back(result, store):
    entries = returned(result, store)
    return {row["id"] for row in store.current().to_pylist() if row["entry"] in entries}


@pytest.mark.parametrize(
    ("found", "known", "names"),
    [
        ({"x": "bcde"}, {"A": "abcd"}, {"x": "A"}),
        ({"x": "abcdefghijkl"}, {"A": "abc"}, {"x": "A"}),
        ({"x": "dxyz"}, {"A": "abcd"}, {"x": "x"}),
        ({"x": "ab", "y": "cdef"}, {"A": "abcdef"}, {"x": "x", "y": "A"}),
        ({"x": "abcdef"}, {"A": "ab", "B": "cdef"}, {"x": "B"}),
        ({"A": "xyz"}, {"A": "abc", "A-2": "def"}, {"A": "A-3"}),
    ],
    ids=["drifts", "grows", "one in common", "splits", "merges", "name taken"],
)
def test_a_campaign_takes_the_name_of_the_one_that_it_continues(found, known, names):
    found, known = ({name: set(members) for name, members in them.items()} for them in (found, known))
    assert lasting_names(found, known) == names


def test_campaigns_keep_their_identity_in_every_table_though_members_change(store, march):
    result = april(store)
    members = dict(zip(result.campaigns["campaign"], map(list, result.campaigns["members"]), strict=True))
    assert members == {"ring": ["ann", "bob", "hal"], "attack": ["fay", "gus"], "ring-2": ["eve", "ivy"]}
    assert open_case(result, "reviewer", "hal").case.campaign == "ring"
    assert open_case(result, "campaign", "ring").case.review_count == 6
    assert april(store).campaigns.equals(result.campaigns)


def test_the_news_is_what_earlier_exports_did_not_show(store, march):
    assert news(march, store) is None
    found = news(april(store), store)
    assert (found.new_campaigns, found.grown_campaigns) == (["ring-2"], {"ring": 1})
    assert found.last_date == "2024-03-20T00:00:00Z"


def test_a_cleared_account_comes_back_only_with_new_evidence(store, march):
    for account in ("ann", "bob", "dee", "eve", "fay"):
        decide(store, march, "reviewer", account, "genuine")
    assert back(march, store) == set()
    # Bob's new review is not flagged, and eve was cleared before she joined a campaign.
    result = april(store)
    assert back(result, store) == {"ann", "eve"}
    decide(store, result, "reviewer", "ann", "genuine")
    assert back(result, store) == {"eve"}


def test_an_imported_clearance_covers_what_had_been_written_by_then(store, march):
    store.record([Decision("reviewer", id, "genuine") for id in ("ann", "bob")], "Ana", action="import")
    assert back(march, store) == set()
    assert back(april(store), store) == {"ann"}


def test_a_decided_campaign_comes_back_with_new_members(store, march):
    decide(store, march, "campaign", "ring", "fake")
    decide(store, march, "campaign", "attack", "fake")
    result = april(store)
    assert back(result, store) == {"ring"}
    decide(store, result, "campaign", "ring", "fake")
    assert back(result, store) == set()


def labels_by_id(store):
    rows = pd.DataFrame([review[:3] for review in REVIEWS + APRIL], columns=["reviewer", "product", "rating"])
    rows = rows.drop_duplicates().dropna()
    dump = spamviz.load(rows.assign(review_id=rows["reviewer"] + "/" + rows["product"]))
    labels = decision_labels(dump, store)
    if labels is None:
        return None
    ids = dump.reviewer_ids.to_pylist() + dump.reviews["review_id"].to_pylist()
    return {
        id: label
        for id, label in zip(ids, [*labels.reviewers, *labels.reviews], strict=True)
        if label != UNKNOWN
    }


def test_fake_and_genuine_verdicts_are_labels_and_exceptions_are_not(store, march):
    store.record([Decision("reviewer", "absent", "fake"), Decision("product", "dee", "fake")], "Ana")
    assert labels_by_id(store) is None
    decide(store, march, "campaign", "ring", "fake", excepted={("reviewer", "bob")})
    decide(store, march, "review", "dee/kettle", "genuine")
    decide(store, march, "reviewer", "fay", "unsure")
    assert labels_by_id(store) == {"ann": FAKE, "<b>cy</b>": FAKE, "dee/kettle": GENUINE}


def test_a_campaign_imported_alone_covers_its_members_then_and_not_later_ones(store):
    store.record([Decision("reviewer", "bob", "genuine")], "Ana")
    store.record([Decision("campaign", "ring", "fake")], "Ana", action="import")
    recognise(worked_result(), store)
    april(store)
    assert labels_by_id(store) == {"ann": FAKE, "<b>cy</b>": FAKE, "bob": GENUINE}


def test_a_campaign_imported_with_its_members_keeps_its_exceptions(store, march):
    store.record(
        [Decision("campaign", "ring", "fake"), Decision("reviewer", "ann", "fake")], "Ana", action="import"
    )
    assert labels_by_id(store) == {"ann": FAKE}


def test_the_queue_can_list_only_what_an_export_adds(store, march):
    def new_in(result):
        queue, wanted = queue_of(result, store), Filter(new_only=True)
        return set(queue.in_state(queue.matching(wanted), store, wanted)["id"].to_pylist())

    assert {"ring", "attack", "bob"} <= new_in(march)
    accounts = {"ann", "hal", "ivy", "eve"}
    assert new_in(april(store)) == {"ring", "ring-2", *accounts, *(f"{name}/fan" for name in accounts)}
