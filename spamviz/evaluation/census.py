"""How much of a dump is labelled (SpamTracer, Table 3)."""

from contextlib import suppress

import numpy as np
import pandas as pd

from spamviz.dumps.labels import FAKE, UNKNOWN
from spamviz.errors import InputError
from spamviz.evaluation.splits import written_by
from spamviz.geo.sequences import MIN_REVIEWS, sequences
from spamviz.methods.method import account_labels
from spamviz.study import Study, step


@step(account_labels, sequences)
def census(study: Study) -> pd.DataFrame:
    """`what`, `labelled` and `total`. A review with no label of its own takes its account's."""
    assert study.labels is not None
    dump, accounts, own = study.dump, study.get(account_labels), study.labels.reviews
    labelled, fake = (
        written_by(dump, np.flatnonzero(kind)) for kind in (accounts != UNKNOWN, accounts == FAKE)
    )
    rows = [
        ("Reviews", (labelled | (own != UNKNOWN)).sum(), len(dump)),
        ("Accounts", (accounts != UNKNOWN).sum(), dump.reviewer_count),
        ("Fake reviews", np.where(own == UNKNOWN, fake, own == FAKE).sum(), None),
        ("Fake accounts", (accounts == FAKE).sum(), None),
    ]
    with suppress(InputError):  # a dump with no places has no such row
        located = study.get(sequences)[0]
        what = f"Accounts with {study.value(MIN_REVIEWS)} located reviews"
        rows.append((what, (accounts[located] != UNKNOWN).sum(), len(located)))
    return pd.DataFrame(rows, columns=["what", "labelled", "total"]).astype({"total": "Int64"})
