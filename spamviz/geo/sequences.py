"""The tracks that are long enough for a chain, as the chain sees them."""

import numpy as np

from spamviz.errors import InputError
from spamviz.geo.chain import Sequences, observed
from spamviz.geo.places import require_places
from spamviz.geo.radius import tracks
from spamviz.parameters import Parameter
from spamviz.study import Study, step

STATES = Parameter(
    "states", 2, "States", "Hidden states of a chain: the ranges that an account moves in, from home to far.",
    low=1, high=6,
)  # fmt: skip
MIN_REVIEWS = Parameter(
    "min_reviews", 5, "Minimum reviews", "An account with fewer located reviews gets no score.",
    low=2, high=1000, slider_high=50,
)  # fmt: skip


@step(tracks, MIN_REVIEWS)
def sequences(study: Study) -> tuple[np.ndarray, Sequences]:
    """The accounts' codes, ascending, and their log radii."""
    study.dump.require("reviewer", "date", to="follow accounts from shop to shop")
    require_places(study, to="follow accounts from shop to shop")
    found, least = study.get(tracks), study.value(MIN_REVIEWS)
    enough = found.sizes >= least
    if not enough.any():
        raise InputError(
            f"No account has {least} located reviews (min_reviews); "
            f"the most is {found.sizes.max(initial=0)}. A chain needs tracks to learn from."
        )
    radii = Sequences(found.radius, found.sizes).only(enough)
    return np.flatnonzero(enough), Sequences(observed(radii.values), radii.lengths)
