"""The evidence behind a link: the products that two accounts both reviewed."""

import numpy as np
import pandas as pd

from spamviz.collusion.opinions import Opinions
from spamviz.dumps.dump import NO_DAY


def shared_products(held: Opinions, source: np.ndarray, target: np.ndarray) -> pd.DataFrame:
    """For each pair and shared product: `pair`, the opinion rows `one` and `other`, and `days` apart."""
    sizes = held.by_reviewer.sizes
    swapped = sizes[source] > sizes[target]
    shorter, longer = np.where(swapped, target, source), np.where(swapped, source, target)
    pair = np.repeat(np.arange(len(source)), sizes[shorter])
    offsets = held.by_reviewer.starts[shorter + 1] - np.cumsum(sizes[shorter])
    walked = held.by_reviewer.rows[offsets[pair] + np.arange(len(pair))]
    found = held.find(longer[pair], held.product[walked])
    pair, walked, found = pair[found >= 0], walked[found >= 0], found[found >= 0]
    one, other = np.where(swapped[pair], found, walked), np.where(swapped[pair], walked, found)
    dated = (held.day[one] != NO_DAY) & (held.day[other] != NO_DAY)
    days = np.where(dated, np.abs(held.day[one].astype(float) - held.day[other]), np.nan)
    return pd.DataFrame({"pair": pair, "one": one, "other": other, "days": days})
