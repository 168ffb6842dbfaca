"""Plant a campaign that no label gives away, and count whom each method flags."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow.compute as pc

from spamviz.dumps.labels import GENUINE
from spamviz.evaluation.splits import training_labels
from spamviz.methods.method import THRESHOLD, Method
from spamviz.simulation.campaign import Campaign
from spamviz.simulation.site import Site, plant
from spamviz.study import Study


@dataclass(frozen=True)
class Catch:
    method: str
    caught: int  # of the planted accounts
    unjudged: int  # planted accounts that the method can't score; they count as missed
    planted: int
    accused: int  # of the honest accounts that were held out
    honest: int


@dataclass(frozen=True, eq=False)
class Challenge:
    study: Study  # its labels leave out both sets of accounts below
    planted: np.ndarray
    honest: np.ndarray  # half of the honest accounts, so that flagging everybody shows as what it is

    @classmethod
    def of(cls, site: Site, campaign: Campaign, seed: int = 0) -> Challenge:
        site = plant(site, campaign, seed)
        dump, truth = site.load(), site.reviewer_truth
        labels = site.labels(dump)
        members = truth.filter(pc.field("campaign") == site.campaigns["campaign"][-1])["reviewer"]
        planted = np.flatnonzero(pc.is_in(dump.reviewer_ids, members.combine_chunks()))
        honest = np.sort(
            np.random.default_rng(seed).permutation(np.flatnonzero(labels.reviewers == GENUINE))[::2]
        )
        return cls(Study(dump, labels=training_labels(dump, labels, np.r_[planted, honest])), planted, honest)

    def catch(self, method: Method) -> Catch:
        """A method that needs no labels gets none."""
        study = self.study if method.needs_labels else replace(self.study, labels=None)
        if method.predict_some:
            said = method.predict_some(study, np.union1d(self.planted, self.honest))
        else:
            said = study.get(method.predict)
        flagged = said.scores >= study.value(THRESHOLD) if said.flagged is None else said.flagged
        return Catch(
            method.name,
            caught=int(flagged[self.planted].sum()),
            unjudged=int(np.isnan(said.scores[self.planted]).sum()),
            planted=len(self.planted),
            accused=int(flagged[self.honest].sum()),
            honest=len(self.honest),
        )
