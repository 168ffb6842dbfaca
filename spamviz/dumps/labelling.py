"""Labels from a file, a DataFrame or a dump's own column."""

from typing import Any

import numpy as np

from spamviz.dumps.dump import Dump
from spamviz.dumps.labels import UNKNOWN, Labels


def read_labels(dump: Dump, source: Any) -> Labels:
    import pandas as pd

    frame = source if isinstance(source, pd.DataFrame) else pd.read_csv(source, dtype=str)
    found = {}
    for key, ids in (("reviewer", dump.reviewer_ids), ("review_id", dump.reviews["review_id"])):
        given = (
            dict(zip(frame[key].astype(str), frame["label"].astype(int), strict=True)) if key in frame else {}
        )
        found[key] = np.array([given.get(one, UNKNOWN) for one in ids.to_pylist()], np.int8)
    return Labels(found["reviewer"], found["review_id"])


def own_labels(dump: Dump) -> Labels | None:
    """The labels in the dump's own label column, if it has one."""
    if "label" not in dump.roles:
        return None
    known = {
        name: table["label"].fill_null(UNKNOWN).to_numpy().astype(np.int8)
        if "label" in table.column_names
        else np.full(table.num_rows, UNKNOWN, np.int8)
        for name, table in (("reviewers", dump.reviewers), ("reviews", dump.reviews))
    }
    return Labels(**known)
