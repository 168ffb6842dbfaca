"""How alike two accounts are by their groups (Xu et al. 2013, section 4.1, equations 1 to 5).

For groups i and j with members M, products P and common brands B:

    (1) members  = |Mi ∩ Mj| / |Mi ∪ Mj|
    (2) products = max over b in B of (|Pi of brand b| + |Pj of brand b|) / (|Pi| + |Pj|)
    (3) ratings  = 1 / (1 + root mean square difference of their mean ratings over B)
    (4) sc       = the weighted mean of those three

and for two accounts, (5) sv is the mean of sc over all pairs of their groups. Equations 2 and 3 are
0 with no common brand. A product with no brand is a brand of its own; in a dump with no brands at
all, equation 2 sums over B instead. Equation 5 is a product of sparse matrices, made a row at a time.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from spamviz import progress
from spamviz.collusion.groups import Groups, groups
from spamviz.collusion.opinions import opinions
from spamviz.dumps.dump import Dump
from spamviz.engine.buckets import bucket
from spamviz.engine.kernels import in_shares, kernel
from spamviz.errors import InputError
from spamviz.methods.nearest import NOBODY, strongest
from spamviz.parameters import Parameter
from spamviz.study import Study, step

W_MEMBERS = Parameter(
    "w_members", 1 / 3, "Weight of members", "How much it counts that two groups share members.", step=0.01
)
W_PRODUCTS = Parameter(
    "w_products",
    1 / 3,
    "Weight of products",
    "How much it counts that they share brands or products.",
    step=0.01,
)
W_RATINGS = Parameter(
    "w_ratings", 1 / 3, "Weight of ratings", "How much it counts that they rate those alike.", step=0.01
)

_BLOCK = 500_000  # similarities held at once, beyond one account's
MOST_STEPS = 2_000_000_000  # meetings of two groups; beyond it, equation 5 is taken over a sample
LEAST_SAMPLE = 4


class Index(NamedTuple):
    """Four lists of lists. A member is a place in `Likeness.accounts`; a holding is one group's one brand."""

    member_starts: np.ndarray  # each group's members
    members: np.ndarray
    group_starts: np.ndarray  # each member's groups
    groups: np.ndarray
    holding_starts: np.ndarray  # each group's holdings
    brand: np.ndarray
    products: np.ndarray
    rating: np.ndarray
    holder_starts: np.ndarray  # the same holdings, by brand
    holder: np.ndarray
    holder_products: np.ndarray
    holder_rating: np.ndarray
    product_counts: np.ndarray  # of each group
    branded: bool
    most_groups: int  # of one account, in its own row of equation 5


