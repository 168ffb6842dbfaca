"""Methods side by side, on the same splits and the same accounts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
lazy import pandas as pd

from spamviz.dumps.dump import Dump
from spamviz.dumps.labelling import own_labels, read_labels
from spamviz.dumps.labels import FAKE, UNKNOWN
from spamviz.errors import InputError
from spamviz.evaluation.bfs import bfs_splits
from spamviz.evaluation.metrics import Ranking, Scorecard, paired_p_value, summarise
from spamviz.evaluation.splits import Splits, stratified_folds
from spamviz.evaluation.trial import Answers, Trial, trial_of
from spamviz.methods.catalogue import METHODS, method_named
from spamviz.methods.method import THRESHOLD, Method, account_labels
from spamviz.parameters import Parameter, check_settings
from spamviz.study import Step, Study

SPLITS: dict[str, Step[Splits]] = {"folds": stratified_folds, "bfs": bfs_splits}
SPLIT = Parameter(
    "split", "folds", "Split",
    "folds: random parts with equal class shares. bfs: test on one region of the colluder graph, grown by "
    "breadth-first search, away from all training labels.",
    choices=tuple(SPLITS),
)  # fmt: skip

FLATTERY = (
    "Random folds flatter {}: most of a tested account's partners keep their labels. "
    "The BFS split shows how a ring that nobody has labelled would fare."
)
_READ_NEIGHBOURS = ("auto", "knn-plus", "collective")


@dataclass(frozen=True)
class Level:
    """The methods' answers on the same accounts, or on the same reviews. Dicts are by method name."""

    is_fake: np.ndarray
    answers: dict[str, Answers]
    cards: dict[str, Scorecard]
    curves: dict[str, dict[str, np.ndarray]]  # over all splits together

    @classmethod
    def of(cls, answers: dict[str, Answers], labels: np.ndarray) -> Level | None:
        """None if no split has both classes among the cases that every method can judge."""
        first = next(iter(answers.values()))
        shared = (labels[first.code] != UNKNOWN) & np.isfinite([each.score for each in answers.values()]).all(
            axis=0
        )
        answers = {name: each.where(shared) for name, each in answers.items()}
        is_fake = labels[first.code[shared]] == FAKE
        cards = {
            name: Scorecard.of(each.split, is_fake, each.score, each.flagged)
            for name, each in answers.items()
        }
        if not next(iter(cards.values())).rankings:
            return None
        return cls(
            is_fake,
            answers,
            cards,
            {name: Ranking.of(each.score, is_fake).curve() for name, each in answers.items()},
        )

    def summary(self, threshold: float) -> pd.DataFrame:
        return summarise(self.cards, threshold)

    def p_values(self, threshold: float, metric: str = "f1") -> pd.DataFrame:
        """Paired t-tests between the methods, as a square table."""
        values = {name: card.at(threshold)[metric] for name, card in self.cards.items()}
        tests = [
            [np.nan if one is other else paired_p_value(one, other) for other in values.values()]
            for one in values.values()
        ]
        return pd.DataFrame(tests, index=list(values), columns=list(values))

    def cell(self, method: str, threshold: float, fake: bool, flagged: bool) -> np.ndarray:
        """Which answers lie in one cell of the confusion matrix."""
        return (self.is_fake == fake) & (self.answers[method].flags(threshold) == flagged)


@dataclass(frozen=True)
class Comparison:
    accounts: Level
    reviews: Level | None  # where reviews have labels
    splits: int
    tested: int  # distinct accounts
    notes: tuple[str, ...]

    def table(self, threshold: float) -> pd.DataFrame:
        """What `evaluate` gives."""
        table = self.accounts.summary(threshold).assign(accounts=self.tested, splits=self.splits)
        if len(table) > 1:
            table = table.join(self.accounts.p_values(threshold).add_prefix("p_vs_"), on="method")
        if self.reviews:
            table = table.join(
                self.reviews.summary(threshold).set_index("method").add_prefix("review_"), on="method"
            )
        table.attrs["notes"] = list(self.notes)
        return table


def evaluate(
    dump: Dump,
    labels: Any = None,
    methods: str | Iterable[str] | None = None,
    split: str = "folds",
    **settings: Any,
) -> pd.DataFrame:
    """Test methods on labels that they were not shown, and give a row for each.

    `labels` is a path or a DataFrame; without it, the dump's label column serves. Without `methods`,
    all that suit the dump run. `split` is "folds" or "bfs". Each metric is a mean over the splits,
    with its standard error as `METRIC_se`. `p_vs_METHOD` is the paired t-test on F1, and with labels
    on reviews the metrics come again as `review_METRIC`. Read `attrs["notes"]` beside the figures.
    """
    return evaluate_with(dump, labels, methods, {SPLIT.name: split, **settings})


