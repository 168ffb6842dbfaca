"""A result in brief: how much was found, the worst of it, and when it happened."""

from dataclasses import dataclass

lazy import pandas as pd

from spamviz.results.result import Result

CHECKS = {
    "ring": "Accounts that review together",
    "burst": "Bursts of throwaway accounts",
    "copies": "Copied text",
}
STANDS = "campaign IN (SELECT campaign FROM reviews WHERE flagged AND campaign IS NOT NULL)"


@dataclass(frozen=True)
class Totals:
    campaigns: int
    accounts: int
    flagged_accounts: int
    products: int
    touched_products: int
    reviews: int
    flagged_reviews: int
    loners: int = 0  # flagged accounts outside any campaign
    cleared: int = 0  # campaigns that decisions or labels have left with no flagged review

    @property
    def standing(self) -> int:
        return self.campaigns - self.cleared


def totals(result: Result) -> Totals:
    row = result.query(
        f"""FROM (SELECT count(*) FROM campaigns),
                (SELECT count(*), count(*) FILTER (flagged) FROM reviewers),
                (SELECT count(*), count(*) FILTER (flagged_reviews > 0),
                        coalesce(sum(reviews), 0)::BIGINT, coalesce(sum(flagged_reviews), 0)::BIGINT
                 FROM products),
                (SELECT count(*) FROM reviewers WHERE flagged AND campaign IS NULL),
                (SELECT count(*) FROM campaigns WHERE NOT {STANDS})"""
    ).iloc[0]
    return Totals(*map(int, row))


def percent(share: float, decimals: int = 0) -> str:
    """Rounding must turn neither a few into none nor nearly all into all."""
    least = 0.01 / 10**decimals
    if 0 < share < least:
        return f"<{least:.{decimals}%}"
    return f">{1 - least:.{decimals}%}" if 1 - least < share < 1 else f"{share:.{decimals}%}"


def worst_campaigns(result: Result, limit: int) -> pd.DataFrame:
    """Of those that are still flagged, each with its strongest `finding`."""
    return result.query(
        f"""SELECT *, coalesce((SELECT arg_min(sentence, ("check" <> kind, p_value, sentence)) FROM evidence
                               WHERE subject = 'campaign' AND id = worst.campaign), reasons) AS finding
           FROM (SELECT * EXCLUDE (members, products) FROM campaigns WHERE {STANDS}
                 ORDER BY harm DESC NULLS LAST, score DESC, campaign LIMIT ?) worst
           ORDER BY harm DESC NULLS LAST, score DESC, campaign""",
        [limit],
    )


def worst_accounts(result: Result, limit: int) -> pd.DataFrame:
    """The table is in that order already."""
    return result.query("SELECT reviewer, score, flagged, reviews FROM reviewers LIMIT ?", [limit]).dropna()


def reviews_by_day(result: Result) -> pd.DataFrame:
    return result.query(
        """SELECT date::DATE::TIMESTAMP AS date, count(*) AS reviews, count(*) FILTER (flagged) AS flagged
           FROM reviews WHERE date IS NOT NULL GROUP BY 1 ORDER BY 1"""
    )
