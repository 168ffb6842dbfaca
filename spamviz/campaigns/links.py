"""Accounts that meet on products far more often than chance allows.

Two reviews of a product meet if few others lie between them. A stranger with n reviews comes that
close with chance n * (reviews from the one's day to the other's) / (all reviews), so one measure
serves three days and five months, and a launch or a sale makes a meeting worth little.
"""

import math

import numpy as np
import pyarrow as pa
from scipy.special import pdtrc

from spamviz.campaigns.background import RING_PRODUCTS, Background
from spamviz.campaigns.chance import log_ways, poisson_surprise
from spamviz.campaigns.observations import by_product_and_day
from spamviz.dumps.dump import NO_DAY
from spamviz.engine.buckets import bucket
from spamviz.engine.columns import arrays, coded, frozen, run_starts, with_columns
from spamviz.engine.kernels import kernel

LONGEST_DAYS = 200
# Past this many reviews a meeting says little. On a busier day each review meets only a few others.
_CROWD, _MET_ON_BUSY_DAY = 150, 24
_SEEDS = 8
# A meeting's closeness is read off after the fact, as if several time scales had been tried.
_SCALES = 3.0


def stretches(rows: pa.Table) -> pa.Table:
    """Stage, by product: add `stretch`, a key for a busy day or for the days between two.

    No meeting reaches across a busy day, so a viral product's meetings can be found in several partitions.
    """
    rows = by_product_and_day(rows.select(["row", "reviewer", "product", "day", "stars", "size", "counts"]))
    product, day = arrays(rows, "product", "day")
    starts = run_starts(product, day)
    sizes, product, day = np.diff(starts), product[starts[:-1]].astype(np.int64), day[starts[:-1]]
    begins = sizes > _CROWD
    begins[1:] = begins[1:] | begins[:-1] | (product[1:] != product[:-1])
    first = np.maximum.accumulate(np.arange(len(begins)) * begins)
    return with_columns(rows, stretch=np.repeat(((product << 32) + day)[first], sizes))


def meet(rows: pa.Table, background: Background) -> pa.Table:
    """Stage, by stretch: a row for each review and each other account that it meets."""
    rows = by_product_and_day(rows)
    reviewer, product, day, size, counts, row = arrays(
        rows, "reviewer", "product", "day", "size", "counts", "row"
    )
    active = np.flatnonzero(counts & (size >= RING_PRODUCTS))
    days = run_starts(product, day)
    which = np.searchsorted(days, active, "right")
    stretch = np.searchsorted(run_starts(*arrays(rows, "stretch")), active, "right").astype(np.int32)
    outline = stretch, day[active], days[which - 1], days[which], size[active]
    nothing = np.empty(0, np.int32)
    total = _meetings(*outline, background.reviews, nothing, nothing, nothing)
    own, other, crowd = (np.empty(total, np.int32) for _ in range(3))
    _meetings(*outline, background.reviews, own, other, crowd)
    reviewer, size, stars, day = reviewer[active], size[active], rows["stars"].to_numpy()[active], day[active]
    luck = (
        _rating_luck(background)[stars[own], stars[other]]
        * np.where(day == NO_DAY, 1, _SCALES).astype(np.float32)[own]
    )
    return pa.table(
        {
            "reviewer": reviewer[own],
            "row": row[active][own],
            "size": size[own],
            "partner": reviewer[other],
            "partner_size": size[other],
            "share": crowd / np.float32(background.reviews),
            "luck": luck,
        }
    )


def _rating_luck(background: Background) -> np.ndarray:
    """For two ratings, how much likelier the second is from a stranger than from an accomplice."""
    accomplice = np.full((5, 5), 0.015)
    accomplice[[0, 4], [0, 4]], accomplice[[0, 4], [1, 3]] = 0.8, 0.155
    accomplice[[1, 3], [1, 3]], accomplice[[1, 3], [0, 4]] = 0.4, 0.555
    accomplice[2] = background.star_shares
    luck = np.clip(background.star_shares / accomplice, 0.1, 3)
    return np.pad(luck, (1, 0), constant_values=1).astype(np.float32)


