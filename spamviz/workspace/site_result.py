"""Score a dump as part of a site: with its decisions, and with the names that it knows campaigns by."""

from collections.abc import Callable
from dataclasses import replace

from spamviz.methods.method import Method
from spamviz.methods.scoring import result_of
from spamviz.results.result import Result
from spamviz.study import Study
from spamviz.workspace.decisions import DecisionStore
from spamviz.workspace.identity import recognise
from spamviz.workspace.returning import returned
from spamviz.workspace.verdict_labels import decision_labels


def site_result(
    study: Study,
    method: Method,
    store: DecisionStore,
    result_of: Callable[[Study, Method], Result] = result_of,
) -> Result:
    # Only a result that knows no decisions can show what is new against a cleared account.
    undecided = recognise(result_of(replace(study, decisions=None), method), store)
    decisions = decision_labels(study.dump, store, without=returned(undecided, store))
    if decisions is None:
        return undecided
    return recognise(result_of(replace(study, decisions=decisions), method), store)
