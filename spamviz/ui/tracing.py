"""The chains that /trajectories shows: two if labels allow it, or else one for everybody."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
lazy import pandas as pd

from spamviz.dumps.labels import FAKE, GENUINE
from spamviz.errors import InputError
from spamviz.geo.chain import Chain
from spamviz.geo.habits import habits
from spamviz.geo.leaps import leap_counts
from spamviz.geo.profile import Profile, profile_of
from spamviz.geo.sequences import sequences
from spamviz.geo.unusual import one_chain
from spamviz.methods.spamtracer import TwoChains, limits, two_chains
from spamviz.study import Study, step


@dataclass(frozen=True, eq=False)
class Tracing:
    """Arrays follow `accounts`. With no track that is long enough, there are none, and a note says why."""

    profiles: dict[str, Profile]
    accounts: np.ndarray
    log_likelihoods: dict[str, np.ndarray]
    suspicion: np.ndarray
    order: np.ndarray  # most suspicious first
    model: TwoChains | None
    notes: list[str]

    def row_of(self, account: int) -> int | None:
        row = int(np.searchsorted(self.accounts, account))
        return row if row < len(self.accounts) and self.accounts[row] == account else None

    def likelier_chain(self, row: int) -> Chain:
        return self.profiles[max(self.profiles, key=lambda name: self.log_likelihoods[name][row])].chain

    def ranking(
        self,
        study: Study,
        prior: float | None,
        visits: bool,
        limit: int | None = None,
        leaps_first: bool = False,
    ) -> pd.DataFrame:
        rows, seen = self.order, study.get(habits)
        if leaps_first:
            rows = rows[np.argsort(-study.get(leap_counts)[self.accounts[rows]], kind="stable")]
        rows = rows[:limit]
        codes = self.accounts[rows]
        columns = {"reviewer": study.dump.reviewer_ids.take(codes)}
        if self.model:
            columns["score"] = self.model.scores(prior)[rows]
            labels = self.model.labels[rows]
            columns["label"] = np.select([labels == FAKE, labels == GENUINE], ["fake", "genuine"], "")
        else:
            columns["surprise"] = self.suspicion[rows]
        for name in ("reviews", "away", "crossings", "typical_km", "furthest_km"):
            columns[name] = getattr(seen, name)[codes]
        if visits:
            columns["leaps"] = study.get(leap_counts)[codes]
        return pa.table(columns).to_pandas()


@step(two_chains, one_chain, habits)
def tracing(study: Study) -> Tracing:
    try:
        accounts, observations = study.get(sequences)
    except InputError as error:
        nobody = np.zeros(0, np.int64)
        return Tracing({}, nobody, {}, nobody, nobody, None, [str(error)])

    try:
        model, notes = study.get(two_chains) if study.labels else None, []
    except InputError as error:
        model, notes = None, [f"{error} One chain is fitted to everybody instead."]
    if model:
        profiles = {
            "Fake": profile_of(model.fake, observations.only(model.labels == FAKE)),
            "Genuine": profile_of(model.genuine, observations.only(model.labels == GENUINE)),
        }
        fits = {"Fake": model.under_fake, "Genuine": model.under_genuine}
        suspicion, notes = model.under_fake - model.under_genuine, limits(study, model)
    else:
        single = study.get(one_chain)
        profiles = {"Everybody": profile_of(single.chain, observations)}
        fits, suspicion = {"Everybody": single.log_likelihoods}, single.surprise
    return Tracing(profiles, accounts, fits, suspicion, np.argsort(-suspicion, kind="stable"), model, notes)
