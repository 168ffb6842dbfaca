"""How large a group is, and how much of its products' reviewing it does."""

import numpy as np

from spamviz.collusion.groups import groups
from spamviz.collusion.opinions import opinions
from spamviz.dumps.dump import ANONYMOUS
from spamviz.indicators.arithmetic import mean_by, owners, share_of_highest
from spamviz.indicators.indicator import indicator
from spamviz.study import Study, step


@indicator(
    "GSR", "CBI", 6, "Group's share of reviewers",
    "The mean, over the group's products, of its members / the product's reviewers.",
)  # fmt: skip
@step(groups, opinions)
def size_ratio(study: Study) -> np.ndarray:
    found, dump = study.get(groups), study.dump.evidence
    anonymous = np.bincount(dump.product[dump.reviewer == ANONYMOUS], minlength=dump.product_count)
    reviewers = np.diff(study.get(opinions).product_starts) + anonymous
    group = owners(found.products.starts)
    return mean_by(group, found.members.sizes[group] / reviewers[found.products.rows], len(found))


@indicator("GS", "CBI", 7, "Group size", "The group's members / the members of the largest group.")
@step(groups)
def size(study: Study) -> np.ndarray:
    return share_of_highest(study.get(groups).members.sizes)


@indicator(
    "GSUP", "CBI", 8, "Products in common", "The group's common products / the most that any group has."
)
@step(groups)
def support(study: Study) -> np.ndarray:
    return share_of_highest(study.get(groups).products.sizes)