def evaluate_with(
    dump: Dump, labels: Any, methods: str | Iterable[str] | None, settings: dict[str, Any]
) -> pd.DataFrame:
    names = [methods] if isinstance(methods, str) else [] if methods is None else list(methods)
    chosen = list(dict.fromkeys(map(method_named, names))) or list(METHODS.values())
    study = Study(dump, check_settings(settings, parameters_of(chosen, SPLIT.check(settings[SPLIT.name]))))
    dump.require("reviewer", to="evaluate methods")
    known = own_labels(dump) if labels is None else read_labels(dump, labels)
    if known is None:
        raise InputError(
            "Evaluating needs labels, and the dump has no label column. Give a file with the columns "
            "label (1 is fake, 0 is genuine) and reviewer or review_id."
        )
    study = replace(study, labels=known)
    comparison = compare(study, chosen, lenient=not names, least_judged=0 if names else 0.5)
    table = comparison.table(study.value(THRESHOLD))
    if dump.generated:
        table.attrs["notes"].append("The dump is generated, so these figures say nothing of any real site.")
    return table


def parameters_of(methods: Sequence[Method], split: str) -> list[Parameter[Any]]:
    """Every parameter that comparing these methods reads."""
    own = [parameter for method in methods for parameter in method.parameters]
    return list(dict.fromkeys([SPLIT, *own, *SPLITS[split].parameters]))


def splits_of(study: Study) -> Splits:
    return study.get(SPLITS[study.value(SPLIT)])


def compare(
    study: Study, methods: Sequence[Method], lenient: bool = False, least_judged: float = 0
) -> Comparison:
    """With `lenient`, a method that can't run is left out with a note.

    So is one that can judge a smaller share of the accounts than `least_judged`.
    """
    splits, labels = splits_of(study), study.get(account_labels)
    trials, notes = _trials(study, methods, splits, lenient, least_judged)
    accounts = Level.of({name: trial.accounts for name, trial in trials.items()}, labels)
    tested = np.unique(np.concatenate(splits.tested))
    offered = int((labels[tested] != UNKNOWN).sum())
    narrow = " and ".join(
        METHODS[name].title for name, trial in trials.items() if np.isnan(trial.accounts.score).any()
    )
    if accounts is None:
        raise InputError(
            f"No split has both a fake and a genuine account that {narrow} can judge. "
            "Label more such accounts, use fewer folds, or leave that method out."
        )
    judged = len(np.unique(next(iter(accounts.answers.values())).code))
    if judged < offered:
        notes.append(
            f"{narrow} can judge only {judged:,} of the {offered:,} labelled accounts, "
            "so every figure here is on those."
        )
    usable = len(next(iter(accounts.cards.values())).rankings)
    if usable < len(splits):
        notes.append(
            f"Only {usable} of the {len(splits)} splits hold both classes; the figures are from those."
        )
    flattered = [METHODS[name].title for name in trials if name in _READ_NEIGHBOURS]
    if flattered and study.value(SPLIT) == "folds":
        notes.append(FLATTERY.format(", ".join(flattered)))
    assert study.labels is not None
    reviews = Level.of({name: trial.reviews for name, trial in trials.items()}, study.labels.reviews)
    return Comparison(accounts, reviews, usable, judged, tuple(dict.fromkeys([*splits.notes, *notes])))


def _trials(
    study: Study, methods: Sequence[Method], splits: Splits, lenient: bool, least_judged: float
) -> tuple[dict[str, Trial], list[str]]:
    if not lenient:
        for method in methods:
            study.dump.require(*method.needs, to=f"run {method.name}")
    trials, notes = {}, []
    for method in methods:
        try:
            study.dump.require(*method.needs, to="run it")
            trial = trial_of(study, method, splits)
        except InputError as error:
            if not lenient:
                raise
            notes.append(f"{method.title} is left out. {error}")
            continue
        if (share := np.isfinite(trial.accounts.score).mean()) < least_judged:
            notes.append(
                f"{method.title} is left out: it can judge only {share:.0%} of the labelled accounts. "
                "Name it to compare the methods on those."
            )
            continue
        trials[method.name] = trial
        notes += trial.notes
    if not trials:
        raise InputError(" ".join(notes))
    return trials, notes
