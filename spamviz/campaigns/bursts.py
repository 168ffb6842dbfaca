"""Bursts: runs of reviews that throwaway accounts were hired to write.

Launches, sales and bad batches bring runs too. So each run is weighed under three explanations:
chance, an honest event, and hiring. They differ in the ratings and the kinds of account that they
bring on top of the product's usual reviews. How common hiring is, and what honest events look like
on this site, is fitted to all its runs by EM, which makes a run's `doubt` a local false-discovery rate.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, logit, logsumexp, softmax

from spamviz.campaigns.background import MARK_SETS, Background
from spamviz.campaigns.chance import MOST_DOUBT
from spamviz.campaigns.findings import MOST_INNOCENCE, Findings
from spamviz.campaigns.observations import BRIEF, JUST_JOINED, ONE_OFF, SHARED_DEVICE, UNVERIFIED, lean_of
from spamviz.campaigns.runs import LEAST_REVIEWS, scan
from spamviz.engine.stages import Engine, Rows

# Shares of one to five stars.
_HIRED = np.array([[0.002, 0.002, 0.004, 0.992 - five, five] for five in (0.98, 0.9, 0.78, 0.6)])
_COMPLAINTS = np.array(
    [[0.75, 0.15, 0.06, 0.02, 0.02], [0.58, 0.27, 0.12, 0.02, 0.01], [0.4, 0.3, 0.2, 0.05, 0.05]]
)
_SATISFIED = np.linspace(-2, 5.5, 16)  # log-odds of four or five stars
_KEEN, _KEEN_PRIOR = (
    np.array([-1.0, 0.0, 0.9, 2.2]),
    np.array([0.15, 0.6, 0.2, 0.05]),
)  # toward five, in log-odds
# Shares of established, brief and one-off accounts among hired ones.
_THROWAWAYS = np.array(
    [[0.005, 0.015, 0.98], [0.02, 0.13, 0.85], [0.04, 0.31, 0.65], [0.1, 0.5, 0.4], [0.2, 0.7, 0.1]]
)
# How much of an event has a mark for the event's sake, and how likely that is if honest and if hired.
_EXTRA = np.array([0.0, 0.2, 0.4, 0.6, 0.8, 0.97])
# Sales and launches bring newcomers for weeks. A product that gains for months gains all kinds of customer.
_NEWCOMERS = np.array([[0.35, 0.17, 0.16, 0.16, 0.14, 0.02], [0.8, 0.12, 0.05, 0.02, 0.008, 0.002]])
_WEEKS = 45  # days
# Of newcomers, the share that reviews one product only, and how likely that share is for each size of _EXTRA.
_ONCE = {
    1.0: [0.7, 0.7, 0.7, 0.7, 0.8, 0.998],
    0.75: [0.2, 0.2, 0.2, 0.2, 0.15, 0.001],
    0.45: [0.1, 0.1, 0.1, 0.1, 0.05, 0.001],
}
_MARK_PRIORS = {
    JUST_JOINED: ([0.35, 0.25, 0.2, 0.14, 0.05, 0.01], [0.15, 0.1, 0.15, 0.15, 0.2, 0.25]),
    UNVERIFIED: ([0.9, 0.05, 0.02, 0.01, 0.01, 0.01], [0.4, 0.03, 0.05, 0.12, 0.2, 0.2]),
    SHARED_DEVICE: ([0.98, 0.01, 0.004, 0.002, 0.002, 0.002], [0.6, 0.05, 0.1, 0.1, 0.08, 0.07]),
}
_PRIOR_RUNS, _PRIOR_HIRED = 12, 0.15


@dataclass
class _Trait:
    """One thing seen of each review, and the shares of its values that each kind of event would bring."""

    value: np.ndarray  # for each review
    usual: np.ndarray  # runs x values
    honest: np.ndarray  # runs x kinds x values
    honest_prior: np.ndarray  # runs x kinds; or short and long x kinds, to be fitted
    hired: np.ndarray
    hired_prior: np.ndarray
    fitted: bool = True


def find_bursts(engine: Engine, rows: Rows, background: Background, explained: np.ndarray) -> Findings:
    """`explained` are the rows of rings, which would cast suspicion on a launch that they joined."""
    runs, reviews = (
        engine.gather(part).to_pandas()
        for part in engine.run(scan, rows, by="product", background=background, explained=explained)
    )
    runs = runs.set_index("finding")
    if runs.empty:
        return Findings(runs.assign(doubt=1.0), reviews.assign(innocence=1.0))
    run = runs.index.get_indexer(reviews["finding"])
    seen = np.bincount(run)
    ordinary = np.minimum(runs["expected"].to_numpy() / seen, 0.98)
    traits = [_ratings(runs, reviews, background), *_accounts(reviews, len(runs), background)]

    def fit(trait: _Trait, shares: np.ndarray, ordinary: np.ndarray = ordinary) -> np.ndarray:
        """The log-likelihood of each run under each kind of event."""
        counts = np.zeros(trait.usual.shape)
        np.add.at(counts, (run, trait.value), 1)
        mixed = (ordinary[:, None] * trait.usual)[:, None] + (1 - ordinary)[:, None, None] * shares
        return (counts[:, None] * np.log(mixed)).sum(axis=2)

    honest, hired = (
        [fit(trait, trait.honest) for trait in traits],
        [fit(trait, trait.hired) for trait in traits],
    )
    # Products' popularity drifts, so a rate's surprise is discounted; and many spans were tried.
    tried = 100 * (seen + runs.filter(like="usual").sum(axis=1).to_numpy())
    p_value = np.minimum(tried / 25 * np.exp(-runs["surprise"].to_numpy()), 1)
    chance = (
        sum(fit(trait, trait.usual[:, None])[:, 0] for trait in traits)
        + np.log(tried)
        - 0.8 * runs["surprise"].to_numpy()
    )
    doubt, styles = _doubts(
        chance,
        honest,
        traits,
        hired,
        (runs["days"] > _WEEKS).to_numpy(np.int64),
    )

    # Given that the run was hired, the odds that a review is one of those that would have come anyway.
    odds = (ordinary / (1 - ordinary))[run]
    for trait, posterior in zip(traits, styles, strict=True):
        shares = (softmax(posterior, axis=1)[:, :, None] * trait.hired).sum(axis=1)
        odds *= (trait.usual / shares)[run, trait.value]
    reviews["innocence"] = odds / (1 + odds)
    alike = lean_of(reviews["stars"].to_numpy()) == runs["lean"].to_numpy()[run]
    like_share = np.where(
        runs["lean"] > 0, traits[0].usual[:, 3:].sum(axis=1), traits[0].usual[:, :2].sum(axis=1)
    )
    runs = runs.assign(
        doubt=doubt, p_value=p_value, expected=runs["expected"] * like_share, like_share=like_share
    )
    runs = runs.assign(seen=np.bincount(run, alike).astype(np.int64), everything=seen)
    near_misses = reviews[["row"]].assign(chance=(1 - doubt[run]) * (1 - reviews["innocence"]))[alike]
    reviews = reviews[alike & (doubt[run] <= MOST_DOUBT) & (reviews["innocence"] <= MOST_INNOCENCE)]
    reviews = reviews[reviews.groupby("finding")["row"].transform("size") >= LEAST_REVIEWS]
    near_misses = near_misses[(near_misses["chance"] >= 0.1) & ~near_misses["row"].isin(reviews["row"])]
    return Findings(runs.loc[reviews["finding"].unique()], reviews, near_misses)


def _doubts(
    chance: np.ndarray,
    honest: list[np.ndarray],
    traits: list[_Trait],
    hired: list[np.ndarray],
    long: np.ndarray,
) -> tuple[np.ndarray, list[np.ndarray]]:
    """From log-likelihoods, the chance that each run was not hired, and the log-odds of each way to be.

    Honest events are fitted apart for short and long runs.
    """
    group = np.eye(2)[long].T
    priors = [trait.honest_prior[long] if trait.fitted else trait.honest_prior for trait in traits]
    hired_share = np.full(len(long), _PRIOR_HIRED)
    habits = [trait.hired_prior for trait in traits]
    for _ in range(15):
        styles = [likelihood + np.log(habit) for likelihood, habit in zip(hired, habits, strict=True)]
        bought = sum(logsumexp(style, axis=1) for style in styles)
        kinds = [likelihood + np.log(prior) for likelihood, prior in zip(honest, priors, strict=True)]
        event = sum(logsumexp(kind, axis=1) for kind in kinds) + np.log(1 - hired_share)
        _, as_honest, as_hired = softmax(np.array([chance, event, bought + np.log(hired_share)]), axis=0)
        events = group @ (as_hired + as_honest) + _PRIOR_RUNS
        hired_share = ((group @ as_hired + _PRIOR_RUNS * _PRIOR_HIRED) / events)[long]
        for place, trait in enumerate(traits):
            habits[place] = as_hired @ softmax(styles[place], axis=1) + _PRIOR_RUNS * trait.hired_prior
            habits[place] /= habits[place].sum()
            if trait.fitted:
                weights = (group * as_honest) @ softmax(
                    kinds[place], axis=1
                ) + _PRIOR_RUNS * trait.honest_prior
                priors[place] = (weights / weights.sum(axis=1, keepdims=True))[long]
    return np.round(1 - as_hired, 9), styles


def _ratings(runs: pd.DataFrame, reviews: pd.DataFrame, background: Background) -> _Trait:
    """An honest event rates as the product deserves, give or take, or else it is a wave of complaints."""
    site = background.star_shares
    satisfied, keen = np.repeat(_SATISFIED, len(_KEEN)), np.tile(np.arange(len(_KEEN)), len(_SATISFIED))
    fives, happy = expit(np.log(site[4] / site[3]) + _KEEN[keen])[:, None], expit(satisfied)[:, None]
    by_quality = np.hstack([(1 - happy) * site[:3] / site[:3].sum(), happy * (1 - fives), happy * fives])
    # Most products are near the site's mix, and a few are loved by nearly all. An event may lift the mood.
    prior = _near(satisfied - logit(site[3:].sum()), 2.0) + np.log(_KEEN_PRIOR[keen])
    quality = softmax(prior + runs.filter(like="usual").to_numpy() @ np.log(by_quality).T, axis=1)
    mood = softmax(_near(satisfied - satisfied[:, None] - 0.4, 1.3) - 2.5 * abs(keen - keen[:, None]), axis=1)
    complaints = np.full((len(runs), len(_COMPLAINTS)), 0.1 / len(_COMPLAINTS))
    return _Trait(
        value=reviews["stars"].to_numpy() - 1,
        usual=quality @ by_quality,
        honest=np.vstack([by_quality, _COMPLAINTS])[None],
        honest_prior=np.hstack([0.9 * quality @ mood, complaints]),
        hired=np.where(runs["lean"].to_numpy()[:, None, None] > 0, _HIRED, _HIRED[:, ::-1]),
        hired_prior=np.array([0.4, 0.3, 0.2, 0.1]),
        fitted=False,
    )


def _near(distance: np.ndarray, width: float) -> np.ndarray:
    """The log of a bell with heavy tails."""
    return -2 * np.log1p((distance / width) ** 2)


def _accounts(reviews: pd.DataFrame, runs: int, background: Background) -> list[_Trait]:
    """The length of the accounts' history, and each further mark that the dump has."""
    marks, every, site = reviews["marks"].to_numpy(), np.arange(MARK_SETS), background.mix.sum(axis=1)

    def history(marks: np.ndarray) -> np.ndarray:
        return (marks & BRIEF > 0).astype(np.int64) + (marks & ONE_OFF > 0)

    def with_extra(usual: np.ndarray, extra: np.ndarray) -> np.ndarray:
        return ((1 - _EXTRA)[:, None] * usual + _EXTRA[:, None] * extra)[None]

    usual = (np.bincount(history(every), site) + 1) / (site.sum() + 3)
    # Where nearly every account is a one-off, hired ones are too, and that tells nothing.
    throwaways = np.where(_THROWAWAYS[:, -1:] >= usual[-1], _THROWAWAYS, usual)
    newcomers = np.hstack([with_extra(usual, np.array([0, 1 - once, once])) for once in _ONCE])
    honest_prior = np.hstack([_NEWCOMERS * chance for chance in _ONCE.values()])
    hired_prior = np.array([0.35, 0.25, 0.2, 0.12, 0.08])
    traits = [
        _Trait(
            history(marks),
            np.tile(usual, (runs, 1)),
            newcomers,
            honest_prior,
            throwaways[None],
            hired_prior,
        )
    ]
    for mark, (honest, hired) in _MARK_PRIORS.items():
        if marked := site[every & mark > 0].sum():
            usual = np.array([site.sum() - marked + 1, marked + 1]) / (site.sum() + 2)
            value, shares = (marks & mark > 0).astype(np.int64), with_extra(usual, np.array([0, 1]))
            traits.append(
                _Trait(
                    value,
                    np.tile(usual, (runs, 1)),
                    shares,
                    np.array([honest, honest]),
                    shares,
                    np.array(hired),
                )
            )
    return traits