@dataclass(frozen=True, eq=False)
class Likeness:
    accounts: np.ndarray  # the codes of the groups' members, ascending
    index: Index
    weights: np.ndarray

    @property
    def notes(self) -> tuple[str, ...]:
        most = self.index.most_groups
        if busy := np.count_nonzero(np.diff(self.index.group_starts) > most):
            return (
                f"The groups overlap too much to compare them all. For the {busy:,} accounts in more than "
                f"{most:,} groups, similarities are estimated from {most:,} of them.",
            )
        return ()

    def rows(self, accounts: np.ndarray, among: np.ndarray) -> Iterator[tuple[np.ndarray, ...]]:
        """Equation 5 from these members to the other reviewers that `among` marks, where it is not 0.

        Gives blocks of consecutive rows: where each starts, the other accounts' codes, and the values.
        """
        waiting, eligible = np.searchsorted(self.accounts, accounts), among[self.accounts]
        while len(waiting):
            progress.report("Comparing groups", 1 - len(waiting) / len(accounts))
            starts, others, values = _similarities(self.index, self.weights, waiting, eligible)
            yield starts, self.accounts[others], values
            waiting = waiting[len(starts) - 1 :]

    def most_similar(self, accounts: np.ndarray, among: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
        """The k highest of each row: reviewer codes (then NOBODY), and their similarities (then 0)."""
        codes, similarity = (
            np.full((len(accounts), k), NOBODY, np.int32),
            np.zeros((len(accounts), k), np.float32),
        )

        def search(share: int, shares: int) -> None:
            mine = np.arange(share, len(accounts), shares)
            for starts, others, values in self.rows(accounts[mine], among):
                done, mine = np.split(mine, [len(starts) - 1])
                codes[done], similarity[done] = strongest(starts, others, values, k)

        if len(accounts):
            in_shares(search)
        return codes, similarity

    def memberships(self, accounts: np.ndarray) -> np.ndarray:
        """How many groups each of these accounts is in."""
        counts, grouped = np.zeros(len(accounts), int), np.isin(accounts, self.accounts)
        counts[grouped] = np.diff(self.index.group_starts)[np.searchsorted(self.accounts, accounts[grouped])]
        return counts


@step(groups, opinions)
def _index(study: Study) -> Index:
    found = study.get(groups)
    members = np.searchsorted(found.accounts, found.members.rows).astype(np.int32)
    by_member = bucket(members, len(found.accounts))
    group_of_member = np.repeat(np.arange(len(found), dtype=np.int32), found.members.sizes)

    brands, branded = _brands(study.dump)
    brand_count = int(brands.max(initial=0)) + 1
    group_of_product = np.repeat(np.arange(len(found)), found.products.sizes)
    keys, holding = np.unique(
        group_of_product * brand_count + brands[found.products.rows], return_inverse=True
    )
    holder, brand = (part.astype(np.int32) for part in np.divmod(keys, brand_count))
    products = np.bincount(holding).astype(np.int32)
    stars, rated = (np.bincount(holding, part) for part in _ratings(study, found, group_of_product))
    rating = np.divide(stars, rated, out=np.full(len(keys), np.nan), where=rated > 0)
    by_brand = bucket(brand, brand_count)
    index = Index(
        found.members.starts.astype(np.int64), members, by_member.starts, group_of_member[by_member.rows],
        bucket(holder, len(found)).starts, brand, products, rating,
        by_brand.starts, holder[by_brand.rows], products[by_brand.rows], rating[by_brand.rows],
        found.products.sizes.astype(np.int32), branded, len(found),
    )  # fmt: skip
    return index._replace(most_groups=_affordable_groups(index, group_of_member))


def _affordable_groups(index: Index, group_of_member: np.ndarray) -> int:
    """How many of each account's groups can be compared with all the others within MOST_STEPS."""
    memberships, holders = np.diff(index.group_starts), np.diff(index.holder_starts)
    steps = np.bincount(group_of_member, memberships[index.members])
    steps += np.bincount(index.holder, np.repeat(holders, holders))
    mean_steps = np.bincount(index.members, steps[group_of_member]) / memberships
    most = int(memberships.max(initial=0))
    while most > LEAST_SAMPLE and mean_steps @ np.minimum(memberships, most) > MOST_STEPS:
        most = max(LEAST_SAMPLE, most * 3 // 4)
    return most


@step(_index, W_MEMBERS, W_PRODUCTS, W_RATINGS)
def likeness(study: Study) -> Likeness:
    weights = np.array([study.value(weight) for weight in (W_MEMBERS, W_PRODUCTS, W_RATINGS)])
    if not weights.any():
        raise InputError("w_members, w_products and w_ratings are all 0. Give one of them some weight.")
    return Likeness(study.get(groups).accounts, study.get(_index), weights / weights.sum())


def _brands(dump: Dump) -> tuple[np.ndarray, bool]:
    """A brand code for each product, and whether any product has a real one."""
    codes = np.full(dump.product_count, -1)
    if "brand" in dump.roles:
        evidence = dump.evidence
        names, products = (
            (dump.products["brand"], np.arange(dump.product_count))
            if "brand" in dump.products.column_names
            else (evidence.reviews["brand"], evidence.product)
        )
        np.maximum.at(
            codes, products, pc.index_in(names, pc.unique(names).drop_null()).fill_null(-1).to_numpy()
        )
    return np.where(codes < 0, codes.max(initial=0) + 1 + np.arange(len(codes)), codes), bool(
        (codes >= 0).any()
    )


def _ratings(study: Study, found: Groups, group_of_product: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each product of each group, the sum and the number of its members' ratings."""
    held, sizes = study.get(opinions), found.members.sizes[group_of_product]
    entry = np.repeat(np.arange(len(sizes)), sizes)
    place = (
        np.arange(len(entry)) + (found.members.starts[group_of_product] - (np.cumsum(sizes) - sizes))[entry]
    )
    ratings = held.rating[held.find(found.members.rows[place], found.products.rows[entry])]
    return np.bincount(entry, np.nan_to_num(ratings)), np.bincount(entry, ~np.isnan(ratings))


@kernel
def _similarities(
    index: Index, weights: np.ndarray, asked: np.ndarray, eligible: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows of equation 5 for as many of `asked` as fill a block, and at least one."""
    group_count, member_count = len(index.product_counts), len(eligible)
    starts = np.zeros(len(asked) + 1, np.int64)
    others, values = np.empty(_BLOCK + member_count, np.int32), np.empty(_BLOCK + member_count, np.float32)
    scratch, touched = np.zeros((group_count, 4)), np.empty(group_count, np.int32)
    group_sums, reached = np.zeros(group_count), np.empty(group_count, np.int32)
    member_sums = np.zeros(member_count)
    done = end = 0
    while done < len(asked) and end < _BLOCK:
        member, reach = asked[done], 0
        memberships = index.group_starts[member + 1] - index.group_starts[member]
        own_groups = min(memberships, index.most_groups)
        for pick in range(own_groups):
            at = index.group_starts[member] + (2 * pick + 1) * memberships // (
                2 * own_groups
            )  # evenly spread
            reach = _add_group(index, weights, index.groups[at], scratch, touched, group_sums, reached, reach)
        for at in range(reach):
            group = reached[at]
            for place in range(index.member_starts[group], index.member_starts[group + 1]):
                other = index.members[place]
                if eligible[other] and other != member:
                    if member_sums[other] == 0:
                        others[end] = other
                        end += 1
                    member_sums[other] += group_sums[group]
            group_sums[group] = 0
        for at in range(starts[done], end):
            other = others[at]
            values[at] = member_sums[other] / (
                own_groups * (index.group_starts[other + 1] - index.group_starts[other])
            )
            member_sums[other] = 0
        done += 1
        starts[done] = end
    return starts[: done + 1], others[:end], values[:end]


_COMMON, _PRODUCTS, _SQUARES, _RATED = range(4)  # the columns of `scratch`


@kernel
def _add_group(
    index: Index, weights: np.ndarray, group: int, scratch: np.ndarray, touched: np.ndarray,
    sums: np.ndarray, reached: np.ndarray, reach: int,
) -> int:  # fmt: skip
    """Add one group's row of equation 4 to `sums`, whose nonzero places are `reached[:reach]`."""
    count = 0
    for place in range(index.member_starts[group], index.member_starts[group + 1]):
        member = index.members[place]
        for at in range(index.group_starts[member], index.group_starts[member + 1]):
            other = index.groups[at]
            if scratch[other, _COMMON] == 0:
                touched[count] = other
                count += 1
            scratch[other, _COMMON] += 1
    for holding in range(index.holding_starts[group], index.holding_starts[group + 1]):
        brand = index.brand[holding]
        for at in range(index.holder_starts[brand], index.holder_starts[brand + 1]):
            other, products = index.holder[at], index.products[holding] + index.holder_products[at]
            before = scratch[other, _PRODUCTS]
            if scratch[other, _COMMON] + before == 0:
                touched[count] = other
                count += 1
            scratch[other, _PRODUCTS] = max(before, products) if index.branded else before + products
            difference = index.rating[holding] - index.holder_rating[at]
            if not np.isnan(difference):
                scratch[other, _SQUARES] += difference * difference
                scratch[other, _RATED] += 1
    size = index.member_starts[group + 1] - index.member_starts[group]
    for at in range(count):
        other = touched[at]
        common, products = scratch[other, _COMMON], scratch[other, _PRODUCTS]
        value = (
            weights[0]
            * common
            / (size + index.member_starts[other + 1] - index.member_starts[other] - common)
        )
        if products > 0:
            value += weights[1] * products / (index.product_counts[group] + index.product_counts[other])
            value += weights[2] / (1 + np.sqrt(scratch[other, _SQUARES] / max(scratch[other, _RATED], 1.0)))
        for column in range(4):
            scratch[other, column] = 0
        if value > 0:
            if sums[other] == 0:
                reached[reach] = other
                reach += 1
            sums[other] += value
    return reach
