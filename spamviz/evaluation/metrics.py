"""How well scores match the truth, split by split.

The scores are sorted once, so that the figures at a new threshold cost a few binary searches.
"""

from dataclasses import dataclass

import numpy as np
lazy import pandas as pd
lazy from scipy.special import stdtr

METRICS = {
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "mcc": "MCC",
    "accuracy": "Accuracy",
    "auc": "AUC",
    "average_precision": "Average precision",
    "base_rate": "Base rate",
}
MEANINGS = {
    "precision": "The share of the flagged that are fake; 0 if nothing is flagged.",
    "recall": "The share of the fake that are flagged.",
    "f1": "The harmonic mean of precision and recall.",
    "mcc": "Matthews correlation between flag and label: 0 is chance and 1 is perfect.",
    "accuracy": "The share judged right. Flagging nobody already gives 1 minus the base rate.",
    "auc": "Area under the ROC curve: how often a fake outscores a genuine one. 0.5 is chance.",
    "average_precision": "Area under the precision-recall curve. Chance gives the base rate.",
    "base_rate": "The share that is fake among those tested.",
}


@dataclass(frozen=True)
class Ranking:
    """The scores of the fake and of the genuine cases, each ascending. Neither is empty."""

    fake: np.ndarray
    genuine: np.ndarray

    @classmethod
    def of(cls, scores: np.ndarray, is_fake: np.ndarray) -> Ranking:
        return cls(np.sort(scores[is_fake]), np.sort(scores[~is_fake]))

    def flagged_at(self, thresholds: float | np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How many fake and how many genuine cases score at least each threshold."""
        return (
            len(self.fake) - np.searchsorted(self.fake, thresholds),
            len(self.genuine) - np.searchsorted(self.genuine, thresholds),
        )

    def auc(self) -> float:
        below, up_to = (np.searchsorted(self.genuine, self.fake, side) for side in ("left", "right"))
        return float((below + up_to).mean() / 2 / len(self.genuine))

    def average_precision(self) -> float:
        caught, accused = self.flagged_at(self.fake)
        return float((caught / (caught + accused)).mean())

    def curve(self, points: int = 100) -> dict[str, np.ndarray]:
        """The ROC and precision-recall curves, at thresholds spread over each class."""
        marks = np.linspace(0, 1, points)
        spread = [scores[(marks * (len(scores) - 1)).astype(int)] for scores in (self.fake, self.genuine)]
        thresholds = np.unique(np.concatenate(spread))[::-1]
        caught, accused = self.flagged_at(thresholds)
        return {
            "threshold": thresholds,
            "recall": caught / len(self.fake),
            "false_alarms": accused / len(self.genuine),
            "precision": caught / (caught + accused),
        }


@dataclass(frozen=True)
class Scorecard:
    """One method's record, with an entry for each split that has both classes."""

    rankings: tuple[Ranking, ...]
    auc: np.ndarray
    average_precision: np.ndarray
    own_flags: np.ndarray | None  # fake and genuine cases flagged, where the flag follows no threshold

    @classmethod
    def of(
        cls, split: np.ndarray, is_fake: np.ndarray, scores: np.ndarray, flagged: np.ndarray | None
    ) -> Scorecard:
        parts = [np.flatnonzero(split == number) for number in np.unique(split)]
        parts = [part for part in parts if 0 < is_fake[part].sum() < len(part)]
        rankings = tuple(Ranking.of(scores[part], is_fake[part]) for part in parts)
        own_flags = None
        if flagged is not None:
            own_flags = np.array([np.bincount(~is_fake[part], flagged[part], 2) for part in parts])
        return cls(
            rankings,
            np.array([ranking.auc() for ranking in rankings]),
            np.array([ranking.average_precision() for ranking in rankings]),
            own_flags,
        )

    def at(self, threshold: float) -> dict[str, np.ndarray]:
        """Each of METRICS, for each split. Precision passes over splits with no flag, unless none has one."""
        flags = self.own_flags
        if flags is None:
            flags = np.array([ranking.flagged_at(threshold) for ranking in self.rankings], float)
        caught, accused = flags.T
        fake, genuine = np.array([(len(each.fake), len(each.genuine)) for each in self.rankings], float).T
        flagged, everybody = caught + accused, fake + genuine
        return {
            "precision": _ratio(caught, flagged)[flagged > 0] if flagged.any() else np.zeros(len(fake)),
            "recall": caught / fake,
            "f1": 2 * caught / (flagged + fake),
            "mcc": _ratio(
                caught * genuine - accused * fake, np.sqrt(fake * genuine * flagged * (everybody - flagged))
            ),
            "accuracy": (caught + genuine - accused) / everybody,
            "auc": self.auc,
            "average_precision": self.average_precision,
            "base_rate": fake / everybody,
        }


def summarise(cards: dict[str, Scorecard], threshold: float) -> pd.DataFrame:
    """A row for each method: each metric's mean over the splits, and then its standard error."""
    figures = [card.at(threshold) for card in cards.values()]
    means = {metric: [each[metric].mean() for each in figures] for metric in METRICS}
    errors = {f"{metric}_se": [standard_error(each[metric]) for each in figures] for metric in METRICS}
    return pd.DataFrame({"method": list(cards), **means, **errors})


def with_errors(table: pd.DataFrame, prefix: str = "") -> pd.DataFrame:
    """`method` and each of METRICS as text, such as "0.912 ± 0.004"."""

    def cells(column: str) -> list[str]:
        pairs = zip(table[column], table[f"{column}_se"], strict=True)
        return [f"{mean:.3f}" + ("" if np.isnan(error) else f" ± {error:.3f}") for mean, error in pairs]

    return table[["method"]].assign(**{metric: cells(prefix + metric) for metric in METRICS})


def standard_error(values: np.ndarray) -> float:
    return float(values.std(ddof=1) / np.sqrt(len(values))) if len(values) > 1 else np.nan


def paired_p_value(first: np.ndarray, second: np.ndarray) -> float:
    """The two-tailed paired t-test of Xu's Table 2."""
    differences = first - second
    error = standard_error(differences)
    if error == 0:
        return float(not differences.any())
    return float(2 * stdtr(len(differences) - 1, -abs(differences.mean()) / error))


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return np.divide(top, bottom, out=np.zeros(len(top)), where=bottom > 0)
