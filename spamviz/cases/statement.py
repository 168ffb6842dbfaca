"""A statement of reasons for an account's holder: facts, ground, use of automation, and appeal."""

import io
import re
import zipfile
from collections.abc import Iterable

from spamviz.cases import deciding
from spamviz.cases.case import Case
from spamviz.cases.report import templates
from spamviz.workspace.decisions import DecisionStore, Entry

APPEAL = "Reply to this message and quote the reference above."
# Only these words go out. A note, or a reason that was typed or imported, may name somebody else.
GROUNDS = {
    deciding.COORDINATED: "Reviews must be independent, and not agreed with other accounts.",
    deciding.BURST: "Accounts must not be opened or used in order to move a rating.",
    deciding.COPIED: "A review must be its author's own words.",
    deciding.PAID: "A review must not be paid for, or written by someone with an undisclosed interest.",
    deciding.INAUTHENTIC: "A review must describe its author's own experience.",
}


def statement(
    case: Case, decision: Entry, replaced: Entry | None, site: str, appeal: str, through: bool = False
) -> str:
    """Plain text that names no other account, and not the moderator. `through` a campaign, or by itself."""
    flagged = [review for review in case.reviews if review.flagged]
    return (
        templates()
        .get_template("statement.txt")
        .render(
            case=case,
            decision=decision,
            replaced=replaced,
            site=site,
            through=through,
            account=case.id if case.kind == "reviewer" else case.author,
            ground=GROUNDS.get(decision.reason, GROUNDS[deciding.INAUTHENTIC]),
            reviews=flagged or case.reviews,
            appeal=appeal.strip() or APPEAL,
        )
    )


def statement_for(store: DecisionStore, case: Case, site: str, appeal: str = APPEAL) -> str | None:
    """On the decision that stands, from the evidence kept with it. None if there is no verdict to tell of."""
    made = (entry for entry in store.history(case.kind, case.id) if not entry.undone_at)
    decision = next(made, None)
    if case.kind not in ("reviewer", "review") or decision is None or decision.verdict == "unsure":
        return None
    replaced = next((entry for entry in made if entry.verdict != "unsure"), None)
    snapshot = store.snapshots([decision.entry]).get(decision.entry)
    if snapshot is None:
        return statement(case, decision, replaced, site, appeal)
    return statement(Case.from_snapshot(snapshot), decision, replaced, site, appeal, "through" in snapshot)


def statements_zip(store: DecisionStore, cases: Iterable[Case], site: str, appeal: str = APPEAL) -> bytes:
    """One text file for each of these accounts that has a verdict."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, case in enumerate(cases, 1):
            if text := statement_for(store, case, site, appeal):
                archive.writestr(f"{number}-{file_stem(case.id)}.txt", text)
    return buffer.getvalue()


def file_stem(id: str) -> str:
    return re.sub(r"[^\w-]+", "_", id)[:60]
