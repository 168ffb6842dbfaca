"""How much of a product's description a review repeats."""

import numpy as np
import pyarrow.compute as pc

from spamviz.engine.buckets import bucket
from spamviz.engine.kernels import kernel
from spamviz.indicators.arithmetic import mean_by
from spamviz.indicators.distinct import distinct_values
from spamviz.indicators.indicator import indicator
from spamviz.indicators.linguistic.usage import review_words
from spamviz.indicators.text.words import split_words
from spamviz.study import Study, step


@indicator(
    "SRD", "LI", 6, "Echoes the description",
    "The mean cosine between a review and its product's description, where both have words.",
    needs=("text", "description"),
)  # fmt: skip
@step(review_words)
def description_similarity(study: Study) -> np.ndarray:
    dump, reviews = study.dump.evidence, study.get(review_words)
    description, texts = distinct_values(dump, "description")
    described = split_words(texts)
    # A word that no review has gets a code past the reviews' vocabulary.
    known, own = len(reviews.vocabulary), len(described.vocabulary)
    shared = pc.fill_null(pc.index_in(described.vocabulary, reviews.vocabulary), -1).to_numpy()
    codes = np.where(shared < 0, known + np.arange(own, dtype=np.int32), shared)[described.codes]
    cosines = _cosines(
        reviews.starts, reviews.codes, described.starts, codes, *bucket(description, len(texts)), known + own
    )
    return mean_by(dump.reviewer, cosines, dump.reviewer_count)


@kernel
def _cosines(
    review_starts: np.ndarray,
    review_codes: np.ndarray,
    starts: np.ndarray,
    codes: np.ndarray,
    bounds: np.ndarray,
    reviews: np.ndarray,
    width: int,
) -> np.ndarray:
    """Each review's cosine with its description, or NaN. One more of a word adds 2n + 1 to n²."""
    cosines = np.full(len(review_starts) - 1, np.nan)
    in_description, in_review = np.zeros(width, np.int32), np.zeros(width, np.int32)
    for description in range(len(starts) - 1):
        described = codes[starts[description] : starts[description + 1]]
        its_squares = 0.0
        for word in described:
            its_squares += 2 * int(in_description[word]) + 1
            in_description[word] += 1
        for review in reviews[bounds[description] : bounds[description + 1]]:
            words = review_codes[review_starts[review] : review_starts[review + 1]]
            product = squares = 0
            for word in words:
                product += int(in_description[word])
                squares += 2 * int(in_review[word]) + 1
                in_review[word] += 1
            for word in words:
                in_review[word] = 0
            cosines[review] = product / np.sqrt(squares * its_squares)
        for word in described:
            in_description[word] = 0
    return cosines
