"""The main job: from a dump and a method to a Result."""

from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
import pyarrow as pa
from scipy.special import logit

from spamviz import progress
from spamviz.campaigns.dossier import EMPTY
from spamviz.campaigns.learning import is_sample, learning_notes
from spamviz.campaigns.verdicts import conclude
from spamviz.campaigns.weighing import MODEL
from spamviz.dumps.dump import ANONYMOUS, Dump
from spamviz.dumps.keyed import Known, known
from spamviz.dumps.labelling import read_labels
from spamviz.dumps.labels import Labels
from spamviz.engine.columns import looked_up
from spamviz.engine.kernels import together
from spamviz.engine.stages import LocalEngine
from spamviz.errors import InputError
from spamviz.methods import auto
from spamviz.methods.auto import FALSE_DISCOVERY, engine_of
from spamviz.methods.catalogue import method_named
from spamviz.methods.method import THRESHOLD, Method
from spamviz.parameters import check_settings
from spamviz.results.flagging import at_level
from spamviz.results.ordering import by_flagged_share, ordered
from spamviz.results.ranking import Ranking, rank
from spamviz.results.result import Result, Run
from spamviz.study import Step, Study, step

_SURE = 1e-9  # how near to 0 or 1 a score may be before its log-odds are infinite


def study_of(dump: Dump, labels: Any, method: str, settings: dict[str, Any]) -> tuple[Study, Method]:
    if not isinstance(dump, Dump):
        raise InputError("score takes a dump. Read the files first: spamviz.score(spamviz.load(...)).")
    chosen = method_named(method)
    checked = check_settings(settings, chosen.parameters)
    if labels is not None and not isinstance(labels, Labels):
        labels = read_labels(dump, labels)
    return Study(dump, checked, labels), chosen


def result_of(study: Study, method: Method) -> Result:
    study.dump.require(*method.needs, to=f"run {method.name}")
    ranking = study.get(_ranked_by_auto if method is auto.METHOD else _ranked_by(method))
    tables = at_level(LocalEngine(), ranking, study.value(FALSE_DISCOVERY))
    tables["products"] = by_flagged_share(tables["products"])
    return Result(tables, run_of(study, method))


def run_of(study: Study, method: Method) -> Run:
    dump = study.dump
    settings = {parameter.name: study.value(parameter) for parameter in method.parameters}
    run = Run(method.name, settings, sorted(dump.roles), dump.fingerprint)
    if method is auto.METHOD:
        found, (labels, decisions) = study.get(auto.searched), study.get(auto.lessons)
        notes = [*found.notes, *learning_notes(labels, decisions)]
        run = replace(run, unchecked=found.unchecked, notes=notes, probability=is_sample(labels))
    else:
        reason = f"the method {method.name} scores accounts and looks for no campaigns"
        unchecked = dict.fromkeys(("ring", "burst", "copies"), reason)
        run = replace(run, unchecked=unchecked, notes=list(study.get(method.predict).notes), probability=True)
    return replace(run, names_only=dump.names_only, generated=dump.generated)


def _decisions(study: Study) -> Known | None:
    rekey = study.get(auto.keyed_dump).rekey
    return rekey(known(study.dump, study.decisions, study.decisions.reviewers)) if study.decisions else None


@step(auto.learned, THRESHOLD)
def _ranked_by_auto(study: Study) -> Ranking:
    return ordered(auto_ranking(study))


def auto_ranking(study: Study) -> Ranking:
    """In no order, on whichever engine holds the dump."""
    engine = engine_of(study)
    found, accounts = study.get(auto.searched), study.get(auto.learned)
    progress.report("Ranking", 0.9)
    threshold = study.value(THRESHOLD) if is_sample(study.get(auto.lessons)[0]) else None
    accounts = conclude(engine, found.rows, accounts, threshold)
    return rank(engine, study.get(auto.keyed_dump), accounts, found.rows, found.dossier, _decisions(study))


@cache
def _ranked_by(method: Method) -> Step[Ranking]:
    @step(method.predict, THRESHOLD, labels=True)
    def ranked(study: Study) -> Ranking:
        prediction, keyed = together(partial(study.get, method.predict), partial(study.get, auto.keyed_dump))
        dump = study.dump
        flagged = (
            prediction.scores >= study.value(THRESHOLD) if prediction.flagged is None else prediction.flagged
        )
        codes = np.flatnonzero(flagged)
        said = method.explain(study, codes) if method.explain else [f"{method.title} flags it."] * len(codes)
        reasons = pa.array(said, pa.large_string()).take(pa.array(flagged.cumsum() - 1, mask=~flagged))
        odds = logit(np.clip(prediction.scores, _SURE, 1 - _SURE))
        accounts = {
            "reviewer": np.arange(dump.reviewer_count),
            MODEL: odds,
            "reasons": reasons,
            "teaches": np.nan_to_num(4 * prediction.scores * (1 - prediction.scores)),
            "by_model": flagged,
        }
        hint = np.zeros(len(dump))
        if prediction.review_scores is not None:
            own = logit(np.clip(prediction.review_scores, _SURE, 1 - _SURE))
            hint = np.where(dump.reviewer == ANONYMOUS, 0, own - looked_up(odds, dump.reviewer, 0.0))
        hints = pa.table({"row": np.arange(len(dump)), "hint": hint})
        return ordered(rank(LocalEngine(), keyed, pa.table(accounts), hints, EMPTY, _decisions(study)))

    return ranked
