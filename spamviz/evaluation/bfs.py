"""The BFS split (Xu et al. 2013, section 5.2).

With random folds, most of a test account's neighbours are labelled, which flatters any method that
reads their labels. Here the test half is one region of the colluder graph, and only its accounts
with no labelled neighbour outside it are tested.
"""

import numpy as np
lazy from scipy.sparse import csr_array
lazy from scipy.sparse.csgraph import breadth_first_order, connected_components

from spamviz import progress
from spamviz.collusion.graph import graph
from spamviz.dumps.labels import FAKE, UNKNOWN
from spamviz.errors import InputError
from spamviz.evaluation.splits import SEED, Splits, labelled_accounts
from spamviz.methods.collective import link_weights
from spamviz.methods.method import account_labels
from spamviz.study import Study, step

TRIES, KEPT = 200, 10


@step(account_labels, labelled_accounts, graph, link_weights, SEED)
def bfs_splits(study: Study) -> Splits:
    nodes = study.get(graph).nodes
    links, labels = study.get(link_weights)[nodes][:, nodes], study.get(account_labels)[nodes]
    known, is_fake, labelled = labels != UNKNOWN, labels == FAKE, study.get(labelled_accounts)[nodes]
    if not 2 <= is_fake.sum() <= known.sum() - 2:
        raise InputError(
            f"The BFS split needs labelled accounts of both classes in the colluder graph, which has "
            f"{is_fake.sum():,} fake and {(known & ~is_fake).sum():,} genuine. "
            "Use folds, or set everyone=true."
        )
    random, components = np.random.default_rng(study.value(SEED)), connected_components(links)[1]
    halves = {}
    for done in range(TRIES):
        progress.report("Growing test halves", done / TRIES)
        half = _grow_half(links, components, known, random)
        halves[np.packbits(half).tobytes()] = abs(is_fake[half & known].mean() - is_fake[known].mean())
    best = [
        np.unpackbits(np.frombuffer(packed, np.uint8), count=len(nodes)).astype(bool)
        for packed in sorted(halves, key=halves.__getitem__)[:KEPT]
    ]

    inner = [half & labelled & (links @ (labelled & ~half).astype(float) == 0) for half in best]
    usable = [
        (half, tested)
        for half, tested in zip(best, inner, strict=True)
        if 0 < is_fake[tested].sum() < known[tested].sum()
    ]
    usable = [(half, tested) for half, tested in usable if 0 < is_fake[~half].sum() < known[~half].sum()]
    if not usable:
        raise InputError(
            "The BFS split leaves nothing to test: the accounts with no neighbour in the training half are "
            "too few to hold both classes. Use folds, or thin the graph with a shorter window "
            "or a higher min_common."
        )
    half_share, tested_share = (
        np.mean([is_fake[pair[side] & known].mean() for pair in usable]) for side in (0, 1)
    )
    left = np.mean([(tested & known).sum() for _, tested in usable])
    note = (
        f"BFS split: {len(usable)} test halves of {known.sum() // 2:,} labelled accounts, "
        f"{half_share:.0%} fake on average against {is_fake[known].mean():.0%} in the whole graph. "
        f"On average {left:,.0f} of them, {tested_share:.0%} fake, have "
        "no neighbour in the training half and are tested. The halves overlap, so the standard errors and "
        "p-values are too small."
    )
    return Splits(
        tuple(nodes[half] for half, _ in usable), tuple(nodes[tested] for _, tested in usable), (note,)
    )


def _grow_half(
    links: csr_array, components: np.ndarray, counted: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """Grow from a random node until half the counted nodes are in; when a component runs out, start anew."""
    starts = random.permutation(len(components))
    turn = np.full(components.max() + 1, len(starts))
    np.minimum.at(turn, components[starts], np.arange(len(starts)))
    order = np.argsort(turn)
    sizes = np.bincount(components, counted)[order]
    last = int(np.searchsorted(sizes.cumsum(), counted.sum() // 2))
    half = turn[components] < turn[order[last]]
    reached = breadth_first_order(links, starts[turn[order[last]]], return_predecessors=False)
    wanted = counted.sum() // 2 - sizes[:last].sum()
    half[reached[: np.searchsorted(counted[reached].cumsum(), wanted) + 1]] = True
    return half
