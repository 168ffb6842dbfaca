"""Copies: near-identical text from different accounts.

Honest people also write alike, but at any time and on any product. So a text is evidence where its
uses crowd into a few days or products, or where it is long and the site has few long twins.
Reviews that share a band of their signatures give seeds; then each seed is looked for everywhere,
so that all its honest uses count against it. Nothing is chained from one text to the next.
"""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from spamviz.campaigns.background import Background
from spamviz.campaigns.chance import MOST_DOUBT, binomial_tail
from spamviz.campaigns.crowding import weigh_uses
from spamviz.campaigns.findings import MOST_INNOCENCE, SOLID, Findings
from spamviz.campaigns.observations import lean_of
from spamviz.campaigns.sketches import HASHES
from spamviz.engine.buckets import bucket
from spamviz.engine.columns import arrays, frozen, positions, run_starts, stack, unstack, with_columns
from spamviz.engine.kernels import in_shares, kernel
from spamviz.engine.sorting import stable_order
from spamviz.engine.stages import Engine, Rows

LEAST_WORDS, LEAST_ACCOUNTS = 8, 3
_LONG_WORDS = np.array([13, 18])  # where each class of long text begins
_BANDS, _BAND = 8, 3
_BUSY_SLOT = 40
# A seed makes a finding at each of these shares of equal hashes. The first only extends the others.
_TIERS = _LOOSE, NEAR, _VERY_NEAR = 0.33, 0.5, 0.8
_IN_A_BAND = np.array([0.2, 0.5])  # about the share of near and of very near twins that one band finds


