"""What lies around a case: its products over time, its partners, and their reviews beside its own."""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import date, timedelta
from math import ceil
from statistics import fmean

from spamviz.cases.case import Case, Partner, Place, Product, Review, Timeline
from spamviz.cases.gathering import Row, among, cases_of, reviews_of, rows_of, unsigned_reviews
from spamviz.cases.shared_text import side_by_side, with_shared_text
from spamviz.engine.kernels import together
from spamviz.results.result import Result

MOST_PRODUCTS = 10
MOST_PLACES = 200
MOST_PARTNERS = 200
MOST_COMPARED = 200
SLICES = 90


@dataclass(frozen=True)
class OpenCase:
    """A case ready for the screen. A campaign brings its members, so that deciding it needs no query."""

    case: Case
    members: list[Case]  # accounts, and the reviews that have no account


def open_case(result: Result, kind: str, id: str) -> OpenCase | None:
    found = cases_of(result, kind, [id])
    if not found:
        return None
    case = found[0]
    products, places = _products(result, case)
    account = id if kind == "reviewer" else case.author
    links = _links(result, account) if account else {}
    ids = _partner_ids(result, case, account, links)
    members, reviews, partners, timeline = together(
        lambda: _members(result, case),
        lambda: _compared(result, case, ids[:MOST_PARTNERS]),
        lambda: _partners(result, ids[:MOST_PARTNERS], products, links),
        lambda: _timeline(result, case, products, account),
    )
    case = replace(case, parts=case.parts or _mean_parts(members), reviews=reviews, timeline=timeline)
    case = replace(case, products=products, places=places, partners=partners, partner_count=len(ids))
    return OpenCase(case, members)


def _members(result: Result, case: Case) -> list[Case]:
    if case.kind != "campaign":
        return []
    unsigned = unsigned_reviews(result, [case.id])
    return cases_of(result, "reviewer", case.members) + cases_of(result, "review", unsigned)


def _mean_parts(members: list[Case]) -> dict[str, float]:
    scored = [member.parts for member in members if member.parts]
    return {name: fmean(parts.get(name, 0) for parts in scored) for name in (scored[0] if scored else ())}


def _products(result: Result, case: Case) -> tuple[list[Product], list[Place]]:
    ids = case.reviewed[:MOST_PLACES]
    wanted, values = among("product", ids)
    found = {row["product"]: row for row in rows_of(result, f"SELECT * FROM products WHERE {wanted}", values)}
    rows: list[Row] = [found[id] | {"name": found[id]["product_name"] or id} for id in ids if id in found]
    columns = ("name", "reviews", "flagged_reviews", "rating", "adjusted_rating", "city")
    products = [Product(row["product"], **_picked(row, columns)) for row in rows[:MOST_PRODUCTS]]
    flagged = {review.product for review in case.reviews if review.flagged}
    places = [
        Place(
            row["name"],
            row["latitude"],
            row["longitude"],
            case.kind == "campaign" or row["product"] in flagged,
        )
        for row in rows
        if _is_place(row.get("latitude"), row.get("longitude"))
    ]
    return products, places


def _picked(row: Row, columns: tuple[str, ...]) -> Row:
    return {name: row[name] for name in columns if name in row}


def _is_place(latitude: float | None, longitude: float | None) -> bool:
    # Exports write an unknown place as 0, 0.
    if latitude is None or longitude is None or latitude == longitude == 0:
        return False
    return abs(latitude) <= 90 and abs(longitude) <= 180


def _links(result: Result, account: str) -> dict[str, Row]:
    rows = rows_of(
        result,
        "SELECT if(source = $id, target, source) AS partner, common, expected FROM links "
        "WHERE source = $id OR target = $id ORDER BY p_value, partner",
        {"id": account},
    )
    return {row.pop("partner"): row for row in rows}


def _partner_ids(result: Result, case: Case, account: str | None, links: dict[str, Row]) -> list[str]:
    """Linked accounts, most strongly linked first, then the rest of the campaign."""
    if case.kind == "campaign":
        return case.members
    if case.kind == "product":
        sql = "SELECT DISTINCT reviewer FROM reviews WHERE product = ? AND flagged AND reviewer IS NOT NULL"
        return sorted(result.query(sql, [case.id])["reviewer"])
    fellows = []
    if case.campaign:
        sql = "SELECT unnest(members) AS member FROM campaigns WHERE campaign = ?"
        fellows = list(result.query(sql, [case.campaign])["member"])
    return [partner for partner in dict.fromkeys([*links, *fellows]) if partner != account]


