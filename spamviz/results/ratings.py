"""Products' and brands' ratings with and without flagged reviews."""

from dataclasses import dataclass
from typing import Literal

lazy import pandas as pd

from spamviz.results.overview import CHECKS
from spamviz.results.result import Result

# A product that has only flagged reviews has no rating without them. It counts as moved from the middle.
MOVED = "abs(rating - coalesce(adjusted_rating, 3)) * (flagged_reviews > 0)::INT"
ORDERS = {
    "Rating moved": f"{MOVED} DESC NULLS LAST, flagged_reviews DESC",
    "Flagged reviews": "flagged_reviews DESC",
    "Flagged share": "flagged_share DESC, flagged_reviews DESC",
    "Reviews": "reviews DESC",
}
BRANDS = """(
    SELECT brand, count(*) AS products, count(*) FILTER (flagged_reviews > 0) AS touched,
           sum(reviews)::BIGINT AS reviews, sum(flagged_reviews)::BIGINT AS flagged_reviews,
           sum(flagged_reviews) / sum(reviews) AS flagged_share,
           weighted_avg(rating, reviews) AS rating,
           weighted_avg(adjusted_rating, reviews - flagged_reviews) AS adjusted_rating
    FROM products WHERE brand IS NOT NULL GROUP BY brand)"""


@dataclass(frozen=True)
class Check:
    title: str
    outcome: Literal["failed", "cleared", "passed", "not possible"]
    detail: str = ""


def ranked_products(
    result: Result, order: str, search: str = "", least_reviews: int = 1, limit: int | None = None
) -> pd.DataFrame:
    """`search` is part of an id, name or brand."""
    found = "contains(lower(concat_ws(' ', product, product_name, brand)), lower($search))"
    return result.query(
        f"""SELECT product, product_name, brand, reviews, flagged_reviews, flagged_share, rating,
                   adjusted_rating, rating - adjusted_rating AS moved
            FROM products WHERE reviews >= $least AND ($search = '' OR {found})
            ORDER BY {"product = $search DESC, " if search else ""}{ORDERS[order]}, reviews DESC, product
            LIMIT $limit""",
        {"search": search, "least": least_reviews, "limit": limit},
    )


def ranked_brands(
    result: Result, order: str, search: str = "", least_reviews: int = 1, limit: int | None = None
) -> pd.DataFrame:
    """A brand's ratings are the means over its reviews, so a large product weighs more."""
    return result.query(
        f"""SELECT *, rating - adjusted_rating AS moved FROM {BRANDS}
            WHERE reviews >= $least AND contains(lower(brand), lower($search))
            ORDER BY {ORDERS[order]}, reviews DESC, brand LIMIT $limit""",
        {"search": search, "least": least_reviews, "limit": limit},
    )


def product_row(result: Result, product: str) -> pd.Series | None:
    rows = result.query("SELECT * FROM products WHERE product = ?", [product])
    return rows.iloc[0] if len(rows) else None


def product_days(result: Result, product: str) -> pd.DataFrame:
    """Each day's reviews, and the rating that a shopper saw at its end, with and without flagged reviews."""
    return result.query(
        """SELECT date, reviews, flagged,
                  sum(stars) OVER so_far / nullif(sum(rated) OVER so_far, 0) AS rating,
                  sum(clean_stars) OVER so_far / nullif(sum(clean_rated) OVER so_far, 0) AS adjusted_rating
           FROM (SELECT date::DATE::TIMESTAMP AS date,
                        count(*) AS reviews, count(*) FILTER (flagged) AS flagged,
                        sum(rating) AS stars, count(rating) AS rated,
                        sum(rating) FILTER (NOT flagged) AS clean_stars,
                        count(rating) FILTER (NOT flagged) AS clean_rated
                 FROM reviews WHERE product = ? AND date IS NOT NULL GROUP BY 1)
           WINDOW so_far AS (ORDER BY date) ORDER BY date""",
        [product],
    )


def product_campaigns(result: Result, product: str) -> pd.DataFrame:
    """The campaigns with flagged reviews of this product, and when they wrote them."""
    return result.query(
        """SELECT campaign, kind, aim, here.* EXCLUDE (campaign)
           FROM (SELECT campaign, count(*) AS reviews, min(date) AS first_date, max(date) AS last_date
                 FROM reviews WHERE flagged AND product = ? GROUP BY campaign) here
           JOIN campaigns USING (campaign) ORDER BY here.reviews DESC, campaign""",
        [product],
    )


def product_checks(result: Result, product: str, kinds: tuple[str, ...]) -> list[Check]:
    """A check fails on a finding about the product, or if it is among the `kinds` of its campaigns.

    A finding is cleared once none of its campaign's reviews of the product is flagged any more.
    """
    findings = result.query(
        """SELECT "check", bool_or(stands), arg_min(sentence, (NOT stands, p_value, sentence))
           FROM (SELECT *, campaign IN (SELECT campaign FROM reviews
                                        WHERE flagged AND product = $id AND campaign IS NOT NULL) AS stands
                 FROM evidence WHERE subject = 'product' AND id = $id) GROUP BY 1""",
        {"id": product},
    )
    strongest = dict.fromkeys(kinds, (True, ""))
    for check, stands, sentence in findings.itertuples(index=False):
        if stands or check not in strongest:
            strongest[check] = stands, sentence
    checks = []
    for check, title in CHECKS.items():
        if check in strongest:
            stands, sentence = strongest[check]
            checks.append(Check(title, "failed" if stands else "cleared", sentence))
        elif check in result.run.unchecked:
            checks.append(Check(title, "not possible", result.run.unchecked[check]))
        else:
            checks.append(Check(title, "passed"))
    return checks
