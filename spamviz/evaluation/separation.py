"""How well each indicator and each set tells suspects from the rest (Xu et al. 2013, Figure 4)."""

from collections import defaultdict

import numpy as np
import pandas as pd
lazy from sklearn.linear_model import LogisticRegression
lazy from sklearn.pipeline import make_pipeline
lazy from sklearn.preprocessing import StandardScaler

from spamviz import progress
from spamviz.dumps.labels import FAKE, GENUINE, UNKNOWN
from spamviz.evaluation.distributions import Sides
from spamviz.evaluation.metrics import Ranking, standard_error
from spamviz.indicators.catalogue import INDICATORS, SET_TITLES, SETS
from spamviz.indicators.table import IndicatorTable

FOLDS = 5
# An AUC does not depend on the sides' sizes, and this many of each pin it down to about 0.005.
MOST_PER_SIDE = 5_000


def separation(table: IndicatorTable, sides: Sides, learn: bool = True) -> pd.DataFrame:
    """The out-of-fold AUC of a logistic regression on each indicator and each set, best first.

    Columns: `name`, `title`, `family` (or "set"), `auc`, its standard `error`, and for a single column
    whether suspects are `higher`. Each side needs FOLDS accounts. With `learn`, every fold chooses
    its own unigrams, from its training part.
    """
    random = np.random.default_rng(0)
    drawn = [random.permutation(np.sort(side))[:MOST_PER_SIDE] for side in sides.both]
    accounts = np.concatenate(drawn)
    suspect = np.arange(len(accounts)) < len(drawn[0])
    scaled = {name: columns.filled(accounts) for name, columns in table.columns.items()}
    higher = {
        name: bool(_slope(values, suspect) > 0) for name, values in scaled.items() if values.shape[1] == 1
    }

    aucs = defaultdict(list)
    for fold in range(FOLDS):
        training = np.arange(len(accounts)) % FOLDS != fold
        progress.report("Ranking the indicators", fold / FOLDS)
        inputs = dict(scaled)
        if learn:
            labels = np.full(table.reviewer_count, UNKNOWN, np.int8)
            labels[accounts[training]] = suspect[training]
            learned = table.learn(labels).columns
            inputs |= {name: learned[name].filled(accounts) for name in learned if name not in scaled}
        for name, values in (inputs | _sets(inputs)).items():
            progress.report("Ranking the indicators", fold / FOLDS)
            scores = _logistic_scores(values[training], suspect[training], values[~training])
            aucs[name].append(Ranking.of(scores, suspect[~training]).auc())

    ranked = pd.DataFrame(
        {
            "name": list(aucs),
            "title": [SET_TITLES.get(name) or INDICATORS[name].title for name in aucs],
            "family": ["set" if name in SETS else INDICATORS[name].family for name in aucs],
            "auc": [np.mean(folds) for folds in aucs.values()],
            "error": [standard_error(np.array(folds)) for folds in aucs.values()],
            "higher": pd.array([higher.get(name) for name in aucs], "boolean"),
        }
    )
    return ranked.sort_values("auc", ascending=False, kind="stable", ignore_index=True)


def telling_words(table: IndicatorTable, sides: Sides) -> pd.DataFrame:
    """The unigrams that these accounts give, best first, and the share of each side that uses each `word`."""
    labels = np.full(table.reviewer_count, UNKNOWN, np.int8)
    labels[sides.suspects], labels[sides.others] = FAKE, GENUINE
    chosen = table.learn(labels).columns.get("Unigrams")
    if chosen is None:
        return pd.DataFrame(columns=["word", "suspects", "others"])
    suspects, others = ((chosen.values[side] > 0).mean(axis=0) for side in sides.both)
    words = [name.removeprefix("Unigrams_") for name in chosen.names]
    return pd.DataFrame({"word": words, "suspects": suspects, "others": others})


def _sets(inputs: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Each set that the dump gives. One that adds nothing to a smaller set is left out."""
    named: dict[tuple[str, ...], str] = {}
    for name in sorted(SETS, key=lambda name: len(SETS[name])):
        if members := tuple(member for member in inputs if INDICATORS[member].family in SETS[name]):
            named.setdefault(members, name)
    return {name: np.hstack([inputs[member] for member in members]) for members, name in named.items()}


def _slope(column: np.ndarray, suspect: np.ndarray) -> float:
    return float(np.sign(column[suspect].mean() - column[~suspect].mean()))


def _logistic_scores(training: np.ndarray, suspect: np.ndarray, tested: np.ndarray) -> np.ndarray:
    # On one column only the slope's sign orders the accounts, and it is that of the difference in means.
    if training.shape[1] == 1:
        return tested[:, 0] * _slope(training, suspect)
    model = make_pipeline(StandardScaler(), LogisticRegression(solver="newton-cholesky", tol=1e-3))
    return model.fit(training.astype(np.float64), suspect).decision_function(tested)
