from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import pytest
from scipy.stats import binomtest

from spamviz.cases.deciding import Verdict, decisions_on, decisions_on_all
from spamviz.cases.outcomes import Precision, precision_of_flags, removed_by_star
from spamviz.cases.queue import NOBODY, Filter, elsewhere, next_cases, queue_of
from spamviz.cases.statement import statement_for
from spamviz.cases.surroundings import open_case
from spamviz.errors import InputError
from spamviz.workspace.decisions import KINDS, Decision, DecisionStore
from spamviz.workspace.holds import assign, claim, snooze
from tests.cases.worked import REVIEWS, SENTENCE, worked_result

RESULT = worked_result()
QUEUE = queue_of(RESULT, DecisionStore())
PEOPLE = ("campaign", "reviewer")


@pytest.fixture
def store():
    return DecisionStore()


def rows(store, **wanted):
    return QUEUE.in_state(QUEUE.matching(Filter(**wanted)), store, Filter(**wanted))


def ids(store, **wanted):
    return rows(store, **wanted)["id"].to_pylist()


def decide(store, kind, id, verdict, excepted=(), **more):
    opened = open_case(RESULT, kind, id)
    return store.record(decisions_on(opened.case, Verdict(verdict, **more), opened.members, excepted), "Ana")


def test_cases_are_ordered_by_the_stars_that_they_likely_moved(store):
    # The ring lifted the kettle from 1 to 4 and the toaster from 3 to 4. The attack took 0.75 off the lamp.
    stars = {"ring": 4, "ann": 1.5, "bob": 1.5, "<b>cy</b>": 1, "attack": 0.75, "fay": 0.375, "gus": 0.375}
    queue = rows(store, kinds=PEOPLE)
    assert queue["id"].to_pylist() == list(stars)
    assert queue["harm"].to_pylist() == pytest.approx([0.9 * moved for moved in stars.values()])


@pytest.mark.parametrize(
    ("wanted", "expected"),
    [
        ({"kinds": ("product",)}, ["kettle", "toaster", "lamp"]),
        ({"kinds": PEOPLE, "product": "LAM"}, ["ann", "attack", "fay", "gus"]),
        ({"kinds": PEOPLE, "since": date(2024, 3, 13)}, ["attack", "fay", "gus"]),
        ({"kinds": PEOPLE, "until": date(2024, 3, 10)}, ["ring", "ann"]),
        ({"kinds": KINDS, "search": "GUS"}, ["gus", "gus/lamp"]),
        ({"search": "%"}, []),
        ({"order": "teaches"}, ["eve"]),
        (
            {"kinds": ("reviewer",), "unflagged": True, "product": "kettle"},
            ["ann", "bob", "<b>cy</b>", "dee"],
        ),
    ],
)
def test_filters_keep_the_cases_that_match(store, wanted, expected):
    assert ids(store, **wanted) == expected


def test_where_the_checks_flag_nothing_the_highest_scores_are_the_queue(store):
    quiet = replace(RESULT, tables={**RESULT.tables, "campaigns": RESULT.tables["campaigns"].slice(0, 0)})
    queue = queue_of(quiet, store)
    assert "dee" in queue.in_state(queue.matching(Filter()), store, Filter())["id"].to_pylist()
    assert "dee" not in ids(store)


def test_a_search_reaches_past_the_queue():
    assert elsewhere(RESULT, "TOAST") == [("product", "toaster", "Toaster")]


def test_a_campaign_with_exceptions_settles_the_rest_and_undoes_as_one_step(store):
    before = ids(store)
    step = decide(store, "campaign", "ring", "fake", excepted={("reviewer", "bob")})
    assert ids(store, search="ring") == ["bob", "bob/kettle", "bob/toaster"]
    assert ids(store, states=("fake",), kinds=PEOPLE) == ["ring", "ann", "<b>cy</b>"]
    store.undo(step, "Ana")
    assert ids(store) == before


def test_a_bulk_decision_covers_members_but_spares_their_own_verdicts(store):
    decide(store, "reviewer", "bob", "genuine")
    names = [("campaign", "ring"), ("reviewer", "ann"), ("review", "fay/lamp")]
    decisions = decisions_on_all(RESULT, store, names, Verdict("fake"))
    assert sorted(decision.id for decision in decisions) == ["<b>cy</b>", "ann", "fay/lamp", "ring"]
    assert all(decision.snapshot for decision in decisions)


def test_a_reason_is_suggested_by_the_evidence_and_must_fit_the_verdict(store):
    decide(store, "reviewer", "ann", "fake")
    assert store.current()["reason"].to_pylist() == ["Coordinated accounts"]
    with pytest.raises(InputError, match="goes with the verdict fake"):
        Verdict("genuine", "Copied text")


