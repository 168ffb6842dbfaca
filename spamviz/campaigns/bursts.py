"""Bursts: a run of like ratings from throwaway accounts on one product.

A run must pass three tests. Its rate is beyond the product's own, which a launch passes too. Its
accounts are throwaways more often than usual, which a wave of complaints fails. Its ratings are
more alike than the product's usual ones, which a sale that brings new customers fails.
"""

import numpy as np
import pandas as pd
import pyarrow as pa

from spamviz.campaigns.background import MARK_SETS, Background
from spamviz.campaigns.chance import (
    MOST_DOUBT,
    adaptive_discovery_rates,
    binomial_surprise,
    discovery_rates,
    loose_binomial_tail,
)
from spamviz.campaigns.findings import MOST_INNOCENCE, Findings
from spamviz.campaigns.links import LONGEST_DAYS
from spamviz.campaigns.observations import by_product_and_day
from spamviz.dumps.dump import NO_DAY
from spamviz.engine.columns import arrays, frozen, matches, run_starts, with_columns
from spamviz.engine.kernels import kernel
from spamviz.engine.stages import Engine, Rows

LEAST_REVIEWS = 6
# The ratings that count as alike, as bits by stars: five, four or five, one, one or two.
LIKES = np.array([0b100000, 0b110000, 0b000010, 0b000110], np.uint8)
_RUNS_A_PRODUCT, _LEAST_SURPRISE, _LEAST_LIFE = 6, 8.0, 730
_RUN = ("start", "first", "last", "like", "mark", "surprise", "expected")
# Reviews by marked and alike, inside the run and then outside any run of the product.
_TABLE = ("neither", "alike", "marked", "seen", "other_neither", "other_alike", "other_marked", "other_seen")


def find_bursts(engine: Engine, rows: Rows, background: Background) -> Findings:
    runs, scanned = engine.run(_scan, rows, by="product", background=background)
    products = int(engine.gather(scanned)["products"].to_numpy().sum())
    found = _judge(engine.gather(runs).to_pandas(), products, background)
    windows = pa.Table.from_pandas(found[["product", "first", "last", "like", "mark"]], preserve_index=False)
    reviews = engine.gather(engine.run(_run_reviews, rows, windows=windows)).to_pandas()
    reviews["innocence"] = _innocence(reviews, found, background)
    reviews = reviews[reviews["innocence"] <= MOST_INNOCENCE]
    reviews = reviews[reviews.groupby("finding")["row"].transform("size") >= LEAST_REVIEWS]
    return Findings(found.loc[reviews["finding"].unique()], reviews)


def _scan(rows: pa.Table, background: Background) -> tuple[pa.Table, pa.Table]:
    """Stage, by product: the runs whose rate stands out, and how many products had a chance of one."""
    rows = by_product_and_day(rows)
    product, day, stars, marks, counts = arrays(rows, "product", "day", "stars", "marks", "counts")
    usable = np.flatnonzero(counts & (day != NO_DAY) & (stars > 0))
    product = product[usable]
    starts = run_starts(product)
    # Half the site's own seasons, half the calendar: on a small site a burst is much of the season.
    daily = np.diff(background.before)
    season = np.convolve(np.pad(daily, 14, "edge"), np.full(29, 1 / 29), "valid")
    clock = np.append(0.0, (1 + season / max(daily.mean(), 1e-9)).cumsum() / 2)
    offset = (day[usable] - background.first_day).astype(np.int32)
    runs = _runs(starts, frozen(offset), frozen(stars[usable]), frozen(marks[usable]), clock)
    columns = dict(zip(_RUN + _TABLE, runs.T, strict=True))
    columns["product"] = product[columns.pop("start").astype(np.int64)]
    for name in ("first", "last", "like", "mark", *_TABLE):
        columns[name] = columns[name].astype(np.int64) + background.first_day * (name in ("first", "last"))
    return pa.table(columns), pa.table({"products": [np.sum(np.diff(starts) >= LEAST_REVIEWS)]})


