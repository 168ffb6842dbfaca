"""From weighed accounts to a Result's tables, for every false-discovery level at once.

Each row gets `flag_at`, the least level at which it is flagged, so that a level only filters.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import expit

from spamviz.campaigns.dossier import Dossier
from spamviz.campaigns.weighing import DECISION, EVIDENCE, PARTS, log_odds
from spamviz.dumps.keyed import KEYS, Keyed, Known
from spamviz.dumps.labels import FAKE, GENUINE, UNKNOWN
from spamviz.engine.columns import arrays, coded, fetched, looked_up, positions, with_columns
from spamviz.engine.stages import Engine, Rows

ALWAYS, NEVER = 0.0, np.inf
_SETTLED = 10.0  # log-odds
_BASES = pa.array(["evidence", "model", "decision"], pa.large_string())
_DECIDED = pa.array(
    ["A moderator decided that it is genuine.", "A moderator decided that it is fake."], pa.large_string()
)


@dataclass(frozen=True)
class Ranking:
    reviewers: Rows
    parts: Rows
    details: Rows
    reviews: Rows  # the narrow columns of `details`, which are cheap to sort
    products: Rows
    dossier: Dossier


def rank(
    engine: Engine, dump: Keyed, accounts: Rows, hints: Rows, dossier: Dossier, decisions: Known | None
) -> Ranking:
    """`accounts` has `reviewer`, parts, `reasons`, `teaches`, and `by_model` if a model sets the flags.

    `hints` has `row`, `reviewer` and `hint`: what each review adds to its account's log-odds.
    """
    inputs = dump.reviews, dump.reviewers, accounts, hints
    reviewers, parts, details = engine.run(
        _rank, *inputs, by="reviewer", dossier=dossier, decisions=decisions
    )
    products = engine.run(_products, engine.run(_rated, dump.reviews), dump.products, by="product")
    return Ranking(reviewers, parts, details, engine.run(_narrow, details), products, dossier)


def _rank(
    reviews: pa.Table,
    reviewers: pa.Table,
    accounts: pa.Table,
    hints: pa.Table,
    dossier: Dossier,
    decisions: Known | None,
) -> tuple[pa.Table, pa.Table, pa.Table]:
    """Stage, by reviewer."""
    author = positions(reviews["reviewer"].to_numpy(), accounts["reviewer"].to_numpy())
    member = positions(accounts["reviewer"].to_numpy(), dossier.members["reviewer"].to_numpy())
    review_odds, listed = review_log_odds(reviews, accounts, hints, dossier)
    account_doubt = looked_up(dossier.members["doubt"].to_numpy(), member, NEVER)
    review_doubt = looked_up(dossier.reviews["doubt"].to_numpy(), listed, NEVER)

    odds = log_odds(accounts)
    # With no campaign to tell its own reviews from its cover, all of an account's reviews are in question.
    in_question = (listed >= 0) | (looked_up(member, author, -1) < 0)
    account_at, review_at, basis = account_doubt, review_doubt, np.zeros(len(odds), np.int8)
    if "by_model" in accounts.column_names:
        account_at, basis = np.where(accounts["by_model"].to_numpy(), ALWAYS, NEVER), basis + 1
        review_at = np.where(in_question, looked_up(account_at, author, NEVER), NEVER)
    reasons = pc.coalesce(_taken(dossier.members["reasons"], member), accounts["reasons"], _text(""))

    if decisions is not None:
        own = fetched(reviews, "row", decisions.reviews, "label", UNKNOWN)
        verdict = _verdicts(
            fetched(accounts, "reviewer", decisions.accounts, "label", UNKNOWN), own, author, in_question
        )
        settled = np.where(verdict == FAKE, np.fmax(odds, _SETTLED), np.fmin(odds, -_SETTLED))
        accounts = with_columns(accounts, **{DECISION: np.where(verdict == UNKNOWN, 0.0, settled - odds)})
        odds, basis = np.where(verdict == UNKNOWN, odds, settled), np.where(verdict == UNKNOWN, basis, 2)
        account_at = np.select([verdict == FAKE, verdict == GENUINE], [ALWAYS, NEVER], account_at)
        reasons = pc.utf8_rtrim(
            pc.binary_join_element_wise(_taken(_DECIDED, verdict), reasons, _text(" "), null_handling="skip"),
            " ",
        )
        theirs = looked_up(verdict, author, UNKNOWN)
        own = np.where(own != UNKNOWN, own, np.where(in_question | (theirs == GENUINE), theirs, UNKNOWN))
        review_at = np.select([own == FAKE, own == GENUINE], [ALWAYS, NEVER], review_at)
        review_odds = np.select([own == FAKE, own == GENUINE], [_SETTLED, -_SETTLED], review_odds)

    details = {
        "review_id": reviews["review_id"],
        "reviewer": reviews["reviewer_id"],
        "product": reviews["product_id"],
        "score": _score(review_odds),
        "flag_at": review_at,
        "campaign": _taken(dossier.reviews["campaign"], listed),
        "doubt": review_doubt,
        "rating": reviews["rating"],
        "date": reviews["date"],
        "reviewer_key": reviews["reviewer"],
        "product_key": reviews["product"],
    }
    shown = reviews.drop_columns(
        [name for name in (*KEYS, "reviewer_id", "product_id") if name in reviews.column_names]
    )
    shown = with_columns(shown, echo=reviews["echo"])
    shown = shown.rename_columns(["device" if name == "device_id" else name for name in shown.column_names])

    place = positions(reviewers["reviewer"].to_numpy(), accounts["reviewer"].to_numpy())
    own_place = positions(reviews["reviewer"].to_numpy(), reviewers["reviewer"].to_numpy())
    people = {
        "reviewer": reviewers["reviewer_id"],
        "score": _score(looked_up(odds, place, np.nan)),
        "flag_at": looked_up(account_at, place, NEVER),
        "flag_basis": _taken(_BASES, looked_up(basis, place, -1)),
        "campaign": _taken(dossier.members["campaign"], looked_up(member, place, -1)),
        "doubt": looked_up(account_doubt, place, NEVER),
        "reviews": np.bincount(own_place[own_place >= 0], minlength=reviewers.num_rows),
        "reasons": pc.fill_null(_taken(reasons, place), ""),
        "teaches": looked_up(accounts["teaches"].to_numpy(), place, 0.0),
        "reviewer_key": reviewers["reviewer"],
    }
    parts = {name: _taken(accounts[name], place) for name in PARTS if name in accounts.column_names}
    return (
        _followed_by(people, reviewers.drop_columns(["reviewer", "reviewer_id"])),
        pa.table({"reviewer": reviewers["reviewer_id"], **parts}),
        _followed_by(details, shown),
    )


def review_log_odds(
    reviews: pa.Table, accounts: pa.Table, hints: pa.Table, dossier: Dossier
) -> tuple[np.ndarray, np.ndarray]:
    """Each review's log-odds, and its place in the dossier or -1. Cover gets none of the evidence."""
    author = positions(reviews["reviewer"].to_numpy(), accounts["reviewer"].to_numpy())
    source = _originals(reviews)
    listed = positions(reviews["row"].to_numpy()[source], dossier.reviews["row"].to_numpy())
    cover = looked_up(log_odds(accounts, tuple(EVIDENCE.values())), author, 0.0) * (listed < 0)
    own = fetched(reviews, "row", hints, "hint", 0.0)[source]
    return looked_up(log_odds(accounts), author, np.nan) - cover + own, listed


