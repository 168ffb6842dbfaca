"""The search for campaigns, as a sequence of stages. It sees no labels."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa

from spamviz import progress
from spamviz.campaigns.background import RING_PRODUCTS, Background, background_of, tally
from spamviz.campaigns.bursts import find_bursts
from spamviz.campaigns.copies import find_copies
from spamviz.campaigns.crowds import describe_crowds
from spamviz.campaigns.dossier import Dossier, compile_dossier
from spamviz.campaigns.findings import Findings
from spamviz.campaigns.hints import add_company, closeness_of, near_miss_hints, sum_up_accounts
from spamviz.campaigns.links import link, meet, stretches
from spamviz.campaigns.observations import describe_accounts, mark_shared_devices, observe
from spamviz.campaigns.rings import find_rings
from spamviz.campaigns.spreading import spread
from spamviz.dumps.keyed import Keyed
from spamviz.engine.stages import Engine, Rows

_NEEDS = {"ring": ("reviewer",), "burst": ("reviewer", "date", "rating"), "copies": ("text",)}


@dataclass(frozen=True)
class Search:
    rows: Rows  # the observations, described, each with its `hint`
    accounts: Rows  # a row for each reviewer key, with a column for each hint
    dossier: Dossier
    unchecked: dict[str, str]
    notes: list[str]


def search(engine: Engine, dump: Keyed) -> Search:
    progress.report("Reading texts and histories", 0.0)
    rows, sketches = engine.run(observe, dump.reviews, roles=dump.roles)
    if "device" in dump.roles:
        rows = engine.run(mark_shared_devices, rows, by="device")
    rows = engine.run(describe_accounts, rows, by="reviewer")
    background = background_of(engine.gather(engine.run(tally, rows)))
    rows = engine.run(describe_crowds, rows, by="product", background=background)
    unchecked = _unchecked(dump.roles, background)

    def copies() -> dict[str, Findings]:
        return {} if "copies" in unchecked else {"copies": find_copies(engine, rows, sketches, background)}

    (findings, ties, links), copied = engine.together(
        partial(_rings_and_bursts, engine, rows, background, unchecked), copies
    )
    progress.report("Weighing the evidence", 0.7)
    near_misses = near_miss_hints(findings["burst"].near_misses) if "burst" in findings else None
    dossier, (hinted, accounts) = engine.together(
        partial(compile_dossier, engine, dump, rows, findings | copied, links),
        partial(_hinted, engine, rows, ties, dump.roles, near_misses),
    )
    return Search(hinted, accounts, dossier, unchecked, _notes(dump.roles, unchecked))


def _rings_and_bursts(
    engine: Engine, rows: Rows, background: Background, unchecked: Collection[str]
) -> tuple[dict[str, Findings], Rows, pa.Table]:
    """The findings, each account's ties, and the links between accounts."""
    progress.report("Looking for campaigns", 0.25)
    meetings = engine.run(
        meet, engine.run(stretches, rows, by="product"), by="stretch", background=background
    )
    ties, links, implicated = engine.run(link, meetings, by="reviewer", background=background)
    del meetings
    links = engine.gather(links)
    findings = {}
    if "ring" not in unchecked:
        findings["ring"] = find_rings(engine, rows, links, engine.gather(implicated), background)
    if "burst" not in unchecked:
        progress.report("Looking for campaigns", 0.5)
        explained = findings["ring"].solid_reviews["row"].to_numpy() if findings else np.empty(0, np.int64)
        findings["burst"] = find_bursts(engine, rows, background, explained)
    return findings, ties, links


def _hinted(
    engine: Engine, rows: Rows, ties: Rows, roles: frozenset[str], near_misses: pa.Table | None
) -> tuple[Rows, Rows]:
    accounts, rows = engine.run(
        sum_up_accounts, rows, ties, by="reviewer", roles=roles, near_misses=near_misses
    )
    near = spread(engine, rows, engine.run(closeness_of, accounts))
    return rows, engine.run(add_company, accounts, near, spread(engine, rows, near), by="reviewer")


def _notes(roles: frozenset[str], unchecked: dict[str, str]) -> list[str]:
    weaker = {
        "date": "With no dates, rings are harder to tell from fans of a niche.",
        "rating": "With no ratings, only large rings can be told from friends.",
    }
    return [note for role, note in weaker.items() if role not in roles and "ring" not in unchecked]


def _unchecked(roles: frozenset[str], background: Background) -> dict[str, str]:
    """Why each check that can't run can't."""
    unchecked = {
        check: f"the dump has no {' or '.join(missing)} column"
        for check, needs in _NEEDS.items()
        if (missing := [role for role in needs if role not in roles])
    }
    if not background.active_accounts:
        unchecked.setdefault(
            "ring", f"no account reviewed {RING_PRODUCTS} products or more, counting variants as one"
        )
    if not background.tells_throwaways:
        unchecked.setdefault(
            "burst", "every account in the dump looks new, so throwaway accounts don't stand out"
        )
    return unchecked
