"""`auto`: campaigns with no labels, and a better ranking from any that there are.

The work is in `spamviz.campaigns`, as stages. The steps here run them on the keyed dump's engine.
"""

import numpy as np
import pyarrow as pa
lazy from scipy.special import expit

from spamviz.dumps.keyed import Keyed, Known, keyed, known
from spamviz.dumps.labels import BENIGN_BELOW, FAKE_ABOVE
from spamviz.engine.columns import fetched
from spamviz.engine.stages import Engine, Rows
from spamviz.methods.method import Method, Prediction
from spamviz.parameters import Parameter
from spamviz.study import Study, step
lazy from spamviz.campaigns.learning import is_sample, learn, profile
lazy from spamviz.campaigns.search import Search, search
lazy from spamviz.campaigns.weighing import log_odds, weigh
lazy from spamviz.results.ranking import review_log_odds

FALSE_DISCOVERY = Parameter(
    "false_discovery",
    0.05,
    "False-discovery level",
    "The largest share of flagged accounts that may be innocent, as far as the tests of chance can tell.",
    low=0.001,
    high=0.25,
    step=0.001,
)


@step()
def keyed_dump(study: Study) -> Keyed:
    return keyed(study.dump)


def engine_of(study: Study) -> Engine:
    return study.get(keyed_dump).engine


@step(keyed_dump)
def searched(study: Study) -> Search:
    return search(engine_of(study), study.get(keyed_dump))


@step(searched)
def weighed(study: Study) -> Rows:
    return weigh(engine_of(study), study.get(searched))


@step(weighed)
def profiled(study: Study) -> Rows:
    return profile(engine_of(study), study.get(searched).rows, study.get(weighed))


@step(keyed_dump, FAKE_ABOVE, BENIGN_BELOW, labels=True)
def lessons(study: Study) -> tuple[Known | None, Known | None]:
    """The labels file and the decisions, by key, with accounts labelled through their reviews too."""
    limits = study.value(FAKE_ABOVE), study.value(BENIGN_BELOW)
    rekey = study.get(keyed_dump).rekey
    labels, decisions = (
        rekey(known(study.dump, given, given.of_accounts(study.dump, *limits))) if given else None
        for given in (study.labels, study.decisions)
    )
    return labels, decisions


@step(profiled, lessons)
def learned(study: Study) -> Rows:
    labels, decisions = study.get(lessons)
    if not (labels or decisions):
        return study.get(weighed)
    engine = engine_of(study)
    accounts = learn(engine, study.get(searched).rows, study.get(profiled), labels, decisions)
    return engine.run(_without_features, accounts)


def _without_features(accounts: pa.Table) -> pa.Table:
    return accounts.drop_columns("features")


@step(learned, FALSE_DISCOVERY)
def predict(study: Study) -> Prediction:
    accounts, found = study.get(learned), study.get(searched)
    codes = pa.table({"reviewer": np.arange(study.dump.reviewer_count)})
    scores = expit(
        fetched(codes, "reviewer", accounts.append_column("odds", [log_odds(accounts)]), "odds", np.nan)
    )
    flagged = fetched(codes, "reviewer", found.dossier.members, "doubt", 1.0) <= study.value(FALSE_DISCOVERY)
    review_odds = review_log_odds(study.get(keyed_dump).reviews, accounts, found.rows, found.dossier)[0]
    return Prediction(scores, None if is_sample(study.get(lessons)[0]) else flagged, expit(review_odds))


METHOD = Method(
    "auto",
    "Automatic",
    "Finds rings, bursts and copied text that chance does not explain. "
    "It needs no labels, and learns from any.",
    predict,
    needs=(),
    needs_labels=False,
)
