"""A text role as integer codes."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from spamviz.dumps.dump import Dump


def distinct_values(dump: Dump, role: str) -> tuple[np.ndarray, pa.Array]:
    """Each review's place among a product role's distinct values, or -1 with none, and those values."""
    by_review = role in dump.reviews.column_names
    encoded = (dump.reviews if by_review else dump.products)[role].combine_chunks().dictionary_encode()
    codes = pc.fill_null(encoded.indices, -1).to_numpy()
    return codes.copy() if by_review else codes[dump.product], encoded.dictionary