@dataclass(frozen=True)
class _Twins:
    """How often the site's long texts have a twin."""

    long_texts: float
    shares: np.ndarray  # by class of length and by tier, each from one that is never rare
    reviews: int

    @classmethod
    def of(cls, tallies: pa.Table, reviews: int) -> _Twins:
        counts = unstack(tallies["long"]).sum(axis=0).reshape(len(_LONG_WORDS), -1) / _BANDS
        shares = np.minimum((counts[:, 1:] + 1 / _IN_A_BAND) / (counts[:, :1] + 1), 1)
        return cls(counts[:, 0].sum(), np.pad(shares, (1, 0), constant_values=1), reviews)

    def share(self, words: np.ndarray, tier: np.ndarray | int) -> np.ndarray:
        return self.shares[np.digitize(words, _LONG_WORDS), tier]

    def surprise(self, accounts: np.ndarray, share: np.ndarray) -> np.ndarray:
        """The surprise at so many twins, unless they are so many that it is the site's boilerplate."""
        each = -np.log(share) * (accounts <= 50 + self.reviews // 1000)
        return np.maximum(np.minimum(accounts - 1, 6) * each - math.log(self.long_texts + 1), 0)


def find_copies(engine: Engine, rows: Rows, sketches: Rows, background: Background) -> Findings:
    texts = engine.run(_texts, rows, sketches, by="product")
    seeds, tallies = [], []
    for band in range(_BANDS):
        banded = engine.run(_with_band, texts, band=band)
        found, tally = engine.run(_seeds, banded, by="band", background=background)
        seeds.append(engine.gather(found))
        tallies.append(engine.gather(tally))
    counted = pa.concat_tables(tallies)
    tested, twins = counted["tested"].to_numpy().sum() / _BANDS, _Twins.of(counted, background.reviews)
    every = pa.concat_tables(seeds)
    surprise, accounts, words = arrays(every, "surprise", "accounts", "words")
    promising = surprise + twins.surprise(accounts, twins.share(words, -1)) > math.log(tested + 20) - 3
    signatures = np.unique(unstack(every["signature"])[promising], axis=0)

    uses = engine.run(_uses, texts, seeds=signatures)
    judged = engine.run(_judge, uses, by="finding", background=background, twins=twins)
    reviews, tries = engine.gather(judged).to_pandas(), 10 * tested + 200
    seed, tier = np.divmod(reviews["finding"], len(_TIERS))
    sure = reviews["surprise"] >= math.log(tries / SOLID)
    reviews = reviews[(tier > 0) | seed.isin(seed[sure & (tier > 0)])]
    found = reviews.groupby("finding").agg(
        surprise=("surprise", "first"),
        seen=("row", "size"),
        expected=("innocence", "sum"),
        uses=("uses", "first"),
    )
    solid = sure[reviews.index]
    company = _company(reviews[~solid], reviews[solid], background.reviews)
    found["p_value"] = np.exp(-found["surprise"].add(company, fill_value=0))
    found["doubt"] = np.minimum(found["p_value"] * tries, 1)
    found = found[found["doubt"] <= MOST_DOUBT]
    reviews = reviews[reviews["finding"].isin(found.index)]
    return Findings(found, reviews.drop(columns=["surprise", "uses", "product_size"]))


def _company(weak: pd.DataFrame, solid: pd.DataFrame, site_reviews: int) -> pd.Series:
    """The surprise at weak findings that push the same products as solid ones, at the same time.

    An operation hands out several texts, and some have too few users to stand out by themselves.
    """
    weak, solid = (part.assign(lean=lean_of(part["stars"].to_numpy())) for part in (weak, solid))
    days = solid.groupby("finding")["day"]
    first, last = days.transform("min").astype(np.int64), days.transform("max").astype(np.int64)
    margin = (last - first) // 2 + 3
    jobs = solid[["product", "lean"]].assign(first=first - margin, last=last + margin).drop_duplicates()
    weak = weak[~weak["row"].isin(solid["row"])]
    pairs = weak.merge(jobs, on=["product", "lean"])
    pairs = pairs[pairs["day"].between(pairs["first"], pairs["last"])]
    hit = pairs.groupby("finding")["product"].nunique()
    products = weak.groupby("finding")["product"].nunique()[hit.index]
    share = min(solid.drop_duplicates("product")["product_size"].sum() / max(site_reviews, 1), 1)
    return pd.Series(-np.log(binomial_tail(hit.to_numpy(), products.to_numpy(), share)), hit.index)


def _texts(rows: pa.Table, sketches: pa.Table) -> pa.Table:
    """Stage, by product: each review with its signature. Trivial and disclosed texts are not `usable`."""
    place = positions(rows["row"].to_numpy(), sketches["row"].to_numpy())
    in_step = np.array_equal(place, np.arange(sketches.num_rows))
    words, counts, named, disclosed = arrays(rows, "words", "counts", "named", "disclosed")
    return with_columns(
        rows.select(
            ["row", "reviewer", "named", "product", "day", "stars", "words", "nearby", "product_size"]
        ),
        usable=(words >= LEAST_WORDS) & (counts | (~named & ~disclosed)),
        signature=sketches["signature"] if in_step else sketches["signature"].take(place),
    )


def _with_band(texts: pa.Table, band: int) -> pa.Table:
    usable, row = arrays(texts, "usable", "row")
    keys = _band_keys(unstack(texts["signature"]), band)
    return with_columns(texts, band=np.where(usable, keys, -1 - row.astype(np.int64)))


@kernel
def _band_keys(signatures: np.ndarray, band: int) -> np.ndarray:
    keys = np.zeros(len(signatures), np.int64)
    for text in range(len(keys)):
        for k in range(band * _BAND, (band + 1) * _BAND):
            keys[text] = keys[text] << 16 | signatures[text, k]
    return keys


def _seeds(texts: pa.Table, background: Background) -> tuple[pa.Table, pa.Table]:
    """Stage, by band: the shared text of each crowded bucket, and counts for the test of rarity."""
    band, usable, words = arrays(texts, "band", "usable", "words")
    shared = _repeated(band)
    shared = shared[stable_order(band[shared])]
    starts = run_starts(band[shared])
    signatures, similarity = _consensus(starts, shared, unstack(texts["signature"]))
    near = similarity >= NEAR
    pile = np.repeat(np.arange(len(starts) - 1), np.diff(starts))[near]
    size = np.bincount(pile, minlength=len(signatures))[pile]
    alike = shared[near]
    uses = with_columns(texts.drop_columns("signature").take(alike[size >= 3]), finding=pile[size >= 3])
    uses, starts, surprise, _ = weigh_uses(uses, background)
    first = starts[:-1]
    seeds = {
        "signature": stack(signatures[uses["finding"].to_numpy()[first]]),
        "surprise": surprise,
        "accounts": np.diff(starts),
        "words": uses["words"].to_numpy()[first],
    }
    length = (words >= _LONG_WORDS[:, None]).sum(axis=0, dtype=np.int8)

    def by_length(lengths: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(lengths, weights, len(_LONG_WORDS) + 1)[1:].astype(float)

    # One band misses most lone twins, and few of the texts in a crowd.
    twins = [
        by_length(length[alike], (similarity[near] >= tier) * (size >= 2) * np.maximum(1 / found / size, 1))
        for tier, found in zip(_TIERS[1:], _IN_A_BAND, strict=True)
    ]
    long = np.column_stack([by_length(length * usable), *twins])
    tally = {"tested": [np.sum(np.diff(starts) >= 3)], "long": stack(long.reshape(1, -1))}
    kept = (seeds["accounts"] >= 3) & ((surprise > 2) | (seeds["words"] >= _LONG_WORDS[0]))
    return pa.table(seeds).filter(kept), pa.table(tally)


@kernel
def _repeated(keys: np.ndarray) -> np.ndarray:
    """The places of the keys that occur twice or more, and a few more. It saves sorting the rest."""
    slots = 1
    while slots < 4 * len(keys):
        slots *= 2
    seen = np.zeros(slots, np.uint8)
    slot = (keys ^ keys >> 21) & (slots - 1)
    for place in range(len(keys)):
        if keys[place] >= 0 and seen[slot[place]] < 2:
            seen[slot[place]] += 1
    return np.flatnonzero((seen[slot] == 2) & (keys >= 0))


@kernel
def _similarity(first: np.ndarray, second: np.ndarray) -> float:
    same = 0
    for k in range(HASHES):
        same += first[k] == second[k]
    return same / HASHES


@kernel
def _consensus(
    starts: np.ndarray, members: np.ndarray, signatures: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each bucket's commonest value of each hash (the least, in a tie), and each member's likeness."""
    shared, similarity = np.zeros((len(starts) - 1, HASHES), np.uint16), np.zeros(len(members))
    votes = np.zeros(65536, np.int32)
    for pile in range(len(shared)):
        texts = members[starts[pile] : starts[pile + 1]]
        if len(texts) == 2:
            similarity[starts[pile] : starts[pile + 1]] = _similarity(
                signatures[texts[0]], signatures[texts[1]]
            )
        if len(texts) <= 2:
            continue
        for k in range(HASHES):
            most = 0
            for text in texts:
                value = signatures[text, k]
                votes[value] += 1
                if votes[value] > most or (votes[value] == most and value < shared[pile, k]):
                    most, shared[pile, k] = votes[value], value
            for text in texts:
                votes[signatures[text, k]] = 0
        for place in range(starts[pile], starts[pile + 1]):
            similarity[place] = _similarity(signatures[members[place]], shared[pile])
    return shared, similarity


def _uses(texts: pa.Table, seeds: np.ndarray) -> pa.Table:
    """Stage, over any partitions: each review like a seed, once for each tier that it reaches."""
    signatures, usable = unstack(texts["signature"]), frozen(texts["usable"].to_numpy())
    keys = _pair_keys(frozen(seeds))
    slots = max(1024, 1 << (8 * len(keys)).bit_length())
    starts, order = bucket(keys >> 20 & slots - 1, slots)
    index = frozen(seeds), keys[order], (order // (HASHES // 2)).astype(np.int32), starts.astype(np.int32)
    found = in_shares(lambda share, shares: _search(signatures, usable, share, shares, *index))
    text, seed, similarity = np.concatenate(found).T
    use, tier = np.nonzero(similarity[:, None] >= np.multiply(_TIERS, HASHES))
    return with_columns(
        texts.drop_columns("signature").take(text[use]),
        finding=len(_TIERS) * seed[use] + tier,
        similarity=similarity[use] / HASHES,
    )


@kernel
def _pair_key(signature: np.ndarray, k: int) -> int:
    return int((np.int64(signature[k]) << 21 | np.int64(signature[k + 1]) << 5 | k) * 0x2545F4914F6CDD1D)


@kernel
def _pair_keys(seeds: np.ndarray) -> np.ndarray:
    keys = np.empty(seeds.size // 2, np.int64)
    for place in range(len(keys)):
        keys[place] = _pair_key(seeds[2 * place // HASHES], 2 * place % HASHES)
    return keys


@kernel
def _search(
    signatures: np.ndarray,
    usable: np.ndarray,
    share: int,
    shares: int,
    seeds: np.ndarray,
    keys: np.ndarray,
    owners: np.ndarray,
    starts: np.ndarray,
) -> np.ndarray:
    """Rows of text, seed and equal hashes. Seeds are indexed by each pair of neighbouring hashes."""
    found = [(0, 0, 0)]  # Numba needs a first row to tell the shape
    last_tried, count = np.full(len(seeds), -1), len(signatures) if len(seeds) else 0
    for text in range(count * share // shares, count * (share + 1) // shares):
        signature = signatures[text]
        for k in range(0, HASHES if usable[text] else 0, 2):
            key = _pair_key(signature, k)
            slot = key >> 20 & len(starts) - 2
            # A pair that so many seeds have is a stock phrase's. A true copy shares rarer ones too.
            for place in range(
                starts[slot], starts[slot + 1] if starts[slot + 1] - starts[slot] <= _BUSY_SLOT else 0
            ):
                seed = np.int64(owners[place])
                if keys[place] == key and last_tried[seed] != text:
                    last_tried[seed] = text
                    similarity = _similarity(signature, seeds[seed])
                    if similarity >= _LOOSE:
                        found.append((text, int(seed), int(similarity * HASHES)))
    return np.array(found, np.int64)[1:]


def _judge(uses: pa.Table, background: Background, twins: _Twins) -> pa.Table:
    """Stage, by finding: the reviews of the texts that several accounts used to the same end."""
    distinct, starts, surprise, innocence = weigh_uses(uses, background)
    accounts = np.diff(starts)
    frame = distinct.select(["finding", "reviewer", "words"]).to_pandas()
    words = frame.groupby("finding")["words"].median()
    share = twins.share(words.to_numpy(), words.index.to_numpy() % len(_TIERS))
    rarity = twins.surprise(accounts, share)
    innocence = np.minimum(innocence, np.repeat(np.where(rarity > 8, share, np.inf), accounts))
    frame = frame.drop(columns="words").assign(
        innocence=innocence,
        surprise=np.repeat(surprise + rarity, accounts),
        uses=np.repeat(accounts, accounts),
    )
    frame = frame[(frame["innocence"] <= MOST_INNOCENCE) & (frame["surprise"] > 4)]
    wanted = ["finding", "row", "reviewer", "named", "product", "day", "stars", "words", "similarity"]
    frame = uses.select([*wanted, "product_size"]).to_pandas().merge(frame, on=["finding", "reviewer"])
    lean = frame.assign(lean=lean_of(frame["stars"].to_numpy()), rated=frame["stars"] > 0).groupby("finding")
    one_sided = lean["lean"].transform("sum").abs() >= 0.8 * lean["rated"].transform("sum")
    several = lean["reviewer"].transform("nunique") >= LEAST_ACCOUNTS
    # A text that is mostly used elsewhere is a stock phrase, however its uses fall here.
    own_text = lean["reviewer"].transform("nunique") >= 0.4 * frame["uses"]
    return pa.Table.from_pandas(frame[one_sided & several & own_text], preserve_index=False)
