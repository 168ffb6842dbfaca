"""Collective classification on the colluder graph (Xu et al. 2013, section 4.2.2, Algorithm 2).

An SVM gives each account a belief φ from its own indicators. Each round then proposes

    p(label) ∝ φ(label) × exp(Σ weight × neighbour's p(label))

and in round q of M the most confident q / M of the unlabelled nodes take their proposal. The printed
line 5 has φ inside the sum, which would cost an account without neighbours its own evidence.
"""

import numpy as np
lazy from scipy.sparse import csr_array
lazy from scipy.special import expit, logit

from spamviz.collusion.graph import graph
from spamviz.dumps.labels import FAKE, GENUINE, UNKNOWN
from spamviz.methods.learner import predict_with
from spamviz.methods.method import Method, Prediction, account_labels, for_everybody
from spamviz.methods.nearest import strongest
from spamviz.methods.standing import standing_out
from spamviz.methods.svm import fitted_svm
from spamviz.methods.votes import Votes
from spamviz.parameters import Parameter
from spamviz.study import Study, step

ITERATIONS = Parameter(
    "iterations", 10, "Iterations", "Rounds in which linked accounts sway each other; 0 is the plain SVM.",
    high=1_000, slider_high=30,
)  # fmt: skip
SHOWN = 20


@step(graph)
def link_weights(study: Study) -> csr_array:
    return study.get(graph).matrix()


def infer(weights: csr_array, beliefs: np.ndarray, free: np.ndarray, iterations: int) -> np.ndarray:
    """The probabilities of fake after the rounds. Only the codes in `free` may change."""
    if not len(free):
        return beliefs
    beliefs, links = beliefs.copy(), weights[free]
    own = logit(np.clip(beliefs[free], 1e-12, 1 - 1e-12))
    for turn in range(1, iterations + 1):
        log_odds = own + links @ (2 * np.nan_to_num(beliefs, nan=0.5) - 1)
        confidence, places = np.abs(log_odds), -(-len(free) * turn // iterations)
        # All who tie for the last place take it, so that no id decides.
        taken = confidence >= np.partition(confidence, -places)[-places] - 1e-9
        beliefs[free[taken]] = expit(log_odds[taken])
    return beliefs


def _predict_some(study: Study, accounts: np.ndarray) -> Prediction:
    labels, nodes = study.get(account_labels), study.get(graph).nodes
    needed = np.union1d(accounts, nodes)
    local = predict_with(fitted_svm, study, needed[labels[needed] == UNKNOWN])
    beliefs = np.where(labels == UNKNOWN, local.scores, labels == FAKE)
    free = nodes[labels[nodes] == UNKNOWN]
    return Prediction(
        infer(study.get(link_weights), beliefs, free, study.value(ITERATIONS)), notes=local.notes
    )


def _votes(study: Study, accounts: np.ndarray) -> Votes:
    links = study.get(link_weights)[accounts]
    note = f"Every linked account has a say, in proportion to its weight; the {SHOWN} heaviest are listed."
    return Votes(*strongest(links.indptr, links.indices, links.data, SHOWN), (note,))


def _explain(study: Study, accounts: np.ndarray) -> list[str]:
    labels, scores = study.get(account_labels), study.get(METHOD.predict).scores
    linked = (study.get(link_weights)[accounts] > 0).astype(np.int32)
    suspected = (labels == UNKNOWN) & (scores >= 0.5)
    counts = [linked @ kind.astype(np.int32) for kind in (labels == FAKE, labels == GENUINE, suspected)]
    partners, alone = np.diff(linked.indptr), predict_with(fitted_svm, study, accounts).scores[accounts]
    reasons = []
    for row, standing in enumerate(standing_out(study, accounts)):
        sentences = ["It is labelled fake."] if labels[accounts[row]] == FAKE else []
        if partners[row]:
            fake, genuine, others = (count[row] for count in counts)
            sentences.append(
                f"Shared products link it to {partners[row]:,} account{'s' * int(partners[row] > 1)}: "
                f"{fake:,} labelled fake, {genuine:,} labelled genuine, and {others:,} suspected."
            )
        sentences += [f"Its own indicators give a score of {alone[row]:.2f}.", standing]
        reasons.append(" ".join(sentences).strip())
    return reasons


METHOD = Method(
    "collective",
    "Collective",
    "Starts from the SVM; accounts that reviewed the same products then sway each other (Xu et al. 2013).",
    for_everybody(_predict_some, ITERATIONS, link_weights, fitted_svm),
    needs=("reviewer", "product"),
    explain=_explain,
    predict_some=_predict_some,
    votes=_votes,
)