def test_a_moderator_is_not_handed_a_member_of_a_colleagues_campaign(store):
    assert claim(store, next_cases(rows(store), "Ana"), "Ana") == ("campaign", "ring")
    assert claim(store, next_cases(rows(store), "Ben"), "Ben") == ("campaign", "attack")
    assert list(next_cases(rows(store), "Cy")) == []


def test_snoozing_and_assigning_a_campaign_takes_its_members_along(store):
    snooze(store, [("campaign", "ring")], datetime.now(UTC) + timedelta(hours=1))
    assign(store, [("campaign", "attack")], "Ben")
    assert ids(store, kinds=PEOPLE, assignee="Ben") == ["attack", "fay", "gus"]
    assert ids(store, assignee=NOBODY) == []
    assert ids(store, kinds=PEOPLE, states=("snoozed",)) == ["ring", "ann", "bob", "<b>cy</b>"]


def test_precision_counts_flagged_cases_by_the_verdict_that_stands(store):
    for account, verdict in [("ann", "fake"), ("bob", "fake"), ("fay", "unsure"), ("dee", "fake")]:
        decide(store, "reviewer", account, verdict)
    store.record([Decision("reviewer", "bob", "genuine")], "Ben", action="import")
    store.undo(decide(store, "reviewer", "gus", "fake"), "Ana")
    assert precision_of_flags(store) == {"reviewer": Precision(1, 2)}


@pytest.mark.parametrize(("upheld", "settled"), [(0, 3), (17, 20), (5, 5)])
def test_the_interval_is_wilsons(upheld, settled):
    expected = binomtest(upheld, settled).proportion_ci(method="wilson")
    assert Precision(upheld, settled).interval == pytest.approx(tuple(expected), abs=1e-4)


def test_the_share_removed_at_each_star_holds_after_the_reviews_have_left_the_export(store):
    decide(store, "reviewer", "ann", "fake")
    decide(store, "review", "ann/kettle", "fake")
    decide(store, "review", "fay/lamp", "fake")
    later = worked_result([review for review in REVIEWS if review[0] not in ("ann", "fay")])
    for result in (RESULT, later):
        removed = removed_by_star(result, store)
        assert removed["removed"].tolist() == [1, 0, 1, 0, 2]
        assert removed["share"].tolist() == pytest.approx([1 / 3, 0, 1, 0, 2 / 5])
    decide(store, "review", "ann/lamp", "genuine")
    assert removed_by_star(RESULT, store)["removed"].tolist() == [1, 0, 0, 0, 2]


def test_nothing_is_removed_until_something_is_decided_fake(store):
    decide(store, "reviewer", "ann", "genuine")
    assert removed_by_star(RESULT, store)["share"].tolist() == [0] * 5


def test_a_campaigns_verdict_reaches_its_anonymous_reviews(store):
    opened = open_case(worked_result([*REVIEWS, (None, "toaster", 5, 12, "", "ring")]), "campaign", "ring")
    assert decisions_on(opened.case, Verdict("fake"), opened.members)[-1][:3] == (
        "review",
        "nobody/toaster",
        "fake",
    )


def test_a_statement_gives_facts_ground_automation_and_appeal_and_names_nobody_else(store):
    ann = open_case(RESULT, "reviewer", "ann").case
    assert statement_for(store, ann, "Shop") is None
    decide(store, "reviewer", "ann", "fake", reason="Works with bob", note="bob admitted it")
    text = statement_for(store, ann, "Shop", "Write to the help desk.")
    for said in (
        SENTENCE,
        "Kettle, rated 5 out of 5, 2024-03-10",
        "Ground",
        "automated",
        "Write to the help desk.",
    ):
        assert said in text
    assert not any(name in text for name in ("bob", "cy<", "Ana", "Lamp"))


@pytest.mark.parametrize(("verdict", "outcome"), [("genuine", "have withdrawn it"), ("fake", "it stands")])
def test_the_answer_to_an_appeal_says_what_became_of_the_first_decision(store, verdict, outcome):
    ann = open_case(RESULT, "reviewer", "ann").case
    decide(store, "reviewer", "ann", "fake")
    assert "We looked again" not in statement_for(store, ann, "Shop")
    decide(store, "reviewer", "ann", "unsure")
    decide(store, "reviewer", "ann", verdict)
    assert f"(reference 1), and {outcome}." in statement_for(store, ann, "Shop")


def test_a_statement_says_so_when_nobody_looked_at_the_case_itself(store):
    ann = open_case(RESULT, "reviewer", "ann").case
    decide(store, "campaign", "ring", "fake")
    assert "as a whole" in statement_for(store, ann, "Shop")
    store.record(
        decisions_on_all(RESULT, store, [("reviewer", "ann")], Verdict("fake")), "Ana", action="bulk"
    )
    assert "did not examine each one" in statement_for(store, ann, "Shop")