@kernel
def _densest(days: np.ndarray, clock: np.ndarray, life: float) -> tuple[float, int, int, float]:
    """The span of at most LONGEST_DAYS whose share of these days is least likely, and its expected count."""
    best, first, last, expected = 0.0, 0, 0, 0.0
    ends = np.empty(len(days) + 1, np.int64)
    ends[0] = distinct = 0
    for place in range(1, len(days) + 1):
        if place == len(days) or days[place] != days[place - 1]:
            distinct += 1
            ends[distinct] = place
    for low in range(distinct):
        begin = days[ends[low]]
        for high in range(low, distinct):
            end, seen = days[ends[high]], ends[high + 1] - ends[low]
            if end - begin > LONGEST_DAYS:
                break
            share = (clock[end + 1] - clock[begin]) / life
            if seen >= LEAST_REVIEWS and seen > 1.5 * len(days) * share:
                surprise = binomial_surprise(float(seen), float(len(days)), share)
                if surprise > best:
                    best, first, last = surprise, begin, end
                    expected = (len(days) - seen + 0.5) * share / (1 - share)
    return best, first, last, expected


@kernel
def _runs(
    starts: np.ndarray, day: np.ndarray, stars: np.ndarray, marks: np.ndarray, clock: np.ndarray
) -> np.ndarray:
    """A row of _RUN and _TABLE for each run. A product's strongest is taken out before its next is sought."""
    runs = np.zeros((2 * len(day) // LEAST_REVIEWS + 1, 15))
    free, days = np.ones(len(day), np.bool_), np.empty(len(day), np.int32)
    count = 0
    for product in range(len(starts) - 1):
        start, end = starts[product], starts[product + 1]
        if end - start < LEAST_REVIEWS:
            continue
        life = max(clock[day[end - 1] + 1] - clock[day[start]], min(_LEAST_LIFE, clock[-1]))
        for lean in (0, 2):
            free[start:end] = True
            earlier = count
            while count - earlier < _RUNS_A_PRODUCT:
                run = runs[count]
                for like in (lean, lean + 1):
                    for mark in range(5):
                        chosen = 0
                        for review in range(start, end):
                            days[chosen] = day[review]
                            chosen += (
                                free[review] & (LIKES[like] >> stars[review]) & (marks[review] >> mark) & 1
                            )
                        if chosen >= LEAST_REVIEWS:
                            surprise, first, last, expected = _densest(days[:chosen], clock, life)
                            if surprise > max(run[5], _LEAST_SURPRISE):
                                run[0], run[1], run[2], run[3] = start, first, last, like
                                run[4], run[5], run[6] = mark, surprise, expected
                if not run[5]:
                    break
                for review in range(start, end):
                    if free[review] and run[1] <= day[review] <= run[2]:
                        free[review] = False
                        run[7 + _cell(run, stars[review], marks[review])] += 1
                count += 1
            for place in range(earlier, count):
                for review in range(start, end):
                    runs[place, 11 + _cell(runs[place], stars[review], marks[review])] += free[review]
    return runs[:count]


@kernel
def _cell(run: np.ndarray, stars: int, marks: int) -> int:
    return 2 * (marks >> int(run[4]) & 1) + (LIKES[int(run[3])] >> stars & 1)


def _judge(runs: pd.DataFrame, products: int, background: Background) -> pd.DataFrame:
    # About four windows and kinds of run a review were tried on each product.
    p_rate = np.minimum(4 * (runs["seen"] + runs["other_seen"]) * np.exp(-runs["surprise"]), 1)
    runs = runs.assign(rate_doubt=discovery_rates(p_rate.to_numpy(), max(products, len(runs))))
    runs = runs[runs["rate_doubt"] <= MOST_DOUBT].sort_values(["product", "first", "like"])
    neither, alike, marked, seen, other_neither, other_alike, other_marked, other_seen = runs[
        list(_TABLE)
    ].T.to_numpy()
    mark, like = runs["mark"].to_numpy(), runs["like"].to_numpy()
    has_mark = np.arange(MARK_SETS) >> mark[:, None] & 1
    is_alike = LIKES[like][:, None] >> np.arange(6) & 1
    site_marked, site_alike = (
        has_mark @ background.mix[:, 1:].sum(axis=1),
        is_alike @ background.mix.sum(axis=0),
    )
    site_both = np.einsum("rm,ms,rs->r", has_mark, background.mix, is_alike)

    # The run's own reviews are no part of what is usual, which matters on a small site.
    others = other_neither + other_alike + other_marked + other_seen
    site_like_share = (site_both - seen + 2.5) / (site_marked - seen + 5)
    like_share = (other_alike + other_seen + 6 * site_like_share) / (others + 6)
    p_ratings = loose_binomial_tail(seen, seen + marked, like_share, np.minimum(others + 6, 60))

    site_mark_share = (site_both - seen + 1) / (site_alike - seen + 2)
    mark_share = (other_seen + 20 * site_mark_share) / (other_seen + other_alike + 20)
    mark_share = np.maximum(mark_share, _marked_at_the_time(runs, background, site_mark_share))
    p_accounts = loose_binomial_tail(
        seen, seen + alike, mark_share, np.minimum(other_seen + other_alike + 20, 60)
    )

    # Each test answers for the runs that the other lets through, so a site's own sales set the bar.
    doubt = runs["rate_doubt"].to_numpy().copy()
    for p_value, other in ((p_ratings, p_accounts), (p_accounts, p_ratings)):
        family = other <= 2 * MOST_DOUBT if p_value is p_accounts else other <= 0.05
        doubt[family] = np.maximum(doubt[family], adaptive_discovery_rates(p_value[family]))
        doubt[~family] = 1
    usual = like_share * mark_share
    expected = np.maximum(runs["expected"], (neither + alike + marked) * usual / (1 - usual))
    if_a_sale = marked * like_share / (1 - like_share)
    runs = runs.assign(
        doubt=doubt, p_value=p_rate, expected=expected, like_share=like_share, mark_share=mark_share
    )
    return runs[(doubt <= MOST_DOUBT) & (np.maximum(expected, if_a_sale) <= seen / 2)].reset_index(drop=True)


def _marked_at_the_time(runs: pd.DataFrame, background: Background, usual: np.ndarray) -> np.ndarray:
    """The mark's share on other products in the days of each run, drawn toward the usual where they are few."""
    first, end = (
        runs["first"].to_numpy() - background.first_day,
        runs["last"].to_numpy() + 1 - background.first_day,
    )
    mark = runs["mark"].to_numpy()
    own_marked = (runs["marked"] + runs["seen"]).to_numpy()
    marked = background.marked_before[mark, end] - background.marked_before[mark, first] - own_marked
    reviews = background.before[end] - background.before[first] - own_marked - runs["neither"] - runs["alike"]
    return (marked + 200 * usual) / (reviews.to_numpy() + 200)


def _run_reviews(rows: pa.Table, windows: pa.Table) -> pa.Table:
    review, finding = matches(rows["product"].to_numpy(), windows["product"].to_numpy())
    first, last, like, mark = (values[finding] for values in arrays(windows, "first", "last", "like", "mark"))
    day, stars, marks, counts = (values[review] for values in arrays(rows, "day", "stars", "marks", "counts"))
    inside = counts & (first <= day) & (day <= last) & (LIKES[like] >> stars & marks >> mark & 1 > 0)
    wanted = ["row", "reviewer", "named", "product", "day", "stars", "marks", "size"]
    return with_columns(rows.select(wanted).take(review[inside]), finding=finding[inside])


def _innocence(reviews: pd.DataFrame, found: pd.DataFrame, background: Background) -> np.ndarray:
    """The chance that a review is one that would have come anyway, among those with its marks and stars."""
    run = found.loc[reviews["finding"]]
    has_mark = np.arange(MARK_SETS) >> found["mark"].to_numpy()[:, None] & 1
    is_alike = LIKES[found["like"]][:, None] >> np.arange(6) & 1
    site_both = np.einsum("rm,ms,rs->r", has_mark, background.mix, is_alike)[reviews["finding"]]
    alike = reviews.groupby(["finding", "marks", "stars"])["row"].transform("size").to_numpy()
    seen, expected = run["seen"].to_numpy(), run["expected"].to_numpy()
    share = (background.mix[reviews["marks"], reviews["stars"]] - alike + 1) / (site_both - seen + 2)
    honest = expected * share
    return honest / (honest + np.maximum(alike - 1 - honest, 0) + 0.01 * (seen - expected))
