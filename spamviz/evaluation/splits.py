"""Which accounts each round of an evaluation hides from the methods, and which it tests them on."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from spamviz.dumps.dump import ANONYMOUS, Dump
from spamviz.dumps.labels import FAKE, GENUINE, UNKNOWN, Labels
from spamviz.errors import InputError
from spamviz.methods.method import account_labels
from spamviz.parameters import Parameter
from spamviz.study import Study, step

FOLDS = Parameter(
    "folds", 10, "Folds", "Each fold is tested once, on a model that learned from the others.", low=2, high=20
)
SEED = Parameter("seed", 0, "Seed", "Another seed gives other splits.", high=2**32 - 1, slider_high=20)


@dataclass(frozen=True, eq=False)
class Splits:
    """Reviewer codes, one array a split. The tested accounts are among the hidden ones."""

    hidden: tuple[np.ndarray, ...]
    tested: tuple[np.ndarray, ...]
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.hidden)

    @cached_property
    def version(self) -> str:
        digest = hashlib.sha256()
        for accounts in (*self.hidden, *self.tested):
            digest.update(accounts.tobytes() + b"|")
        return digest.hexdigest()[:16]


def training_labels(dump: Dump, labels: Labels, hidden: np.ndarray) -> Labels:
    """The labels without those of the hidden accounts and of their reviews."""
    reviewers, reviews = labels.reviewers.copy(), labels.reviews.copy()
    reviewers[hidden] = UNKNOWN
    reviews[written_by(dump, hidden)] = UNKNOWN
    return Labels(reviewers, reviews)


def written_by(dump: Dump, accounts: np.ndarray) -> np.ndarray:
    """Whether each review is by one of these accounts."""
    among = np.zeros(dump.reviewer_count, bool)
    among[accounts] = True
    return among[dump.reviewer] & (dump.reviewer != ANONYMOUS)


@step(account_labels, labels=True)
def labelled_accounts(study: Study) -> np.ndarray:
    """Whether each account has a label or a labelled review. A mixed record is tested review by review."""
    labelled = study.get(account_labels) != UNKNOWN
    assert study.labels is not None
    authors = study.dump.reviewer[study.labels.reviews != UNKNOWN]
    labelled[authors[authors != ANONYMOUS]] = True
    return labelled


@step(account_labels, labelled_accounts, FOLDS, SEED)
def stratified_folds(study: Study) -> Splits:
    """Deal the labelled accounts into folds that have the same class shares."""
    labels, folds = study.get(account_labels), study.value(FOLDS)
    fake, genuine = int((labels == FAKE).sum()), int((labels == GENUINE).sum())
    if (fewest := min(fake, genuine)) < folds:
        remedy = f"Label more, or set folds={fewest}." if fewest >= FOLDS.low else "Label more."
        raise InputError(
            f"{folds} folds need at least {folds} labelled accounts of each class, "
            f"and there are {fake:,} fake and {genuine:,} genuine. {remedy}"
        )
    accounts = np.flatnonzero(study.get(labelled_accounts))
    accounts = np.random.default_rng(study.value(SEED)).permutation(accounts)
    # Dealing by size too keeps the folds even where a method judges only accounts with enough reviews.
    dealt = accounts[np.lexsort((study.dump.by_reviewer.sizes[accounts], labels[accounts]))]
    parts = tuple(np.sort(dealt[fold::folds]) for fold in range(folds))
    return Splits(parts, parts)
