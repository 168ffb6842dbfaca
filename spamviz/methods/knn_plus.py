"""KNN+ (Xu et al. 2013, section 4.1, Algorithm 1).

The k labelled accounts whose groups are most like an account's own vote on it. Where fewer than k
have any likeness, the nearest accounts by indicators fill the places.
"""

from functools import partial

import numpy as np

from spamviz.dumps.labels import FAKE, UNKNOWN
from spamviz.methods.features import FEATURE_READS
from spamviz.methods.knn import K, by_vote, votes_by_indicators
from spamviz.methods.likeness import likeness
from spamviz.methods.method import Method, account_labels, for_everybody
from spamviz.methods.nearest import NOBODY, to_front
from spamviz.methods.standing import standing_out
from spamviz.methods.votes import Votes, tally_sentence
from spamviz.study import Study, step

SHORTLIST = 64


@step(likeness)
def _shortlists(study: Study) -> tuple[np.ndarray, np.ndarray]:
    """Each member's most similar members, labelled or not. Every fold and every k reads the same lists."""
    alike = study.get(likeness)
    return alike.most_similar(alike.accounts, np.ones(study.dump.reviewer_count, bool), SHORTLIST)


def votes(study: Study, accounts: np.ndarray) -> Votes:
    k, labelled, alike = study.value(K), study.get(account_labels) != UNKNOWN, study.get(likeness)
    voters, similarity = (
        np.full((len(accounts), k), NOBODY, np.int32),
        np.zeros((len(accounts), k), np.float32),
    )
    grouped = np.flatnonzero(np.isin(accounts, alike.accounts))
    listed, values = (
        part[np.searchsorted(alike.accounts, accounts[grouped])] for part in study.get(_shortlists)
    )
    able = (listed != NOBODY) & labelled[listed]
    voters[grouped], similarity[grouped] = to_front(listed, able, k, NOBODY), to_front(values, able, k, 0)

    cut_short = grouped[(voters[grouped, -1] == NOBODY) & (listed[:, -1] != NOBODY)]
    voters[cut_short], similarity[cut_short] = alike.most_similar(accounts[cut_short], labelled, k)

    vacant = np.flatnonzero(voters[:, -1] == NOBODY)
    if not len(vacant):
        return Votes(voters, similarity, alike.notes)
    fallback = votes_by_indicators(study, accounts[vacant])
    voters[vacant] = _filled(voters[vacant], fallback.voters)
    return Votes(voters, similarity, alike.notes + fallback.notes)


def _filled(chosen: np.ndarray, spare: np.ndarray) -> np.ndarray:
    """Lines 5 and 6. Nobody votes twice."""
    new = spare != NOBODY
    for voter in chosen.T:
        new &= spare != voter[:, None]
    return to_front(np.hstack([chosen, spare]), np.hstack([chosen != NOBODY, new]), chosen.shape[1], NOBODY)


_predict_some = partial(by_vote, votes)


def _explain(study: Study, accounts: np.ndarray) -> list[str]:
    labels, cast = study.get(account_labels), votes(study, accounts)
    fake, voters = cast.tally(labels)
    by_groups = cast.similarity > 0
    fake_by_groups = by_groups & (labels[cast.voters] == FAKE)
    alone = np.flatnonzero(~fake_by_groups.any(axis=1))
    standing = dict(zip(alone.tolist(), standing_out(study, accounts[alone]), strict=True))
    memberships = study.get(likeness).memberships(accounts)
    reasons = []
    for row, account in enumerate(accounts):
        sentences = [tally_sentence(fake[row], voters[row], "most like it")]
        if row in standing:
            sentences += ["No fake one is tied to it by a group, so this rests on indicators.", standing[row]]
        else:
            partners = cast.voters[row][fake_by_groups[row]]
            shared, own = _shared_products(study, account, partners)
            count, fakes = int(memberships[row]), len(partners)
            sentences.append(
                f"It is in {count:,} group{'s' * (count > 1)} of accounts with products in common. "
                f"{fakes} fake voter{'s' * (fakes > 1)} from the same or similar groups reviewed "
                f"{shared:,} of its {own:,} products."
            )
        reasons.append(" ".join(sentences).strip())
    return reasons


def _shared_products(study: Study, account: int, partners: np.ndarray) -> tuple[int, int]:
    dump = study.dump.evidence
    own = set(dump.product[dump.by_reviewer.of(account)].tolist())
    theirs = dump.product[np.concatenate([dump.by_reviewer.of(partner) for partner in partners])]
    return len(own.intersection(theirs.tolist())), len(own)


METHOD = Method(
    "knn-plus",
    "KNN+",
    "The k labelled accounts whose groups are most like an account's own vote (Xu et al. 2013).",
    for_everybody(_predict_some, K, _shortlists, *FEATURE_READS),
    needs=("reviewer", "product"),
    explain=_explain,
    predict_some=_predict_some,
    votes=votes,
)
