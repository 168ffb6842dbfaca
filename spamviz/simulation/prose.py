"""The text of reviews and of product descriptions."""

import numpy as np
import pyarrow as pa

from spamviz import progress
from spamviz.simulation.activity import Activity
from spamviz.simulation.grammar import grammar, spread
from spamviz.simulation.market import Market
from spamviz.simulation.scramble import chance

_CHUNK = 20_000
_TONES = ("bad", "mixed", "good")
# The tone of a remark, by rating: four stars leave room for a quibble, and three go both ways.
_REMARK_TONES = np.array([[0, 0, 0, 0], [0, 0, 0, 1], [0, 1, 1, 2], [1, 2, 2, 2], [2, 2, 2, 2]])
_VERDICT_TONES = np.array([0, 0, 1, 2, 2])


def review_texts(
    rng: np.random.Generator, market: Market, activity: Activity, brands: pa.Array, shown: np.ndarray
) -> pa.ChunkedArray:
    """Each review's text, as many times as it is shown."""
    chunks = []
    for start in range(0, len(activity), _CHUNK):
        progress.report("Writing the reviews", start / len(activity))
        texts = _reviews(rng, market, activity[start : start + _CHUNK], brands)
        chunks.append(texts.take(spread(shown[start : start + _CHUNK])[0]))
    return pa.chunked_array(chunks, pa.string())


def descriptions(market: Market, product: np.ndarray, brands: pa.Array, key: int) -> pa.Array:
    rules, category = grammar(market.words), market.category[product]
    purpose = np.full(len(product), rules.purposes.index("description"))
    row, place, slot = rules.slots_of(rules.choose(purpose, category, chance(product, key)))
    draw = chance(product[row] * 64 + place, key + 1)
    return rules.fill(row, slot, draw, category, market.noun[product], brands.take(market.brand[product]))


def _reviews(rng: np.random.Generator, market: Market, activity: Activity, brands: pa.Array) -> pa.Array:
    """Every choice follows from a review's script number, so reviews that share one come out alike."""
    rules, count = grammar(market.words), len(activity)
    category, copied = market.category[activity.product], activity.script != 0
    script = np.where(copied, activity.script, rng.integers(1, 2**62, count))
    stars = np.where(copied, np.where(activity.rating > 3, 4, 0), activity.rating - 1)
    paid, disclosed = activity.comes_from("campaign"), activity.comes_from("incentive")

    # Short reviews repeat, as in life. The others have three sentences or more, and so hardly ever do.
    stock = ~copied & ~disclosed & (rng.random(count) < np.where(stars >= 3, 0.52, 0.3))
    sentences = np.where(stock, 1, 3 + (np.log1p(-chance(script)) / np.log(0.2)).astype(int).clip(0, 8))
    review, place = spread(sentences + disclosed)
    seed = script[review] * 16 + place

    def purposes(name: str, tone: np.ndarray) -> np.ndarray:
        return np.array([rules.purposes.index(f"{name}_{tone_name}") for tone_name in _TONES])[tone]

    verdict_tone, draw = _VERDICT_TONES[stars][review], chance(seed, 1)
    last = place == sentences[review] - 1
    pushy = np.where(paid, 0.08 + 0.4 * (1 - activity.disguise), 0.08)[review]
    cases: list[tuple[np.ndarray, np.ndarray | int]] = [
        (stock[review], purposes("stock", verdict_tone)),
        (place == sentences[review], rules.purposes.index("disclosure")),
        ((place == 0) & (draw < 0.6), rules.purposes.index("opening")),
        (last & (draw < pushy), purposes("pitch", verdict_tone)),
        (last & (draw < 0.6), purposes("verdict", verdict_tone)),
    ]
    remark = purposes("remark", _REMARK_TONES[stars[review], (chance(seed, 2) * 4).astype(int)])
    purpose = np.select([when for when, _ in cases], [then for _, then in cases], remark)
    # The commonest stock phrases are far commoner than the rest.
    sentence = rules.choose(purpose, category[review], chance(seed, 3) ** np.where(stock[review], 2, 1))
    repeated = np.flatnonzero((sentence[1:] == sentence[:-1]) & (place[1:] > 0)) + 1
    sentence[repeated] = rules.choose(
        purpose[repeated], category[review[repeated]], chance(seed[repeated], 4)
    )

    owner, position, slot = rules.slots_of(sentence)
    row, draw = review[owner], rng.random(len(slot))
    following = np.flatnonzero(copied[row])
    following = following[rng.random(len(following)) > 0.03 + 0.4 * activity.disguise[row[following]] ** 2]
    draw[following] = chance(seed[owner[following]] * 64 + position[following], 5)
    brand = brands.take(market.brand[activity.product])
    return rules.fill(row, slot, draw, category, market.noun[activity.product], brand)