@kernel
def _meetings(
    product: np.ndarray,
    day: np.ndarray,
    day_start: np.ndarray,
    day_end: np.ndarray,
    size: np.ndarray,
    reviews: int,
    own: np.ndarray,
    other: np.ndarray,
    crowds: np.ndarray,
) -> int:
    """Count the meetings, and write them down if there is room."""
    count = 0
    for review in range(len(day)):
        for direction in (-1, 1):
            met = review + direction
            while 0 <= met < len(day) and product[met] == product[review]:
                apart = abs(np.int64(day[met]) - day[review])
                crowd = day_end[max(met, review)] - day_start[min(met, review)]
                if apart > LONGEST_DAYS or (
                    crowd > _CROWD and (apart or abs(met - review) > _MET_ON_BUSY_DAY)
                ):
                    break
                if apart:
                    crowd = 2 * crowd - 2  # as close on the other side would have counted too
                if 2 * crowd * size[met] < reviews:
                    if len(own):
                        own[count], other[count], crowds[count] = review, met, crowd
                    count += 1
                met += direction
    return count


def link(meetings: pa.Table, background: Background) -> tuple[pa.Table, pa.Table, pa.Table]:
    """Stage, by reviewer: each account's strength of ties, its links, and the reviews behind the links."""
    reviewer, row, size, partner, partner_size, share, luck = arrays(
        meetings, "reviewer", "row", "size", "partner", "partner_size", "share", "luck"
    )
    starts, members = bucket(*coded(reviewer))
    ties, tied_to, surprise, common, expected, behind = _links(
        starts,
        members,
        *coded(row),
        *coded(partner),
        size,
        partner_size,
        share,
        frozen(-np.log(share * luck)),
        math.log(max(background.active_accounts, 2)),
    )
    tied, linked, implicated = np.flatnonzero(ties), np.flatnonzero(common), np.flatnonzero(behind)
    account = np.searchsorted(starts, linked, "right") - 1
    links = {
        "reviewer": reviewer[members[linked]],
        "partner": partner[members[linked]],
        "common": common[linked],
        "expected": expected[linked],
        "p_value": pdtrc(common[linked] - 1, expected[linked]),
        # The total is a sum over a chance number of partners, which has a longer tail than one of them.
        "surprise": np.maximum(np.sqrt(surprise[account]) - 1, 0) ** 2,
    }
    return (
        pa.table(
            {"reviewer": reviewer[members[starts[tied]]], "ties": ties[tied], "partners": tied_to[tied]}
        ),
        pa.table(links),
        pa.table({"row": row[members[implicated]]}),
    )


@kernel
def _pair_surprise(meetings: int, surprise: float, partner_size: int, among: int) -> float:
    """Minus the log of the chance that one given stranger meets so many of `among` reviews so closely."""
    orders = log_ways(partner_size, meetings) + math.lgamma(meetings + 1.0)
    return surprise - orders - log_ways(among, meetings)


