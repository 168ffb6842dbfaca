"""k nearest neighbours by indicators: Xu's baseline, and what KNN+ falls back on."""

from dataclasses import dataclass

import numpy as np

from spamviz.dumps.labels import FAKE, UNKNOWN
from spamviz.methods.features import FEATURE_READS, Scale, features_of, training_sample
from spamviz.methods.method import Method, Prediction, account_labels, for_everybody
from spamviz.methods.nearest import NOBODY, Cut, grow_tree, nearest, to_front
from spamviz.methods.standing import standing_out
from spamviz.parameters import Parameter
from spamviz.study import Study

K = Parameter("k", 5, "Neighbours (k)", "How many labelled accounts vote.", low=1, high=200, slider_high=30)

MOST_VOTERS = 100_000
EXACT_PAIRS = 1_000_000_000  # the search is exact up to this many accounts times voters
LEAST_LEAF = 2_000


@dataclass(frozen=True)
class Votes:
    """A row for each account asked about, and a column for each of its k voters, the closest first."""

    voters: np.ndarray  # reviewer codes; NOBODY where there are too few labels
    similarity: np.ndarray  # Xu's equation 5; 0 for a voter chosen by indicators
    notes: tuple[str, ...] = ()

    def tally(self, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each account's votes for fake, and all its votes."""
        cast = self.voters != NOBODY
        return (cast & (labels[self.voters] == FAKE)).sum(axis=1), cast.sum(axis=1)

    def prediction(self, labels: np.ndarray, accounts: np.ndarray) -> Prediction:
        scores = np.full(len(labels), np.nan)
        scores[accounts] = np.divide(*self.tally(labels))
        return Prediction(scores, notes=self.notes)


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


def _predict_some(study: Study, accounts: np.ndarray) -> Prediction:
    return votes_by_indicators(study, accounts).prediction(study.get(account_labels), accounts)


def _explain(study: Study, accounts: np.ndarray) -> list[str]:
    fake, cast = votes_by_indicators(study, accounts).tally(study.get(account_labels))
    return [
        f"{tally_sentence(votes, voters, 'with the most similar indicators')} {standing}".strip()
        for votes, voters, standing in zip(fake, cast, standing_out(study, accounts), strict=True)
    ]


def tally_sentence(fake: int, cast: int, which: str) -> str:
    if cast == 1:
        return f"The labelled account {which} is {'fake' if fake else 'genuine'}."
    return f"{fake} of the {cast} labelled accounts {which} {'is' if fake == 1 else 'are'} fake."


METHOD = Method(
    "knn",
    "KNN",
    "The k labelled accounts with the most similar indicators vote.",
    for_everybody(_predict_some, K, *FEATURE_READS),
    explain=_explain,
    predict_some=_predict_some,
)
