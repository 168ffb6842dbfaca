"""A dump in a few figures."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from spamviz.dumps.dump import ANONYMOUS, Dump


def summary_of(dump: Dump) -> dict[str, Any]:
    """What `spamviz inspect --json` prints."""
    span = pc.min_max(dump.reviews["date"].cast(pa.date32())).as_py()
    report = dump.report
    return {
        "reviews": len(dump),
        "reviewers": dump.reviewer_count,
        "products": dump.product_count,
        "anonymous": int(np.count_nonzero(dump.reviewer == ANONYMOUS)),
        "mean_rating": pc.mean(dump.reviews["rating"]).as_py(),
        "first_date": span["min"] and span["min"].isoformat(),
        "last_date": span["max"] and span["max"].isoformat(),
        "columns": report.columns if report else {},
        "set_aside": dict(report.set_aside) if report else {},
        "merged": report.merged if report else 0,
        "names_only": dump.names_only,
        "generated": dump.generated,
        "notes": list(report.notes) if report else [],
    }
