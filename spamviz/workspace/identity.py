"""Campaigns keep their names from one export to the next, though their members change."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count

from spamviz.workspace.decisions import DecisionStore, stamp
lazy from spamviz.results.result import Result

# Two campaigns are one if they share at least this much of the smaller one's members.
SAME_CAMPAIGN = 0.5


@dataclass(frozen=True)
class News:
    """What an export shows that the site's earlier ones did not."""

    since: str  # when the export before it was first scored
    last_date: str | None  # of that export's reviews
    new_campaigns: list[str]
    grown_campaigns: dict[str, int]  # accounts that joined
    newcomers: list[str]  # the accounts that are new to a campaign


def recognise(result: Result, store: DecisionStore) -> Result:
    """Note the export and its campaigns, and give the result with the names that the site knows them by."""
    table = result.table("campaigns")
    found = dict(zip(table["campaign"].to_pylist(), map(set, table["members"].to_pylist()), strict=True))
    with store.database.writing() as connection:
        export = _export_number(connection, result)
        known = defaultdict(set)
        for campaign, reviewer in connection.execute("SELECT campaign, reviewer FROM members"):
            known[campaign].add(reviewer)
        names = lasting_names(found, known)
        connection.executemany(
            "INSERT INTO members VALUES (?, ?, ?)",
            (
                (names[campaign], reviewer, export)
                for campaign, members in found.items()
                for reviewer in members - known[names[campaign]]
            ),
        )
    changed = {campaign: name for campaign, name in names.items() if campaign != name}
    return result.renamed(changed) if changed else result


def _export_number(connection: sqlite3.Connection, result: Result) -> int:
    fingerprint = result.run.fingerprint
    noted = connection.execute("SELECT export FROM exports WHERE fingerprint = ?", [fingerprint]).fetchone()
    if noted is None:
        last_date = result.query("SELECT strftime(max(date), '%Y-%m-%dT%H:%M:%SZ') FROM reviews").iloc[0, 0]
        (noted,) = connection.execute(
            "INSERT INTO exports VALUES (NULL, ?, ?, ?) RETURNING export",
            [fingerprint, stamp(), last_date if isinstance(last_date, str) else None],
        )
    return noted[0]


def lasting_names(found: Mapping[str, set[str]], known: Mapping[str, set[str]]) -> dict[str, str]:
    """A name for each campaign found: that of the known one which it continues, or else an unused one.

    The most alike are paired first, so after a split or a merger the name follows the larger part.
    """
    # Most are just as they were, and need no pairing.
    names = {
        campaign: campaign
        for campaign, members in found.items()
        if members and members == known.get(campaign)
    }
    free = known.keys() - names.keys()
    known_in = defaultdict(list)
    for name in free:
        for member in known[name]:
            known_in[member].append(name)
    pairs = []
    for campaign in found.keys() - names.keys():
        members = found[campaign]
        for name, shared in Counter(name for member in members for name in known_in[member]).items():
            if shared >= SAME_CAMPAIGN * min(len(members), len(known[name])):
                pairs.append((-shared / (len(members) + len(known[name]) - shared), campaign, name))
    for _, campaign, name in sorted(pairs):
        if campaign not in names and name in free:
            names[campaign] = name
            free.remove(name)
    used = {*known, *found}
    for campaign in found.keys() - names.keys():
        numbered = (f"{campaign}-{number}" for number in count(2))
        names[campaign] = next(n for n in numbered if n not in used) if campaign in known else campaign
    return names


def news(result: Result, store: DecisionStore) -> News | None:
    """What is new in a recognised result. None for a site's first export."""
    with store.database.reading() as connection:
        before = connection.execute(
            "SELECT export, time, last_date FROM exports "
            "WHERE export = (SELECT export - 1 FROM exports WHERE fingerprint = ?)",
            [result.run.fingerprint],
        ).fetchone()
        if before is None:
            return None
        rows = connection.execute(
            "SELECT campaign, sum(export <= ?1), sum(export = ?1 + 1) FROM members GROUP BY campaign",
            [before[0]],
        )
        sizes = {campaign: (earlier, joined) for campaign, earlier, joined in rows}
        rows = connection.execute("SELECT DISTINCT reviewer FROM members WHERE export = ?", [before[0] + 1])
        newcomers = sorted(reviewer for (reviewer,) in rows)
    shown = {name: sizes.get(name, (0, 0)) for name in result.table("campaigns")["campaign"].to_pylist()}
    return News(
        since=before[1],
        last_date=before[2],
        new_campaigns=[name for name, (earlier, _) in shown.items() if not earlier],
        grown_campaigns={name: joined for name, (earlier, joined) in shown.items() if earlier and joined},
        newcomers=newcomers,
    )
