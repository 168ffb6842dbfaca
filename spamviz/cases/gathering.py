"""Read cases from a Result. Only queries are used, so a stored run need not fit in memory."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import pyarrow as pa

from spamviz.cases.case import Case, Finding, Review
from spamviz.results.result import COLUMNS, Result

Row = dict[str, Any]

MOST_REVIEWS = 60
MOST_CHARACTERS = 4_000

# For each kind of case: its table, and the column that names it there and in the tables of reviews.
HOMES = {
    "campaign": ("campaigns", "campaign"),
    "reviewer": ("reviewers", "reviewer"),
    "review": ("reviews", "review_id"),
    "product": ("products", "product"),
}
# Shown in a place of their own, or not at all: a label would give the verdict away.
NO_EXTRAS = {"text", "label", "listing", "latitude", "longitude", "generated", "description"}
SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z0-9])")


def rows_of(result: Result, sql: str, values: Sequence[Any] | Row = ()) -> list[Row]:
    """A query's rows as plain Python values, with None for what is missing."""
    return pa.Table.from_pandas(result.query(sql, values), preserve_index=False).to_pylist()


def among(column: str, ids: Sequence[str], name: str = "ids") -> tuple[str, Row]:
    """A condition and its value. One id is compared directly, which lets a scan skip the other rows."""
    if len(ids) == 1:
        return f"{column} = ${name}", {name: ids[0]}
    return f"{column} IN (SELECT unnest(from_json(${name}, '[\"VARCHAR\"]')))", {name: json.dumps(list(ids))}


def cases_of(result: Result, kind: str, ids: Sequence[str]) -> list[Case]:
    """What each of these cases shows by itself, without its partners. Unknown ids are left out."""
    if not ids:
        return []
    table, key = HOMES[kind]
    wanted, values = among(key, ids)
    rows = {row[key]: row for row in rows_of(result, f"SELECT * FROM {table} WHERE {wanted}", values)}
    if not rows:
        return []
    reviews = defaultdict(list)
    for row, review in reviews_of(result, wanted, values, key):
        reviews[row[key]].append(review)
    totals = _totals(result, key, wanted, values)
    # A review is judged by what is known of its author.
    subject = "reviewer" if kind == "review" else kind
    subjects = [row[subject] for row in rows.values() if row[subject] is not None]
    findings = _findings(result, subject, subjects)
    parts = _parts(result, subjects) if subject == "reviewer" else {}
    run = asdict(result.run)
    return [
        _case(
            kind,
            row,
            reviews[id],
            totals.get(id, {}),
            findings[row[subject]],
            parts.get(row[subject], {}),
            run,
        )
        for id, row in ((id, rows[id]) for id in ids if id in rows)
    ]


def reviews_of(
    result: Result,
    wanted: str,
    values: Row,
    key: str = "true",
    first: str = "flagged",
    most: int = MOST_REVIEWS,
) -> list[tuple[Row, Review]]:
    """Up to `most` reviews for each value of `key`, led by those for which `first` holds."""
    order = f"ORDER BY ({first}) DESC, date DESC, review_id"
    leading = f"row_number() OVER (PARTITION BY {key} {order}) <= {most}"
    rows = rows_of(result, f"FROM details WHERE {wanted} QUALIFY {leading} {order}", values)
    if not rows:
        return []
    these, values = among("product", list({row["product"] for row in rows}))
    named = result.query(
        f"SELECT product, coalesce(product_name, product) FROM products WHERE {these}", values
    )
    names = dict(named.itertuples(index=False))
    return [(row, _review(row, names[row["product"]])) for row in rows]


def unsigned_reviews(result: Result, campaigns: Sequence[str]) -> list[str]:
    """The anonymous reviews of these campaigns, which no verdict on an account would reach."""
    wanted, values = among("campaign", campaigns)
    sql = f"SELECT review_id FROM reviews WHERE reviewer IS NULL AND {wanted} ORDER BY 1"
    return list(result.query(sql, values)["review_id"])


def _review(row: Row, product_name: str) -> Review:
    text = row.get("text") or ""
    return Review(
        id=row["review_id"],
        reviewer=row["reviewer"],
        product=row["product"],
        product_name=product_name,
        rating=row["rating"],
        date=_moment(row["date"]),
        flagged=bool(row["flagged"]),
        text=text if len(text) <= MOST_CHARACTERS else text[:MOST_CHARACTERS] + " […]",
        extras=_extras(row, "details"),
    )


def _totals(result: Result, key: str, wanted: str, values: Row) -> dict[str, Row]:
    stars = ", ".join(f"count(*) FILTER (round(rating) = {star})" for star in range(1, 6))
    rows = rows_of(
        result,
        f"""SELECT id, sum(written)::BIGINT AS written, sum(suspect)::BIGINT AS suspect, min(first) AS first,
                max(last) AS last, list(product ORDER BY suspect DESC, last DESC, product) AS reviewed,
                [{", ".join(f"sum(stars[{star}])::BIGINT" for star in range(1, 6))}] AS stars
            FROM (SELECT {key} AS id, product, count(*) AS written, count(*) FILTER (flagged) AS suspect,
                    min(date) AS first, max(date) AS last, [{stars}] AS stars
                FROM reviews WHERE {wanted} GROUP BY 1, 2)
            GROUP BY id""",
        values,
    )
    return {row["id"]: row for row in rows}


