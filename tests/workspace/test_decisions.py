import json
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spamviz.errors import InputError
from spamviz.results.result import Run
from spamviz.workspace import holds
from spamviz.workspace.decisions import KINDS, VERDICTS, Decision, DecisionStore, StaleViewError
from spamviz.workspace.holds import assign, claim, holds_of, snooze

A, B = ("reviewer", "a"), ("reviewer", "b")


def standing(store):
    return {(row["kind"], row["id"]): row["verdict"] for row in store.current().to_pylist()}


def test_a_decision_keeps_who_when_why_the_method_and_the_evidence(tmp_path):
    decision = Decision(*A, "fake", "Copied text", "see the typo", True, '{"score": 0.9}')
    before = datetime.now(UTC).replace(microsecond=0)
    DecisionStore(tmp_path / "d").record([decision], "Ana", run=Run("auto", {"window": 3}, [], "abc"))
    reopened = DecisionStore(tmp_path / "d")
    (entry,) = reopened.history(*A)
    assert (entry.moderator, entry.reason, entry.note) == ("Ana", "Copied text", "see the typo")
    assert (entry.method, json.loads(entry.settings)) == ("auto", {"window": 3})
    assert before <= datetime.fromisoformat(entry.time) <= datetime.now(UTC)
    assert reopened.snapshots([entry.entry]) == {entry.entry: {"score": 0.9}}


cases = st.tuples(st.sampled_from(KINDS[:2]), st.sampled_from(["a", "b", "a:b"]))
moves = st.dictionaries(cases, st.sampled_from(VERDICTS), min_size=1, max_size=3) | st.integers(0, 20)


@given(st.lists(st.tuples(moves, st.booleans()), max_size=15))
def test_what_stands_is_a_replay_of_the_steps_that_were_not_undone(script):
    store, live = DecisionStore(), {}
    for move, look in [*script, ({A: "fake"}, True)]:
        if isinstance(move, dict):
            live[store.record([Decision(*case, verdict) for case, verdict in move.items()], "Ana")] = move
        elif live:
            step = list(live)[move % len(live)]
            store.undo(step, "Ben")
            del live[step]
        if look:
            assert standing(store) == {
                case: verdict for made in live.values() for case, verdict in made.items()
            }


def test_an_undo_is_appended_and_the_decision_stays_in_the_history():
    store = DecisionStore()
    store.record([Decision(*A, "genuine")], "Ana")
    bulk = store.record([Decision(*A, "fake"), Decision(*B, "fake")], "Ana", action="bulk")
    store.undo(bulk, "Ben")
    assert standing(store) == {A: "genuine"}
    assert [(entry.verdict, entry.undone_by) for entry in store.history(*A)] == [
        ("fake", "Ben"),
        ("genuine", None),
    ]
    assert [(step.action, step.size) for step in store.steps()] == [("undo", 2), ("bulk", 2), ("decide", 1)]
    with pytest.raises(InputError, match="already been undone"):
        store.undo(bulk, "Ana")


def test_the_next_undo_is_ones_own_last_step_and_never_an_import():
    store = DecisionStore()
    first = store.record([Decision(*A, "fake")], "Ana")
    store.undo(store.record([Decision(*B, "fake")], "Ana"), "Ana")
    store.record([Decision(*B, "fake")], "Ben")
    store.record([Decision(*B, "fake")], "Ana", action="import")
    assert store.last_step_of("Ana").step == first


def test_a_decision_on_a_stale_view_is_refused_whole_and_shows_the_colleagues():
    store = DecisionStore()
    seen = store.version
    store.record([Decision(*A, "genuine")], "Ben")
    with pytest.raises(StaleViewError, match="Ben decided this reviewer as genuine"):
        store.record([Decision(*B, "fake"), Decision(*A, "fake")], "Ana", seen=seen)
    assert standing(store) == {A: "genuine"}
    store.record([Decision(*B, "fake")], "Ana", seen=seen)
    store.record([Decision(*A, "fake")], "Ana", seen=store.version)
    assert standing(store) == {A: "fake", B: "fake"}


def test_a_colleagues_undo_makes_a_view_stale_too():
    store = DecisionStore()
    seen = store.record([Decision(*A, "genuine")], "Ben")
    store.undo(seen, "Ben")
    with pytest.raises(StaleViewError, match="Ben undid"):
        store.record([Decision(*A, "genuine")], "Ana", seen=seen)


def test_a_decision_needs_a_name():
    with pytest.raises(InputError, match="name"):
        DecisionStore().record([Decision(*A, "fake")], " ")


def test_two_moderators_never_claim_the_same_case():
    store = DecisionStore()
    assert [claim(store, [A, B], name) for name in ("Ana", "Ben", "Cy")] == [A, B, None]
    assert claim(store, [], "Ana") is None
    assert claim(store, [A, B], "Cy") == A


def test_a_claim_lapses(monkeypatch):
    store = DecisionStore()
    monkeypatch.setattr(holds, "CLAIM", timedelta(seconds=-1))
    claim(store, [A], "Ana")
    assert holds_of(store).claims == {}
    assert claim(store, [A], "Ben") == A


def test_a_case_that_is_assigned_or_was_just_decided_is_not_handed_to_another():
    store = DecisionStore()
    assign(store, [A], "Ana")
    store.record([Decision(*B, "fake")], "Ana")
    assert claim(store, [A, B], "Ben", seen=0) is None
    assert claim(store, [A], "Ana") == A


def test_a_snooze_runs_out_and_leaves_the_assignee():
    store, now = DecisionStore(), datetime.now(UTC)
    assign(store, [A], "Ana")
    snooze(store, [A], now - timedelta(minutes=1))
    snooze(store, [B], now + timedelta(hours=1))
    assert (list(holds_of(store).snoozes), holds_of(store).assignees) == (
        ["reviewer:b"],
        {"reviewer:a": "Ana"},
    )
