"""k nearest neighbours by indicators: Xu's baseline, and what KNN+ falls back on."""

from collections.abc import Callable
from functools import partial

import numpy as np

from spamviz.dumps.labels import UNKNOWN
from spamviz.methods.features import FEATURE_READS, Scale, features_of, training_sample
from spamviz.methods.method import Method, Prediction, account_labels, for_everybody
from spamviz.methods.nearest import NOBODY, Cut, grow_tree, nearest, to_front
from spamviz.methods.standing import standing_out
from spamviz.methods.votes import Votes, tally_sentence
from spamviz.parameters import Parameter
from spamviz.study import Study

K = Parameter("k", 5, "Neighbours (k)", "How many labelled accounts vote.", low=1, high=200, slider_high=30)

MOST_VOTERS = 100_000
EXACT_PAIRS = 1_000_000_000  # the search is exact up to this many accounts times voters
LEAST_LEAF = 2_000


def votes_by_indicators(study: Study, accounts: np.ndarray) -> Votes:
    """The nearest labelled accounts. A labelled account does not vote for itself."""
    k, features = study.value(K), features_of(study)
    sample = training_sample(study, MOST_VOTERS, keep_rare=False).astype(np.int32)
    rows = features.rows(sample)
    scale = Scale.of(rows)
    points = scale(rows)
    tree = grow_tree(points, max(LEAST_LEAF, EXACT_PAIRS // study.dump.reviewer_count))
    voters = [np.empty((0, k), np.int32)]
    for chunk, rows in features.in_chunks(accounts):
        found = nearest(points, tree, scale(rows), k + 1)
        codes = np.where(found == NOBODY, NOBODY, sample[found])
        voters.append(to_front(codes, codes != chunk[:, None], k, NOBODY))
    notes = features.notes
    if isinstance(tree, Cut):
        notes += ("The search for nearest neighbours by indicators is approximate on a dump of this size.",)
    if len(sample) < (study.get(account_labels) != UNKNOWN).sum():
        notes += (
            f"Neighbours by indicators come from a sample of {len(sample):,} of the labelled accounts.",
        )
    return Votes(np.concatenate(voters), np.zeros((len(accounts), k), np.float32), notes)


def by_vote(votes: Callable[[Study, np.ndarray], Votes], study: Study, accounts: np.ndarray) -> Prediction:
    cast, scores = votes(study, accounts), np.full(study.dump.reviewer_count, np.nan)
    scores[accounts] = cast.shares(study.get(account_labels))
    return Prediction(scores, notes=cast.notes)


_predict_some = partial(by_vote, votes_by_indicators)


def _explain(study: Study, accounts: np.ndarray) -> list[str]:
    fake, cast = votes_by_indicators(study, accounts).tally(study.get(account_labels))
    return [
        f"{tally_sentence(votes, voters, 'with the most similar indicators')} {standing}".strip()
        for votes, voters, standing in zip(fake, cast, standing_out(study, accounts), strict=True)
    ]


METHOD = Method(
    "knn",
    "KNN",
    "The k labelled accounts with the most similar indicators vote.",
    for_everybody(_predict_some, K, *FEATURE_READS),
    explain=_explain,
    predict_some=_predict_some,
    votes=votes_by_indicators,
)
