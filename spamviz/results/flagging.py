"""A ranking at one false-discovery level: the tables of a Result."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from spamviz.engine.columns import arrays, positions, with_columns
from spamviz.engine.stages import Engine, Rows
from spamviz.results.ranking import Ranking
from spamviz.results.result import COLUMNS

_WORKING = ("flag_at", "doubt", "reviewer_key", "product_key", "rating_count", "rating_sum")


def at_level(engine: Engine, ranking: Ranking, level: float) -> dict[str, Rows]:
    """Each table keeps the ranking's order. `campaigns`, `evidence` and `links` are plain Arrow tables."""
    flagged = engine.run(_flagged, ranking.details, level=level)
    small = {name: getattr(ranking.dossier, name) for name in ("campaigns", "evidence", "links")}
    return {
        "reviewers": engine.run(_reviewers, ranking.reviewers, flagged, by="reviewer_key", level=level),
        "reviews": engine.run(_details, ranking.reviews, level=level),
        "products": engine.run(_products, ranking.products, flagged, by="product_key"),
        "details": engine.run(_details, ranking.details, level=level),
        "parts": ranking.parts,
        **{name: _arranged(table.filter(pc.field("doubt") <= level), name) for name, table in small.items()},
    }


def _arranged(table: pa.Table, name: str) -> pa.Table:
    leading = COLUMNS[name].split()
    return table.select(
        [*leading, *(name for name in table.column_names if name not in (*leading, *_WORKING))]
    )


def _flagged(details: pa.Table, level: float) -> pa.Table:
    return details.select(["reviewer_key", "product_key", "rating"]).filter(
        pc.less_equal(details["flag_at"], level)
    )


def _with_flags(table: pa.Table, level: float) -> pa.Table:
    flag_at, doubt = arrays(table, "flag_at", "doubt")
    campaign = _only(table["campaign"], doubt <= level)
    return with_columns(table, flagged=flag_at <= level, campaign=campaign)


def _only(values: pa.ChunkedArray, kept: np.ndarray) -> pa.ChunkedArray:
    """Null where not kept. By way of a struct's mask, so that every level shares the one copy of the text."""
    whole = values.chunk(0) if values.num_chunks == 1 else values.combine_chunks()
    return pa.chunked_array(pa.StructArray.from_arrays([whole], ["value"], mask=pa.array(~kept)).flatten())


def _details(details: pa.Table, level: float) -> pa.Table:
    return _arranged(_with_flags(details, level), "details")


def _reviewers(reviewers: pa.Table, flagged: pa.Table, level: float) -> pa.Table:
    place = positions(flagged["reviewer_key"].to_numpy(), reviewers["reviewer_key"].to_numpy())
    reviewers, doubt = _with_flags(reviewers, level), reviewers["doubt"].to_numpy()
    has_basis = (
        reviewers["flagged"].to_numpy()
        | pc.equal(reviewers["flag_basis"], "decision").fill_null(False).to_numpy()
    )
    reviewers = with_columns(
        reviewers,
        flagged_reviews=np.bincount(place[place >= 0], minlength=reviewers.num_rows),
        reasons=_hedged(reviewers["reasons"], ~has_basis & (level < doubt) & np.isfinite(doubt)),
        flag_basis=_only(reviewers["flag_basis"], has_basis),
    )
    return _arranged(reviewers, "reviewers")


def _hedged(reasons: pa.ChunkedArray, short: np.ndarray) -> pa.ChunkedArray:
    if not short.any():
        return reasons
    opening, space = (
        pa.scalar(text, reasons.type) for text in ("Not flagged: this evidence falls short.", " ")
    )
    hedged = pc.binary_join_element_wise(opening, reasons.filter(short), space)
    return pc.replace_with_mask(reasons, short, hedged.combine_chunks())


def _products(products: pa.Table, flagged: pa.Table) -> pa.Table:
    place = positions(flagged["product_key"].to_numpy(), products["product_key"].to_numpy())
    reviews, count, total = arrays(products, "reviews", "rating_count", "rating_sum")
    rating = flagged["rating"].to_numpy()
    flagged_reviews = np.bincount(place, minlength=len(reviews))
    clean_count = count - np.bincount(place[~np.isnan(rating)], minlength=len(reviews))
    clean_total = total - np.bincount(place, np.nan_to_num(rating), len(reviews))
    products = with_columns(
        products,
        flagged_reviews=flagged_reviews,
        flagged_share=flagged_reviews / np.maximum(reviews, 1),
        rating=pa.array(total / np.maximum(count, 1), mask=count == 0),
        adjusted_rating=pa.array(clean_total / np.maximum(clean_count, 1), mask=clean_count == 0),
    )
    return _arranged(products, "products")
