"""SpamTracer: one hidden Markov chain of review radii for fake accounts, and one for genuine ones.

    P(fake | radii) ∝ P(radii | fake chain) × prior

Deng et al., "SpamTracer: Manual Fake Review Detection for O2O Commercial Platforms by Using
Geolocation Features", section 3.4.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from spamviz.dumps.labels import FAKE, GENUINE
from spamviz.engine.kernels import together
from spamviz.errors import InputError
from spamviz.geo.chain import Chain
from spamviz.geo.cities import CITY_KM
from spamviz.geo.habits import habits
from spamviz.geo.places import places
from spamviz.geo.sequences import MIN_REVIEWS, STATES, sequences
from spamviz.geo.sphere import in_words
from spamviz.methods.method import Method, Prediction, account_labels, too_few
from spamviz.parameters import Parameter
from spamviz.study import Study, step
lazy from spamviz.geo.fitting import fit_chain

PRIOR: Parameter[float | None] = Parameter(
    "prior", None, "Prior", "The share of accounts expected to be fake; by default, their share in training.",
    low=0.001, high=0.999, step=0.001,
)  # fmt: skip

_FEW_TRAVEL = 0.02  # the share of reviews away from home below which the tracks have little to tell


@dataclass(frozen=True, eq=False)
class TwoChains:
    """Arrays follow `accounts`: the reviewer codes with enough located reviews."""

    fake: Chain
    genuine: Chain
    accounts: np.ndarray
    labels: np.ndarray
    under_fake: np.ndarray  # log-likelihoods
    under_genuine: np.ndarray

    @property
    def training_share(self) -> float:
        return (self.labels == FAKE).sum() / np.isin(self.labels, (FAKE, GENUINE)).sum()

    def log_odds(self, prior: float | None) -> np.ndarray:
        share = self.training_share if prior is None else prior
        return self.under_fake - self.under_genuine + np.log(share / (1 - share))

    def scores(self, prior: float | None) -> np.ndarray:
        """Equation 2."""
        return np.exp(-np.logaddexp(0, -self.log_odds(prior)))


@step(sequences, account_labels, STATES)
def two_chains(study: Study) -> TwoChains:
    accounts, observations = study.get(sequences)
    labels = study.get(account_labels)[accounts]
    for name, label in (("fake", FAKE), ("genuine", GENUINE)):
        if not (labels == label).any():
            raise InputError(
                f"No account labelled {name} has {study.value(MIN_REVIEWS)} located reviews (min_reviews), "
                "so SpamTracer has nothing to fit that chain to."
            )

    def learn(label: int) -> tuple[Chain, np.ndarray]:
        chain = fit_chain(observations.only(labels == label), study.value(STATES))
        return chain, chain.log_likelihoods(observations)

    (fake, under_fake), (genuine, under_genuine) = together(partial(learn, FAKE), partial(learn, GENUINE))
    return TwoChains(fake, genuine, accounts, labels, under_fake, under_genuine)


@step(two_chains, habits, PRIOR)
def predict(study: Study) -> Prediction:
    model = study.get(two_chains)
    scores = np.full(study.dump.reviewer_count, np.nan)
    scores[model.accounts] = model.scores(study.value(PRIOR))
    return Prediction(scores, notes=(*limits(study, model), *study.get(places).notes))


def limits(study: Study, model: TwoChains) -> list[str]:
    """What a reader of these scores should know."""
    notes = []
    if study.get(habits).away_share(model.accounts) < _FEW_TRAVEL:
        notes.append(
            f"Hardly any review is more than {CITY_KM} km from its account's centre. "
            "SpamTracer needs accounts that travel, so expect little from it here."
        )
    if study.dump.names_only:
        notes.append("Accounts are known only by display name, so one track may be that of several people.")
    return [*notes, *too_few(model.labels)]


def explain(study: Study, accounts: np.ndarray) -> list[str]:
    return reasons(study, study.get(two_chains), accounts)


def reasons(study: Study, model: TwoChains, accounts: np.ndarray) -> list[str]:
    """For each reviewer code, its travel beside that of the labelled accounts."""
    seen = study.get(habits)
    genuine, fake = (model.accounts[model.labels == label] for label in (GENUINE, FAKE))
    usual_km, usual_away, usual_crossings = (
        f"(genuine accounts: {measure(genuine)}, fake ones: {measure(fake)})."
        for measure in (
            lambda codes: in_words(np.median(seen.typical_km[codes])),
            lambda codes: f"{seen.away_share(codes):.0%}",
            lambda codes: f"{seen.crossing_share(codes):.0%}",
        )
    )
    log_ratios = np.full(study.dump.reviewer_count, np.nan)
    log_ratios[model.accounts] = model.under_fake - model.under_genuine

    def sentences(log_ratio: float, reviews: int, away: int, crossings: int, km: float) -> str:
        if np.isnan(log_ratio):
            return f"Too few of its reviews have a place to judge its travel: {reviews}."
        better, worse = ("fake", "genuine") if log_ratio > 0 else ("genuine", "fake")
        text = (
            f"The places and order of its {reviews:,} located reviews are {_times(abs(log_ratio))} as likely "
            f"for a {better} account as for a {worse} one. "
            f"A typical review is {in_words(km)} from its centre {usual_km}"
        )
        if away:
            text += (
                f" It wrote {away:,} ({away / reviews:.0%}) more than {CITY_KM} km away {usual_away}"
                f" It switched between home and away in {crossings:,} of its {reviews - 1:,} moves, "
                f"{crossings / (reviews - 1):.0%} {usual_crossings}"
            )
        return text

    columns = (log_ratios, seen.reviews, seen.away, seen.crossings, seen.typical_km)
    return list(map(sentences, *(column[accounts].tolist() for column in columns), strict=True))


def _times(log_ratio: float) -> str:
    if log_ratio > np.log(1e6):
        return "over a million times"
    return f"{float(f'{np.exp(log_ratio):.2g}'):,g} times"


METHOD = Method(
    name="spamtracer",
    title="SpamTracer",
    help="Two hidden Markov chains over each review's distance from the account's home. It needs places.",
    predict=predict,
    needs=("reviewer", "date"),
    explain=explain,
)