def _findings(result: Result, subject: str, ids: Sequence[str]) -> dict[str, list[Finding]]:
    wanted, values = among("id", ids)
    findings = defaultdict(list)
    for row in rows_of(
        result,
        'SELECT id, sentence, "check", seen, expected, p_value FROM evidence '
        f"WHERE subject = $subject AND {wanted} ORDER BY p_value, sentence",
        values | {"subject": subject},
    ):
        findings[row.pop("id")].append(Finding(**row))
    return findings


def _parts(result: Result, ids: Sequence[str]) -> dict[str, dict[str, float]]:
    wanted, values = among("reviewer", ids)
    rows = rows_of(result, f"SELECT * FROM parts WHERE {wanted}", values)
    return {
        row["reviewer"]: {name: part for name, part in row.items() if name != "reviewer" and part is not None}
        for row in rows
    }


def _case(
    kind: str,
    row: Row,
    reviews: list[Review],
    totals: Row,
    findings: list[Finding],
    parts: dict[str, float],
    run: Row,
) -> Case:
    table, key = HOMES[kind]
    # A side file's column may have any name, such as score, so only the table's own are taken as ours.
    id, extras, row = row[key], _extras(row, table), {name: row.get(name) for name in COLUMNS[table].split()}
    suspect = totals.get("suspect", 0)
    flagged = kind == "campaign" or bool(suspect if kind == "product" else row["flagged"])
    # Evidence flags a review only as part of a campaign.
    by_verdict = kind == "review" and flagged and not (row["campaign"] or run["probability"])
    title = {"product": row.get("product_name"), "review": reviews and f"of {reviews[0].product_name}"}
    return Case(
        kind=kind,
        id=id,
        title=title.get(kind) or id,
        score=row.get("score"),
        flagged=flagged,
        basis="decision" if by_verdict else row.get("flag_basis"),
        campaign=None if kind == "campaign" else row.get("campaign"),
        author=row["reviewer"] if kind == "review" else None,
        facts={name: fact for name, fact in _facts(kind, row, totals).items() if fact},
        extras={"id": id} if kind == "review" else extras,
        findings=[*findings, *_other_reasons(row.get("reasons") or "", findings)],
        parts=parts,
        reviews=reviews,
        review_count=totals.get("written", 0),
        reviewed=totals.get("reviewed", []),
        stars=totals.get("stars", []),
        suspected=flagged or bool(suspect) or row.get("campaign") is not None,
        members=row.get("members") or [],
        run=run,
    )


def _other_reasons(reasons: str, findings: list[Finding]) -> list[Finding]:
    for finding in findings:
        reasons = reasons.replace(finding.sentence, "")
    return [
        Finding(sentence)
        for sentence in SENTENCE_END.split(reasons.strip(" .") and reasons.strip())
        if sentence
    ]


def _facts(kind: str, row: Row, totals: Row) -> dict[str, str | None]:
    first, last = (totals.get(end) and f"{totals[end]:%Y-%m-%d}" for end in ("first", "last"))
    dates = first if first == last else f"{first} to {last}"
    reviews = f"{totals.get('written', 0):,}"
    if kind == "campaign":
        return {
            "Pattern": row["kind"],
            "Aim": row["aim"],
            "Accounts": f"{len(row['members']):,}",
            "Products": f"{len(row['products']):,}",
            "Reviews": reviews,
            "Stars moved": f"{row['harm']:.2f}" if row["harm"] else None,
            "Dates": dates,
        }
    if kind == "review":
        return {"Written": dates}
    flagged = f"{totals['suspect']:,}" if totals.get("suspect") else None
    if kind == "reviewer":
        return {"Reviews": reviews, "Of them flagged": flagged, "Active": dates}
    ratings = {"Rating": row["rating"], "Without flagged": row["adjusted_rating"] if flagged else None}
    return {
        "Id": row["product"] if row["product_name"] else None,
        "Brand": row["brand"],
        "Reviews": reviews,
        "Of them flagged": flagged,
        **{name: f"{rating:.2f}" for name, rating in ratings.items() if rating is not None},
        "Dates": dates,
    }


def _extras(row: Row, table: str) -> dict[str, str]:
    hidden = {*NO_EXTRAS, *COLUMNS[table].split()}
    return {
        name: _cell(value) for name, value in row.items() if name not in hidden and value not in (None, "")
    }


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.10g}"
    text = _moment(value) if hasattr(value, "strftime") else str(value)
    return str(text)[:200]


def _moment(time: Any) -> str | None:
    return None if time is None else f"{time:%Y-%m-%d %H:%M}".removesuffix(" 00:00")
