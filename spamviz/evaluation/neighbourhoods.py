"""Whether KNN+ has what it needs: alike accounts of one class, and enough of them (Xu, Figures 6 and 7)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from spamviz.dumps.labels import FAKE, UNKNOWN
from spamviz.errors import InputError
from spamviz.methods.likeness import likeness
from spamviz.methods.method import account_labels
from spamviz.study import Study, step

PAIRS = ("Both genuine", "One of each", "Both fake")  # by the number of fakes
MOST_ACCOUNTS = 5_000
_BINS = 200


@dataclass(frozen=True)
class Neighbourhoods:
    similarities: pd.DataFrame  # pair, similarity, share: of all such pairs, those above that similarity
    neighbours: pd.DataFrame  # neighbours, share: the cumulative share of the groups' labelled members
    notes: tuple[str, ...]


@step(likeness, account_labels)
def neighbourhoods(study: Study) -> Neighbourhoods:
    alike, labels = study.get(likeness), study.get(account_labels)
    labelled, is_fake = labels != UNKNOWN, (labels == FAKE).astype(np.int64)
    members = alike.accounts[labelled[alike.accounts]]
    if len(members) < 2:
        raise InputError(
            "Fewer than two labelled accounts are in a group, so KNN+ is plain KNN on this dump."
        )
    asked = np.random.default_rng(0).permutation(members)[:MOST_ACCOUNTS]
    histogram, counts = np.zeros((len(PAIRS), _BINS), np.int64), np.empty(0, np.int64)
    for starts, others, values in alike.rows(asked, labelled):
        sizes = np.diff(starts)
        pair = np.repeat(is_fake[asked[len(counts) : len(counts) + len(sizes)]], sizes) + is_fake[others]
        place = np.minimum((values * _BINS).astype(np.int64), _BINS - 1)
        histogram += np.bincount(pair * _BINS + place, minlength=histogram.size).reshape(histogram.shape)
        counts = np.concatenate([counts, sizes])

    asked_of, members_of = (np.bincount(is_fake[part], minlength=2) for part in (asked, members))
    possible = np.convolve(asked_of, members_of) - [asked_of[0], 0, asked_of[1]]  # nobody pairs with itself
    above = histogram[:, ::-1].cumsum(axis=1)[:, ::-1]
    similarities = pd.DataFrame(
        {
            "pair": np.repeat(PAIRS, _BINS),
            "similarity": np.tile(np.arange(_BINS) / _BINS, len(PAIRS)),
            "share": (above / np.maximum(possible, 1)[:, None]).ravel(),
        }
    )
    marks = np.unique(np.quantile(counts, np.linspace(0, 1, _BINS), method="nearest"))
    neighbours = pd.DataFrame(
        {"neighbours": marks, "share": np.searchsorted(np.sort(counts), marks, "right") / len(counts)}
    )
    notes = [
        f"{len(members):,} of the {labelled.sum():,} labelled accounts are in a group. "
        f"{1 - counts.mean() / (len(members) - 1):.1%} of their pairs have a similarity of 0, and half of "
        f"them have at most {np.median(counts):,.0f} labelled neighbours above 0."
    ]
    if len(asked) < len(members):
        notes.append(f"The figures come from the neighbours of a sample of {len(asked):,} of them.")
    return Neighbourhoods(similarities[similarities["share"] > 0], neighbours, (*notes, *alike.notes))
