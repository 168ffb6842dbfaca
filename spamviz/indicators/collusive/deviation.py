"""How far a group's ratings lie from everybody else's."""

import numpy as np

from spamviz.collusion.opinions import opinions
from spamviz.indicators.arithmetic import ratio, sum_by
from spamviz.indicators.collusive.meetings import meetings
from spamviz.indicators.indicator import indicator
from spamviz.study import Study, step


@indicator(
    "GD_C", "CBI", 2, "Group rates unlike others",
    "The highest, over the group's products, of |the members' mean rating − the mean of the product's other "
    "reviews| / 4; 0 where there are no others.",
    needs=("rating",),
)  # fmt: skip
@step(meetings)
def group_deviation(study: Study) -> np.ndarray:
    met, held, dump = study.get(meetings), study.get(opinions), study.dump.evidence
    rated = ~np.isnan(dump.rating)
    product, stars, opinion = dump.product[rated], dump.rating[rated], held.of_review[rated]
    ratings = np.bincount(opinion[opinion >= 0], minlength=len(held))  # a repeat counts each time
    mean = np.nan_to_num(held.rating)

    raters = met.over_members(np.add, ratings > 0)
    others = np.bincount(product, minlength=dump.product_count)[met.product] - met.over_members(
        np.add, ratings
    )
    others_stars = sum_by(product, stars, dump.product_count)[met.product]
    others_stars -= met.over_members(np.add, mean * ratings)
    distance = np.abs(ratio(met.over_members(np.add, mean), raters) - ratio(others_stars, others)) / 4
    return met.highest(np.where((raters > 0) & (others > 0), distance, 0))