def _originals(reviews: pa.Table) -> np.ndarray:
    """For each review, the place of the one that it repeats under another variant, or else its own."""
    source = np.arange(reviews.num_rows)
    reviewer, listing, echo = arrays(reviews, "reviewer", "listing", "echo")
    if echo.any():
        pair = coded(reviewer)[0].astype(np.int64) << 32 | coded(listing)[0]
        originals, echoes = np.flatnonzero(~echo), np.flatnonzero(echo)
        found = positions(pair[echoes], pair[originals])
        source[echoes] = np.where(found >= 0, looked_up(originals, found, 0), echoes)
    return source


def _verdicts(
    on_accounts: np.ndarray, on_reviews: np.ndarray, author: np.ndarray, in_question: np.ndarray
) -> np.ndarray:
    """An account's own verdict, or else the one that all its reviews in question were given."""

    def count(chosen: np.ndarray) -> np.ndarray:
        return np.bincount(author[chosen & in_question & (author >= 0)], minlength=len(on_accounts))

    everything = np.maximum(count(in_question), 1)
    alike = [count(on_reviews == verdict) == everything for verdict in (FAKE, GENUINE)]
    return np.where(on_accounts != UNKNOWN, on_accounts, np.select(alike, [FAKE, GENUINE], UNKNOWN))


def _score(odds: np.ndarray) -> pa.Array:
    return pa.array(expit(odds), from_pandas=True)


def _text(text: str) -> pa.Scalar:
    return pa.scalar(text, pa.large_string())


def _taken(values: pa.Array | pa.ChunkedArray, places: np.ndarray) -> pa.Array | pa.ChunkedArray:
    return values.take(pa.array(places, mask=places < 0))


def _followed_by(columns: dict[str, object], others: pa.Table) -> pa.Table:
    """Our columns, then the dump's. One of the dump's that has a name of ours is told apart."""
    ours = {*columns, "flagged", "flagged_reviews", "flagged_share", "adjusted_rating"}
    own = {"review_id", "rating", "date", "product_name", "brand"} & set(columns)
    names = [name for name in others.column_names if name not in own]
    return pa.table(
        columns | {f"{name} (dump)" if name.lower() in ours else name: others[name] for name in names}
    )


def _narrow(details: pa.Table) -> pa.Table:
    return details.select(details.column_names[: details.column_names.index("date") + 1])


def _rated(reviews: pa.Table) -> pa.Table:
    return reviews.select(["product", "rating"])


def _products(reviews: pa.Table, products: pa.Table) -> pa.Table:
    """Stage, by product: each product's number of reviews, and the number and sum of its ratings."""
    place = positions(reviews["product"].to_numpy(), products["product"].to_numpy())
    rating = reviews["rating"].to_numpy()
    nothing = pa.nulls(products.num_rows, pa.large_string())
    columns = {
        "product": products["product_id"],
        **{
            name: products[name] if name in products.column_names else nothing
            for name in ("product_name", "brand")
        },
        "reviews": np.bincount(place, minlength=products.num_rows),
        "rating_count": np.bincount(place[~np.isnan(rating)], minlength=products.num_rows),
        "rating_sum": np.bincount(place, np.nan_to_num(rating), products.num_rows).astype(float),
        "product_key": products["product"],
    }
    others = products.drop_columns(["product", "product_id"])
    return _followed_by(
        columns, others.rename_columns([f"{n} (dump)" if n == "rating" else n for n in others.column_names])
    )
