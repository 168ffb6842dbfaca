"""SpamTracer: its speed beside plain hmmlearn, and what it finds beside the paper's four baselines."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from hmmlearn.hmm import GaussianHMM

import spamviz
from benchmarks.harness import SEED, Row, faster, in_turns, real_data
from spamviz.simulation.travel import travellers, with_disguised_fakes

PAPER_METHODS = ["spamtracer", "naive-bayes", "adaboost", "svm", "mlp"]


def rows() -> Iterator[Row]:
    yield speed()
    yield order_only()
    yield from disguised_on_gowalla()


def speed() -> Row:
    reviews, labels = travellers(accounts=12_000, reviews=50, seed=SEED)
    dump, half = spamviz.load(reviews), labels.iloc[::2]

    # The peer is handed its radii, and so is timed on less than we are.
    radii = spamviz.radius_tracks(dump).groupby("reviewer", observed=True)["radius_km"]
    tracks = {name: np.log(track.to_numpy() + 0.1)[:, None] for name, track in radii}
    ours, peer = in_turns(
        lambda: spamviz.score(dump, half, method="spamtracer").reviewers,
        lambda: plain_hmmlearn(tracks, half),
        repeats=4,
    )
    return faster("spamtracer, 12,000 accounts and 600,000 reviews", ours, "plain hmmlearn", peer, 10)


def plain_hmmlearn(tracks: dict[str, np.ndarray], labels: pd.DataFrame) -> list[float]:
    """At its fastest: scaling, one start and at most ten rounds."""
    chains = []
    for _, names in labels.groupby("label")["reviewer"]:
        training = [tracks[name] for name in names]
        chain = GaussianHMM(2, n_iter=10, implementation="scaling", random_state=0)
        chains.append(chain.fit(np.concatenate(training), [len(track) for track in training]))
    return [chains[1].score(track) - chains[0].score(track) for track in tracks.values()]


def order_only() -> Row:
    reviews, labels = travellers(accounts=2_000, reviews=50, seed=SEED)
    auc = spamviz.evaluate(spamviz.load(reviews), labels, methods=["spamtracer"])["auc"].item()
    step = "Generated classes that differ only in the order of 50 reviews, ten folds"
    return Row(step, f"AUC {auc:.3f}", target="0.95", met=auc >= 0.95)


def disguised_on_gowalla() -> Iterator[Row]:
    """Check-ins by Cho, Myers and Leskovec (KDD 2011). The fakes are generated."""
    visits = pd.read_csv(real_data("gowalla-nyc") / "checkins.csv.gz", dtype={"venue": str})
    visits = visits.rename(columns={"user": "reviewer", "venue": "product", "time": "date"})
    reviews, labels = with_disguised_fakes(visits, SEED)
    table = spamviz.evaluate(spamviz.load(reviews), labels, methods=PAPER_METHODS)
    for row in table.itertuples():
        yield Row(
            f"Real Gowalla tracks and generated fakes ({row.base_rate:.0%}), ten folds: {row.method}",
            f"AUC {row.auc:.3f}",
            outcome=f"precision {row.precision:.2f}, recall {row.recall:.2f}, F1 {row.f1:.2f}, "
            f"accuracy {row.accuracy:.2f}",
        )
