"""Most suspicious first."""

from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from spamviz.engine.kernels import together
from spamviz.engine.sorting import stable_order
from spamviz.results.ranking import Ranking


def ranks(table: pa.Table) -> np.ndarray:
    """Lowest for the most suspicious, and highest for those with no score."""
    return -pc.fill_null(table["score"], -1.0).to_numpy()


def by_score(table: pa.Table) -> pa.Table:
    order = stable_order(ranks(table))
    columns = together(*(partial(pc.take, column, order) for column in table.columns))
    return pa.table(columns, names=table.column_names)


def by_flagged_share(products: pa.Table) -> pa.Table:
    flagged = products["flagged_reviews"].to_numpy() > 0
    order = [("flagged_share", "descending"), ("flagged_reviews", "descending"), ("product", "ascending")]
    return pa.concat_tables([products.filter(flagged).sort_by(order), products.filter(~flagged)])


def ordered(ranking: Ranking) -> Ranking:
    """A ranking that is in memory, sorted once for all levels."""
    return replace(ranking, reviewers=by_score(ranking.reviewers), reviews=by_score(ranking.reviews))
