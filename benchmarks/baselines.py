"""Label-free peers for `auto`, as a score for each account and for each review."""

import contextlib
import io

import networkx as nx
import numpy as np
import pandas as pd

from benchmarks.harness import Skipped
from spamviz.dumps.dump import Dump

Scores = tuple[np.ndarray, np.ndarray]


def review_count(dump: Dump) -> Scores:
    fewest = -dump.by_reviewer.sizes.astype(float)
    return fewest, fewest[dump.reviewer]


def fraudar(dump: Dump) -> Scores:
    """The density of the first of five blocks that holds the account."""
    try:
        from UGFraud.Detector import Fraudar
    except ImportError as error:
        raise Skipped("ugfraud is not installed") from error
    matrix = Fraudar.listToSparseMatrix(dump.reviewer.tolist(), dump.product.tolist())
    with contextlib.redirect_stdout(io.StringIO()):
        blocks = Fraudar.detectMultiple(matrix, Fraudar.logWeightedAveDegree, 5)
    scores = np.zeros(dump.reviewer_count)
    for (accounts, _), density in reversed(blocks):
        scores[list(accounts)] = density
    return scores, scores[dump.reviewer]


def speagle(dump: Dump) -> Scores:
    """ugfraud brings the propagation but no priors for new data. These are behavioural ones, without text."""
    try:
        from UGFraud.Detector.SpEagle import SpEagle
    except ImportError as error:
        raise Skipped("ugfraud is not installed") from error
    reviews = pd.DataFrame({name: getattr(dump, name) for name in ("reviewer", "product", "rating", "day")})
    by_product, by_account = reviews.groupby("product"), reviews.groupby("reviewer")
    signs = {
        "deviation": (reviews["rating"] - by_product["rating"].transform("mean")).abs(),
        "extreme": reviews["rating"].isin([1, 5]),
        "only": by_account["day"].transform("size") == 1,
        "brief": by_account["day"].transform("min") - by_account["day"].transform("max"),
        "early": -by_product["day"].rank(pct=True),
    }
    signs = pd.DataFrame(signs).astype(float)

    def prior(signs: pd.DataFrame) -> pd.Series:
        return (1 - ((1 - signs.rank(pct=True)) ** 2).mean(axis=1) ** 0.5).clip(0.01, 0.99)

    graph = nx.Graph()
    for name, kind, mark in (("reviewer", "user", "u"), ("product", "prod", "p")):
        for code, chance in prior(signs.groupby(reviews[name]).mean()).items():
            graph.add_node(f"{mark}{code}", types=kind, prior=chance)
    pairs = [
        (f"u{account}", f"p{product}") for account, product in zip(dump.reviewer, dump.product, strict=True)
    ]
    for pair, chance in zip(pairs, prior(signs), strict=True):
        graph.add_edge(*pair, types="review", prior=chance)
    own, loose = (np.log([[1 - slip, slip], [slip, 1 - slip]]) for slip in (1e-5, 0.1))
    with contextlib.redirect_stdout(io.StringIO()):
        model = SpEagle(graph, {"u_r": own, "r_u": own, "r_p": loose, "p_r": loose}, max_iters=4)
        model.schedule(schedule_type="bfs")
        model.run_bp(start_iter=0, max_iters=2, tol=1e-3)
        accounts, beliefs, _ = model.classify()
    return (
        np.array([accounts[f"u{code}"] for code in range(dump.reviewer_count)]),
        np.array([beliefs[pair] for pair in pairs]),
    )


BASELINES = {"review count": review_count, "SpEagle": speagle, "Fraudar": fraudar}