@kernel
def _links(
    starts: np.ndarray,
    members: np.ndarray,
    review: np.ndarray,
    review_count: int,
    partner: np.ndarray,
    partner_count: int,
    size: np.ndarray,
    partner_size: np.ndarray,
    share: np.ndarray,
    worth: np.ndarray,
    strangers: float,
) -> tuple[np.ndarray, ...]:
    """For each account, look for a set of its reviews on which several partners all met it.

    The account pays once for the choice of that set, and not once a partner, so cover reviews
    hide little. Sets are tried from the closest partners. `strangers` is the log of the number of
    accounts that could have been a partner. Outputs on meetings are in the order of `members`.
    """
    ties, best = np.zeros(len(starts) - 1), np.zeros(len(starts) - 1)
    tied_to = np.zeros(len(starts) - 1, np.int32)
    common, expected = np.zeros(len(members), np.int32), np.zeros(len(members), np.float32)
    behind = np.zeros(len(members), np.bool_)
    met, surprise = np.zeros(partner_count, np.int32), np.zeros(partner_count)
    first, linked = np.zeros(partner_count, np.int64), np.zeros(partner_count, np.bool_)
    met_in_set, surprise_in_set = np.zeros(partner_count, np.int32), np.zeros(partner_count)
    in_set, company = np.zeros(review_count, np.bool_), np.zeros(review_count, np.int32)
    widest = np.zeros(review_count, np.float32)
    most = np.max(starts[1:] - starts[:-1]) if len(ties) else 0
    close, gain, repeats = np.empty(most, np.int64), np.empty(most), np.empty(most, np.int64)

    for account in range(len(ties)):
        places = range(starts[account], starts[account + 1])
        for place in places:
            met[partner[members[place]]] += 1
        repeated = closest = 0
        for place in places:
            meeting = members[place]
            other = partner[meeting]
            if met[other] >= 2:
                first[other] = place
                surprise[other] += worth[meeting]
                repeats[repeated] = place
                repeated += 1
        for place in repeats[:repeated]:
            meeting = members[place]
            other = partner[meeting]
            if first[other] == place:
                own = (
                    _pair_surprise(met[other], surprise[other], partner_size[meeting], met[other]) - strangers
                )
                tie = max(own - log_ways(size[meeting], met[other]), 0.0)
                ties[account] += tie
                tied_to[account] += tie > 0
                if met[other] >= RING_PRODUCTS and own > 0:
                    close[closest], gain[closest] = place, own
                    closest += 1

        reach = 0.0
        for _ in range(min(_SEEDS, closest) if closest >= 2 else 0):
            pick = np.argmax(gain[:closest])
            seed, gain[pick] = partner[members[close[pick]]], -1.0
            for place in repeats[:repeated]:
                if partner[members[place]] == seed:
                    in_set[review[members[place]]] = True
            for place in repeats[:repeated]:
                meeting = members[place]
                if in_set[review[meeting]]:
                    met_in_set[partner[meeting]] += 1
                    surprise_in_set[partner[meeting]] += worth[meeting]
            total, partners = -log_ways(size[members[close[0]]], met[seed]), 0
            for settled in (False, True):
                for place in close[:closest]:
                    meeting = members[place]
                    other = partner[meeting]
                    if met_in_set[other] < RING_PRODUCTS:
                        continue
                    own = _pair_surprise(
                        met_in_set[other], surprise_in_set[other], partner_size[meeting], met[seed]
                    )
                    if own > strangers and not settled:
                        total, partners = total + own - strangers, partners + 1
                    elif own > strangers and total > 0 and partners >= 2 and not linked[other]:
                        linked[other], common[place] = True, met[other]
                        expected[place] = (
                            partner_size[meeting] * met[other] * math.exp(-surprise[other] / met[other])
                        )
                        reach += partner_size[meeting]
            if partners >= 2:
                best[account] = max(best[account], total)
            for place in repeats[:repeated]:
                meeting = members[place]
                in_set[review[meeting]] = False
                met_in_set[partner[meeting]], surprise_in_set[partner[meeting]] = 0, 0.0

        # A review is behind the links if more partners met it than their cover would bring.
        for place in repeats[: repeated if reach else 0]:
            meeting = members[place]
            if linked[partner[meeting]]:
                company[review[meeting]] += 1
                widest[review[meeting]] = max(widest[review[meeting]], share[meeting])
        for place in repeats[: repeated if reach else 0]:
            meeting = members[place]
            own_review = review[meeting]
            if company[own_review] >= 2:
                by_chance = reach * widest[own_review]
                behind[place] = poisson_surprise(float(company[own_review]), by_chance) > math.log(
                    size[meeting]
                )
            company[own_review] = 0
        for place in places:
            other = partner[members[place]]
            met[other], surprise[other], linked[other] = 0, 0.0, False
    return ties, tied_to, best, common, expected, behind
