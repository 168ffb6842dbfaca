"""With no labels: one chain for everybody, and the accounts that it fits worst."""

from dataclasses import dataclass

import numpy as np

from spamviz.geo.chain import Chain
from spamviz.geo.sequences import STATES, sequences
from spamviz.study import Study, step
lazy from spamviz.geo.fitting import fit_chain

_BENEFIT_OF_DOUBT = 10  # ordinary reviews added to every track, so that short ones don't fill the top


@dataclass(frozen=True, eq=False)
class OneChain:
    """Arrays follow `accounts`."""

    chain: Chain
    accounts: np.ndarray
    log_likelihoods: np.ndarray
    surprise: np.ndarray  # the log-likelihood that a review falls short of the average by


@step(sequences, STATES)
def one_chain(study: Study) -> OneChain:
    accounts, observations = study.get(sequences)
    chain = fit_chain(observations, study.value(STATES))
    # Staying at one shop is rare too, but it is no travel: nearer than home counts as at home.
    travel = observations._replace(values=np.maximum(observations.values, chain.means[0]))
    fits, lengths = chain.log_likelihoods(travel), observations.lengths
    shortfall = lengths * fits.sum() / lengths.sum() - fits
    return OneChain(
        chain, accounts, chain.log_likelihoods(observations), shortfall / (lengths + _BENEFIT_OF_DOUBT)
    )
