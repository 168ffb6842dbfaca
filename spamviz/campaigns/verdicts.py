"""Weighed accounts get a model's flags, reasons for the runners-up, and what a label would teach."""

import numpy as np
import pyarrow as pa
from scipy.special import expit

from spamviz.campaigns.hint_sentences import hint_reasons
from spamviz.campaigns.weighing import EVIDENCE, PARTS, log_odds
from spamviz.engine.columns import arrays, with_columns
from spamviz.engine.stages import Engine, Rows

_RUNNERS_UP = 1000


def conclude(engine: Engine, rows: Rows, accounts: Rows, threshold: float | None) -> Rows:
    """Accounts as `results.ranking.rank` takes them. With a `threshold`, the flag follows the score."""
    best = engine.gather(engine.run(_best, accounts))["odds"].to_numpy()
    floor = np.sort(best)[-_RUNNERS_UP - 1] if len(best) > _RUNNERS_UP else -np.inf
    return engine.run(_conclude, accounts, rows, by="reviewer", floor=float(floor), threshold=threshold)


def _unexplained(accounts: pa.Table) -> np.ndarray:
    return accounts["named"].to_numpy() & (log_odds(accounts, tuple(EVIDENCE.values())) == 0)


def _best(accounts: pa.Table) -> pa.Table:
    return pa.table({"odds": np.sort(log_odds(accounts)[_unexplained(accounts)])[-_RUNNERS_UP - 1 :]})


def _conclude(accounts: pa.Table, rows: pa.Table, floor: float, threshold: float | None) -> pa.Table:
    odds = log_odds(accounts)
    score = expit(odds)
    by_model = score >= threshold if threshold is not None else np.zeros(len(odds), bool)
    explained = np.flatnonzero(_unexplained(accounts) & (by_model | (odds > floor)))
    parts = accounts.select([name for name in accounts.column_names if name != "features"])
    said = hint_reasons(parts.take(explained), rows)
    opening = (
        "No campaign was found; hints alone rank it." if threshold is None else "Scored from the labels."
    )
    place = np.full(len(odds), -1)
    place[explained] = np.arange(len(explained))
    reasons = pa.array([f"{opening} {text}" for text in said], pa.large_string()).take(
        pa.array(place, mask=place < 0)
    )

    # A label teaches most where the score is unsure and many other accounts are near.
    size, ties = arrays(accounts, "size", "ties")
    teaches = 4 * score * (1 - score) * np.log2(1 + size) * (1 + np.log1p(ties))
    if "labelled" in accounts.column_names:
        teaches *= ~accounts["labelled"].to_numpy()
    kept = accounts.select([name for name in ("reviewer", *PARTS) if name in accounts.column_names])
    concluded = with_columns(kept, reasons=reasons, teaches=np.round(teaches, 6))
    return concluded if threshold is None else with_columns(concluded, by_model=by_model)
