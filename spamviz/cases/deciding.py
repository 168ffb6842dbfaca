"""From a verdict on screen to the decisions that are recorded, each with its evidence."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from spamviz.cases.case import Case
from spamviz.cases.gathering import among, cases_of, unsigned_reviews
from spamviz.errors import InputError
from spamviz.results.result import Result
from spamviz.workspace.decisions import Decision, DecisionStore, case_key
from spamviz.workspace.holds import CaseName
from spamviz.workspace.verdict_labels import in_force

COORDINATED, BURST, COPIED, PAID = (
    "Coordinated accounts",
    "Burst of new accounts",
    "Copied text",
    "Paid or biased",
)
INAUTHENTIC = "Not a real experience"
# Each reason, and the verdict that it goes with.
REASONS = {
    COORDINATED: "fake",
    BURST: "fake",
    COPIED: "fake",
    PAID: "fake",
    INAUTHENTIC: "fake",
    "Evidence too weak": "genuine",
    "Innocent explanation": "genuine",
    "Appeal upheld": "genuine",
    "Needs more evidence": "unsure",
}
BY_CHECK = {"ring": COORDINATED, "burst": BURST, "copies": COPIED}
BATCH = 5_000


@dataclass(frozen=True)
class Verdict:
    verdict: str
    reason: str = ""  # if empty, the one that the evidence suggests
    note: str = ""
    blind: bool = False

    def __post_init__(self) -> None:
        if REASONS.get(self.reason, self.verdict) != self.verdict:
            raise InputError(f"The reason “{self.reason}” goes with the verdict {REASONS[self.reason]}.")

    def on(self, case: Case, **circumstances: str) -> Decision:
        # A flag that an earlier decision set says nothing about the detector.
        flagged = None if case.basis == "decision" else case.flagged
        snapshot = case.to_json(blind=self.blind, **circumstances)
        return Decision(case.kind, case.id, self.verdict, self._reason(case), self.note, flagged, snapshot)

    def _reason(self, case: Case) -> str:
        if self.reason:
            return self.reason
        if self.verdict != "fake":
            return next(reason for reason, verdict in REASONS.items() if verdict == self.verdict)
        checks = (finding.check for finding in case.findings if finding.check in BY_CHECK)
        return BY_CHECK.get(next(checks, "") or "", INAUTHENTIC)


def decisions_on(
    case: Case, verdict: Verdict, members: Iterable[Case] = (), excepted: Collection[CaseName] = ()
) -> list[Decision]:
    """The case's own decision and, for a campaign, one for each member who is not excepted."""
    covered = (member for member in members if (member.kind, member.id) not in excepted)
    return [verdict.on(case), *(verdict.on(member, through=case.id) for member in covered)]


def decisions_on_all(
    result: Result, store: DecisionStore, names: Sequence[CaseName], verdict: Verdict
) -> list[Decision]:
    """A bulk decision. A campaign brings those of its members who have no decision of their own."""
    ids: dict[str, list[str]] = defaultdict(list)
    for kind, id in [*names, *members_covered(result, store, names)]:
        ids[kind].append(id)
    return [
        verdict.on(case)
        for kind, listed in ids.items()
        for start in range(0, len(listed), BATCH)
        for case in cases_of(result, kind, listed[start : start + BATCH])
    ]


def members_covered(result: Result, store: DecisionStore, names: Sequence[CaseName]) -> list[CaseName]:
    """The members of these campaigns who are not named themselves and have no decision of their own."""
    campaigns = [id for kind, id in names if kind == "campaign"]
    wanted, values = among("campaign", campaigns)
    sql = f"SELECT DISTINCT unnest(members) AS member FROM campaigns WHERE {wanted} ORDER BY 1"
    members = [("reviewer", id) for id in result.query(sql, values)["member"]]
    members += [("review", id) for id in unsigned_reviews(result, campaigns)]
    spared = {*verdicts_on(store, members), *names}
    return [member for member in members if member not in spared]


def verdicts_on(store: DecisionStore, names: Sequence[CaseName]) -> dict[CaseName, str]:
    """The verdict that stands on each of these cases that has one."""
    if not names:
        return {}
    standing = in_force(store)
    standing = standing.filter(pc.is_in(standing["key"], pa.array([case_key(*name) for name in names])))
    kinds, ids, verdicts = standing.select(["kind", "id", "verdict"]).to_pydict().values()
    return dict(zip(zip(kinds, ids, strict=True), verdicts, strict=True))
