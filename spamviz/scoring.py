"""The main job as one call, on this machine or on a cluster."""

import os
from pathlib import Path
from typing import Any

from spamviz.methods.scoring import result_of, study_of
from spamviz.results.result import Result
from spamviz.results.store import check_folder, save
lazy from spamviz.cluster.job import Job


def score(
    dump: Any,
    labels: Any = None,
    method: str = "auto",
    *,
    cluster: str | None = None,
    out: str | os.PathLike[str] | None = None,
    **settings: Any,
) -> Result:
    """Score every account, review and product, and find the campaigns.

    labels: a path or a DataFrame with `label` and `reviewer` or `review_id`.
    out: a folder to write the tables to, as Parquet.
    cluster: the address of a Dask scheduler to run on. Then `dump` may also be a path or a list of paths
        that its workers can reach, with `out` and any keywords of `load`.

    Other keywords set the method's parameters, such as `false_discovery=0.01`.
    """
    folder = None if out is None else Path(out).expanduser()
    if cluster is not None:
        return Job.of(dump, labels, method, settings, folder).run_at(cluster)
    if folder:
        check_folder(folder)
    result = result_of(*study_of(dump, labels, method, settings))
    if folder:
        save(result, folder)
    return result
