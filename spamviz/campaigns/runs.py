"""Spans in which a product got more like ratings from throwaway accounts than its own rate explains."""

import numpy as np
import pyarrow as pa

from spamviz.campaigns.background import Background
from spamviz.campaigns.chance import binomial_surprise
from spamviz.campaigns.links import LONGEST_DAYS
from spamviz.campaigns.observations import MARKS, by_product_and_day
from spamviz.dumps.dump import NO_DAY
from spamviz.engine.columns import arrays, frozen, positions, run_starts, with_columns
from spamviz.engine.kernels import kernel

LEAST_REVIEWS = 6
# The ratings that count as alike, as bits by stars: five, four or five; then one, one or two.
_LIKES = np.array([0b100000, 0b110000, 0b000010, 0b000110], np.uint8)
_RUNS_A_PRODUCT, _LEAST_SURPRISE, _LEAST_LIFE = 6, 8.0, 730


def scan(rows: pa.Table, background: Background, explained: np.ndarray) -> tuple[pa.Table, pa.Table]:
    """Stage, by product: the runs, and all the reviews in them.

    A run is known by the `row` of one of its reviews and its lean. It has `expected`, the reviews
    that the product's rate would bring in its days, `surprise` at those that came, and `usual`,
    the product's ratings outside its runs.
    """
    rows = by_product_and_day(rows)
    product, day, stars, marks, counts, row = arrays(
        rows, "product", "day", "stars", "marks", "counts", "row"
    )
    usable = np.flatnonzero(counts & (day != NO_DAY) & (stars > 0) & (positions(row, explained) < 0))
    # Half the site's own seasons, half the calendar: on a small site a burst is much of the season.
    daily = np.diff(background.before)
    season = np.convolve(np.pad(daily, 14, "edge"), np.full(29, 1 / 29), "valid")
    clock = np.append(0.0, (1 + season / max(daily.mean(), 1e-9)).cumsum() / 2)
    offset = frozen((day[usable] - background.first_day).astype(np.int32))
    runs = _runs(run_starts(product[usable]), offset, frozen(stars[usable]), frozen(marks[usable]), clock)
    start, end, attack = runs[:, :3].astype(np.int64).T
    finding = 2 * row[usable[start]].astype(np.int64) + attack
    run = np.repeat(np.arange(len(runs)), end - start)
    inside = usable[np.arange(len(run)) + (end - (end - start).cumsum())[run]]
    found = {"finding": finding, "lean": 1 - 2 * attack, "expected": runs[:, 3], "surprise": runs[:, 4]}
    # The middle four fifths, since a sale's span takes in a few stragglers.
    edge = (end - start) // 10
    found["days"] = offset[end - 1 - edge] - offset[start + edge] + 1
    found |= {f"usual_{stars}": runs[:, 4 + stars] for stars in range(1, 6)}
    reviews = rows.select(["row", "reviewer", "named", "product", "day", "stars", "marks"]).take(inside)
    return pa.table(found), with_columns(reviews, finding=finding[run])


@kernel
def _densest(days: np.ndarray, clock: np.ndarray, life: float, taken: np.ndarray) -> tuple[float, int, int]:
    """The span of at most LONGEST_DAYS, clear of those `taken`, whose share of these days is least likely."""
    best, first, last = 0.0, 0, 0
    ends = np.empty(len(days) + 1, np.int64)
    ends[0] = distinct = 0
    for place in range(1, len(days) + 1):
        if place == len(days) or days[place] != days[place - 1]:
            distinct += 1
            ends[distinct] = place
    for low in range(distinct):
        begin = days[ends[low]]
        limit = begin + LONGEST_DAYS
        for other in taken:
            if begin < other <= limit:
                limit = other - 1
        for high in range(low, distinct):
            end, seen = days[ends[high]], ends[high + 1] - ends[low]
            if end > limit:
                break
            share = (clock[end + 1] - clock[begin]) / life
            if seen >= LEAST_REVIEWS and seen > 1.5 * len(days) * share:
                surprise = binomial_surprise(float(seen), float(len(days)), share)
                if surprise > best:
                    best, first, last = surprise, begin, end
    return best, first, last


@kernel
def _runs(
    starts: np.ndarray, day: np.ndarray, stars: np.ndarray, marks: np.ndarray, clock: np.ndarray
) -> np.ndarray:
    """For each run: start, end, whether it attacks, expected, surprise, and five usual counts.

    A product's strongest run is taken out before its next is sought.
    """
    runs = np.zeros((2 * len(day) // LEAST_REVIEWS + 1, 10))
    free, days = np.ones(len(day), np.bool_), np.empty(len(day), np.int32)
    taken, spans = np.empty(_RUNS_A_PRODUCT, np.int64), np.empty(_RUNS_A_PRODUCT)
    count = 0
    for product in range(len(starts) - 1):
        start, end = starts[product], starts[product + 1]
        life = max(clock[day[end - 1] + 1] - clock[day[start]], min(_LEAST_LIFE, clock[-1]))
        for attack in range(2 if end - start >= LEAST_REVIEWS else 0):
            free[start:end] = True
            found = 0
            while found < _RUNS_A_PRODUCT:
                best, first, last = _LEAST_SURPRISE, 0, -1
                for like in _LIKES[2 * attack : 2 * attack + 2]:
                    for mark in range(MARKS):
                        chosen = 0
                        for review in range(start, end):
                            days[chosen] = day[review]
                            chosen += free[review] & (like >> stars[review]) & (marks[review] >> mark) & 1
                        if chosen >= LEAST_REVIEWS:
                            span = _densest(days[:chosen], clock, life, taken[:found])
                            if span[0] > best:
                                best, first, last = span
                if last < first:
                    break
                # The span's ends were set by one kind of account, and the others' may lie just beyond.
                first, last = first - (last - first + 5) // 10, last + (last - first + 5) // 10
                run = runs[count + found]
                run[0], run[2] = end, attack
                for review in range(start, end):
                    if free[review] and first <= day[review] <= last:
                        free[review] = False
                        run[0], run[1] = min(run[0], review), review + 1
                taken[found] = day[int(run[0])]
                spans[found] = clock[day[int(run[1]) - 1] + 1] - clock[taken[found]]
                found += 1
            quiet = max(life - spans[:found].sum(), life / 4)
            for place in range(found):
                run = runs[count + place]
                for review in range(start, end):
                    run[4 + stars[review]] += free[review]
                seen, others = run[1] - run[0], run[5:].sum()
                run[3] = (others + 0.5) * spans[place] / quiet
                run[4] = binomial_surprise(seen, seen + others, spans[place] / (spans[place] + quiet))
            count += found
    return runs[:count]
