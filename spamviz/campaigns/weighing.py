"""From hints and evidence to a score that splits into named parts."""

import numpy as np
import pyarrow as pa

from spamviz.campaigns.hints import COMPANY, HINTS, TIMING
from spamviz.campaigns.search import Search
from spamviz.engine.columns import looked_up, positions, with_columns
from spamviz.engine.stages import Engine, Rows

START = "Starting point"
EVIDENCE = {"ring": "Ring", "burst": "Burst", "copies": "Copied text"}
LABELLED_COMPANY, LEARNED, DECISION = (
    "Labelled accounts nearby",
    "Learned from labels",
    "Moderator's decision",
)
MODEL = "Model"
PARTS = (START, *EVIDENCE.values(), *HINTS, LABELLED_COMPANY, LEARNED, MODEL, DECISION)
_START = -3.5


def weigh(engine: Engine, search: Search) -> Rows:
    """The accounts with a column for each part. A hint counts by how far it is from the site's average."""
    sums = engine.gather(engine.run(_sums, search.accounts))
    count = max(sums["accounts"].to_numpy().sum(), 1)
    # Most accounts keep no company and are in no run, and that is nothing in their favour.
    means = {
        name: sums[name].to_numpy().sum() / count * (name not in (COMPANY, TIMING))
        for name in sums.column_names[1:]
    }
    checks = [kind for kind in EVIDENCE if kind not in search.unchecked]
    return engine.run(
        _parts, search.accounts, means=means, members=search.dossier.members.select(["reviewer", *checks])
    )


def _sums(accounts: pa.Table) -> pa.Table:
    hints = {name: [accounts[name].to_numpy().sum()] for name in HINTS if name in accounts.column_names}
    return pa.table({"accounts": [accounts.num_rows], **hints})


def _parts(accounts: pa.Table, means: dict[str, float], members: pa.Table) -> pa.Table:
    place = positions(accounts["reviewer"].to_numpy(), members["reviewer"].to_numpy())
    return with_columns(
        accounts,
        **{START: np.full(accounts.num_rows, _START)},
        **{
            EVIDENCE[kind]: looked_up(members[kind].to_numpy(), place, 0.0)
            for kind in members.column_names[1:]
        },
        **{name: accounts[name].to_numpy() - mean for name, mean in means.items()},
    )


def log_odds(accounts: pa.Table, parts: tuple[str, ...] = PARTS) -> np.ndarray:
    """The sum of the parts, rounded so that the order in which partitions added things up doesn't show."""
    present = (accounts[name].to_numpy() for name in parts if name in accounts.column_names)
    return np.round(sum(present, np.zeros(accounts.num_rows)), 9)