def _partners(
    result: Result, ids: list[str], products: list[Product], links: dict[str, Row]
) -> list[Partner]:
    if not ids:
        return []
    wanted, values = among("reviewer", ids)
    on_these, more = among("product", [product.id for product in products], "these")
    ratings: dict[str, dict[str, float | None]] = defaultdict(dict)
    sql = f"SELECT reviewer, product, avg(rating) AS stars FROM reviews WHERE {wanted} AND {on_these}"
    for row in rows_of(result, f"{sql} GROUP BY ALL", values | more):
        ratings[row["reviewer"]][row["product"]] = row["stars"]
    sql = f"SELECT reviewer AS id, score, flagged, reviews FROM reviewers WHERE {wanted}"
    rows = {row["id"]: row for row in rows_of(result, sql, values)}
    partners = [Partner(**rows[id], ratings=ratings[id], **links.get(id, {})) for id in ids if id in rows]
    return partners if links else sorted(partners, key=lambda partner: -len(partner.ratings))


def _compared(result: Result, case: Case, partners: list[str]) -> list[Review]:
    if case.kind in ("campaign", "product"):
        return sorted(with_shared_text(case.reviews), key=_copies_together)
    # With no partner, a review is still worth reading beside the other flagged ones of its product.
    theirs, values = among("reviewer", partners) if partners else ("flagged", {})
    same_product, more = among("product", list({review.product for review in case.reviews}), "own")
    wanted = f"{theirs} AND ({same_product}{' OR campaign IS NOT NULL' if partners else ''})"
    others = reviews_of(result, wanted, values | more, first=same_product, most=MOST_COMPARED)
    return side_by_side(case.reviews, [review for _, review in others])


def _copies_together(review: Review) -> tuple[bool, bool, str, str]:
    passage = review.text[slice(*review.shared[0])].casefold() if review.shared else review.product
    return not review.flagged, not review.shared, passage, review.date or ""


def _timeline(result: Result, case: Case, products: list[Product], account: str | None) -> Timeline | None:
    """A lane for each product around the case's own dates or, for a product, one for each star."""
    on_these, values = among("product", [product.id for product in products])
    lane = "coalesce(round(rating)::INTEGER::VARCHAR, '')" if case.kind == "product" else "product"
    own, suspect = "false", "flagged"
    if case.kind == "campaign":
        suspect, values = "campaign = $id", values | {"id": case.id}
    elif case.kind != "product":
        own, values = (
            f"{'reviewer' if case.kind == 'reviewer' else 'review_id'} = $id",
            values | {"id": case.id},
        )
    days = rows_of(
        result,
        f"SELECT {lane} AS lane, date::DATE AS day, count(*) AS everyone, count(*) FILTER ({own}) AS own, "
        f"count(*) FILTER (({suspect}) AND ({own}) IS NOT true) AS suspects "
        f"FROM reviews WHERE {on_these} AND date IS NOT NULL GROUP BY ALL",
        values,
    )
    focus = [
        day["day"] for day in days if case.kind == "product" or day["suspects" if own == "false" else "own"]
    ]
    if not focus:
        return None
    start, length = _window(min(focus), max(focus), padded=case.kind != "product")
    width = ceil(length / SLICES)
    slices = ceil(length / width)
    counts: dict[str, dict[int, list[int]]] = defaultdict(lambda: defaultdict(lambda: [0, 0, 0]))
    for day in days:
        if 0 <= (place := (day["day"] - start).days // width) < slices:
            others = day["everyone"] - day["suspects"] - day["own"]
            for role, count in enumerate((others, day["suspects"], day["own"])):
                counts[day["lane"]][place][role] += count
    lanes = {
        lane: [(place, others, suspects, own) for place, (others, suspects, own) in sorted(filled.items())]
        for lane, filled in counts.items()
    }
    return Timeline(start.isoformat(), width * slices, slices, lanes)


def _window(first: date, last: date, padded: bool) -> tuple[date, int]:
    """The first day and the number of days. The margins show a product's usual pace."""
    length = (last - first).days + 1
    margin = max(length // 5 if padded else 0, (SLICES - length) // 2)
    return first - timedelta(days=margin), length + 2 * margin
