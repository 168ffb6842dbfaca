"""Everything that was found in a dump, as one page to send or print. It reads the Result alone."""

from dataclasses import replace
from math import ceil
from typing import Any

import pandas as pd
from markupsafe import Markup

from spamviz.cases.case import Case, Timeline
from spamviz.cases.gathering import Row, among, rows_of
from spamviz.cases.report import Showing, document, moment, templates
from spamviz.cases.surroundings import open_case
from spamviz.results import findings, overview, ratings
from spamviz.results.result import Result
from spamviz.workspace.decisions import stamp

# What a reader will get through. The page says where it has cut a list.
CAMPAIGNS, PRODUCTS, ACCOUNTS = 50, 20, 30
WITH_EVIDENCE, MEMBERS, REVIEWS = 8, 40, 6
SLICES = 120


def findings_report(result: Result, site: str, showing: Showing | None = None) -> str:
    run, totals, days = result.run, overview.totals(result), overview.reviews_by_day(result)
    showing = showing or Showing()
    campaigns = _campaigns(result)
    standing = [row.campaign for row in campaigns if row.flagged_reviews]
    cases = [_in_brief(result, campaign) for campaign in standing[:WITH_EVIDENCE]]
    products = ratings.ranked_products(result, "Rating moved", limit=PRODUCTS)
    accounts, account_count = _other_accounts(result)
    body = (
        templates()
        .get_template("findings.html")
        .render(
            {
                "site": site,
                "run": run,
                "totals": totals,
                "findings": findings,
                "percent": overview.percent,
                "checks": overview.CHECKS,
                "period": findings.period(days["date"].min(), days["date"].max()),
                "timeline": _timeline(days),
                "campaigns": campaigns,
                "products": list(products[products["flagged_reviews"] > 0].itertuples()),
                "accounts": accounts,
                "account_count": account_count,
                "cases": cases,
                "s": replace(showing, verdicts=_verdicts(result, cases)),
            }
        )
    )
    settings = ", ".join(f"{name} = {value}" for name, value in run.settings.items())
    about = [
        f"Written {moment(stamp())} by spamviz. Export: {run.fingerprint[:16]}.",
        f"Method: {run.method}{f' ({settings})' if settings else ''}.",
        "Accounts go by pseudonyms. Reviews are quoted as written, so a search for one may find its author."
        if showing.private
        else "This report names accounts. Share it only with those who need it.",
    ]
    return document(f"Findings: {site}", Markup(body), about, run.generated)


def _campaigns(result: Result) -> list[Any]:
    """Those that moved ratings most. One whose reviews a moderator has cleared comes last."""
    rows = result.query(
        """SELECT campaigns.* EXCLUDE (members, products), len(members) AS accounts, len(products) AS targets,
                  coalesce(flagged_reviews, 0) AS flagged_reviews
           FROM campaigns LEFT JOIN
                (SELECT campaign, count(*) AS flagged_reviews FROM reviews WHERE flagged GROUP BY 1)
                USING (campaign)
           ORDER BY coalesce(flagged_reviews, 0) = 0, harm DESC NULLS LAST, score DESC, campaign LIMIT ?""",
        [CAMPAIGNS],
    )
    return list(rows.itertuples())


def _in_brief(result: Result, campaign: str) -> Case:
    opened = open_case(result, "campaign", campaign)
    assert opened
    case = opened.case
    return replace(case, partners=case.partners[:MEMBERS], reviews=case.reviews[:REVIEWS])


def _other_accounts(result: Result) -> tuple[list[Row], int]:
    """The first of the flagged accounts that belong to no campaign, and how many there are."""
    rows = rows_of(
        result,
        """SELECT reviewer, score, reviews, flag_basis, reasons, count(*) OVER () AS total FROM reviewers
           WHERE flagged AND campaign IS NULL ORDER BY score DESC, reviewer LIMIT ?""",
        [ACCOUNTS],
    )
    return rows, rows[0]["total"] if rows else 0


def _verdicts(result: Result, cases: list[Case]) -> dict[str, str]:
    """A member whom a moderator has cleared must not be listed like the others."""
    wanted, values = among("reviewer", [member.id for case in cases for member in case.partners])
    sql = f"SELECT reviewer, flagged FROM reviewers WHERE flag_basis = 'decision' AND {wanted}"
    return {row["reviewer"]: "fake" if row["flagged"] else "genuine" for row in rows_of(result, sql, values)}


def _timeline(days: pd.DataFrame) -> Timeline | None:
    if days.empty:
        return None
    start = days["date"].min()
    since = (days["date"] - start).dt.days
    width = ceil((since.max() + 1) / SLICES)
    counts = days[["reviews", "flagged"]].groupby(since // width).sum()
    rows = [(place, reviews - flagged, flagged, 0) for place, reviews, flagged in counts.itertuples()]
    slices = max(rows[-1][0] + 1, SLICES // 4)
    return Timeline(start.date().isoformat(), width * slices, slices, {"all": rows})
