"""Let labels improve the score: a little from a few, and up to a probability from many.

Labelled accounts nearby always count, and with both classes a model corrects the score.
Accounts fall into folds, and none is judged by anything that saw its own fold's labels.
"""

import numpy as np
import pyarrow as pa

from spamviz import progress
from spamviz.campaigns.correction import FOLDS, Correction, fit_models
from spamviz.campaigns.hints import HINTS, involvement
from spamviz.campaigns.observations import lean_of
from spamviz.campaigns.spreading import spread, values_for
from spamviz.campaigns.weighing import EVIDENCE, LABELLED_COMPANY, LEARNED, log_odds
from spamviz.dumps.keyed import Known
from spamviz.dumps.labels import FAKE, GENUINE, UNKNOWN
from spamviz.engine.columns import arrays, coded, fetched, stack, unstack, with_columns
from spamviz.engine.stages import Engine, Rows

ENOUGH_OF_EACH = 30  # in a labels file, for the score to be a probability
_MOST_LEARNED_FROM, _BATCH = 40_000, 50_000
_SPREAD = 6  # the first so many traits are also averaged over the accounts nearby


def profile(engine: Engine, rows: Rows, accounts: Rows) -> Rows:
    """The accounts with `features` and a `fold`. No label has a part in either."""
    traits = engine.run(_traits, rows, accounts, by="reviewer")
    near = spread(engine, rows, engine.run(_leading, traits))
    return engine.run(_features, accounts, traits, near, spread(engine, rows, near), by="reviewer")


def _traits(rows: pa.Table, accounts: pa.Table) -> pa.Table:
    stars, product_size, nearby, deviation, earliness, day, words = arrays(
        rows, "stars", "product_size", "nearby", "deviation", "earliness", "day", "words"
    )
    codes, count = coded(np.concatenate(arrays(accounts, "reviewer") + arrays(rows, "reviewer")))
    account, codes = np.split(codes, [accounts.num_rows])
    size, life, ties, closeness, written = arrays(accounts, "size", "life", "ties", "closeness", "written")

    def mean(values: np.ndarray) -> np.ndarray:
        return np.bincount(codes, values, count)[account] / written

    lean = lean_of(stars)
    traits = [
        *(closeness, mean(stars == 5), mean(lean > 0), np.log(size), np.log1p(ties), mean(deviation)),
        *(mean(stars == 1), mean(lean < 0), mean(stars == 3), np.log1p(life), np.log(written / size)),
        *(mean(np.log(product_size)), mean(product_size == 1), mean(np.log(nearby)), mean(earliness)),
        *(mean(np.log1p(words)), mean(np.maximum(day, 0)), mean(stars.astype(float) ** 2) - mean(stars) ** 2),
    ]
    # The fold comes from what the account wrote, so that its id has no say in a score.
    content = (day.astype(np.int64) * 31 + stars) * 37 + product_size.astype(np.int64) * 41 + words
    fold = np.bincount(codes, content % 1009, count)[account] % FOLDS
    values = stack(np.column_stack(traits).astype(np.float32))
    return pa.table({"reviewer": accounts["reviewer"], "values": values, "fold": fold.astype(np.int8)})


def _leading(traits: pa.Table) -> pa.Table:
    """With a column of ones, which tells how much of an account's products has other accounts at all."""
    values = np.column_stack([unstack(traits["values"])[:, :_SPREAD], np.ones(traits.num_rows, np.float32)])
    return pa.table({"reviewer": traits["reviewer"], "values": stack(values)})


def _features(accounts: pa.Table, traits: pa.Table, near: pa.Table, far: pa.Table) -> pa.Table:
    own = values_for(accounts, traits)
    columns = [
        own,
        *(
            accounts[name].to_numpy()
            for name in (*HINTS, *EVIDENCE.values())
            if name in accounts.column_names
        ),
    ]
    for values in (values_for(accounts, near), values_for(accounts, far)):
        reached = values[:, -1:]
        means = np.maximum(values[:, :-1] + 0.02 * own[:, :_SPREAD], 0) / (reached + 0.02)
        # Near unanimity, each further step counts for more.
        columns += [means, reached, np.log(means[:, 0] + 0.05), -np.log(1.02 - np.minimum(means[:, 1:3], 1))]
    fold = fetched(accounts, "reviewer", traits, "fold", 0)
    return with_columns(
        accounts, features=stack(np.round(np.column_stack(columns), 5).astype(np.float32)), fold=fold
    )


def is_sample(labels: Known | None) -> bool:
    """Whether a labels file has enough of each class to make the score a probability."""
    return bool(
        labels and np.bincount(labels.accounts["label"].to_numpy(), minlength=2).min() >= ENOUGH_OF_EACH
    )


def learning_notes(file: Known | None, decisions: Known | None) -> list[str]:
    notes = []
    if file and not is_sample(file):
        notes.append(
            f"With fewer than {ENOUGH_OF_EACH} labelled accounts of each class, "
            "labels improve the ranking and flags stay with the evidence."
        )
    if sum(known.accounts.num_rows for known in (file, decisions) if known) > _MOST_LEARNED_FROM:
        notes.append(f"The model was fitted on a sample of about {_MOST_LEARNED_FROM:,} labelled accounts.")
    return notes


def learn(engine: Engine, rows: Rows, accounts: Rows, file: Known | None, decisions: Known | None) -> Rows:
    """Add the learned parts to profiled accounts. Decisions are no sample, so only the file calibrates."""
    progress.report("Learning from labels")
    labels = pa.concat_tables([known.accounts for known in (decisions, file) if known])
    sample = file.accounts if file and is_sample(file) else None
    near = spread(engine, rows, engine.run(_votes, accounts, labels=labels))
    accounts = engine.run(
        _add_votes, accounts, near, spread(engine, rows, near), by="reviewer", labels=labels
    )
    if len(np.unique(labels["label"].to_numpy())) < 2:
        return accounts
    share = min(1.0, _MOST_LEARNED_FROM / labels.num_rows)
    training = engine.gather(engine.run(_labelled, accounts, labels=labels, share=share))
    features, (start, fold, label) = unstack(training["features"]), arrays(training, "start", "fold", "label")
    order = np.lexsort((label, *features.T))
    features, start, fold, label = features[order], start[order], fold[order], label[order]

    moments = unstack(engine.gather(engine.run(_moments, accounts))["sums"]).reshape(
        -1, 3, features.shape[1] + 1
    )
    count, total, squares = moments.sum(axis=0)
    centre = np.round(total / count, 6)
    scale = np.round(np.sqrt(np.maximum(squares / count - centre**2, 0)) + 0.05, 6)

    models = fit_models(
        np.column_stack([start, features]), label, fold, centre, scale, _sampled(training, sample, order)
    )
    return engine.run(_add_learned, accounts, models=models)


def _sampled(training: pa.Table, sample: pa.Table | None, order: np.ndarray) -> np.ndarray | None:
    return (
        None if sample is None else fetched(training, "reviewer", sample, "label", UNKNOWN)[order] != UNKNOWN
    )


def _moments(accounts: pa.Table) -> pa.Table:
    """Scales come from all accounts: decided ones are too much alike to give them."""
    features, start = unstack(accounts["features"]), log_odds(accounts)
    total = np.append(start.sum(), features.sum(axis=0, dtype=float))
    squares = np.append(np.sum(start**2), np.einsum("af,af->f", features, features, dtype=float))
    return pa.table({"sums": stack(np.array([np.full(len(total), len(start)), total, squares]))})


def _votes(accounts: pa.Table, labels: pa.Table) -> pa.Table:
    """Whether an account is labelled fake, and genuine, as each fold may see it."""
    label = fetched(accounts, "reviewer", labels, "label", UNKNOWN)
    visible = accounts["fold"].to_numpy()[:, None] != np.arange(FOLDS)
    votes = np.hstack([visible & (label == FAKE)[:, None], visible & (label == GENUINE)[:, None]])
    return pa.table({"reviewer": accounts["reviewer"], "values": stack(votes.astype(np.float32))})


def _add_votes(accounts: pa.Table, near: pa.Table, far: pa.Table, labels: pa.Table) -> pa.Table:
    labelled = fetched(accounts, "reviewer", labels, "label", UNKNOWN) != UNKNOWN
    fold = np.where(labelled, accounts["fold"].to_numpy(), FOLDS)
    views = np.vstack([np.eye(FOLDS), np.full(FOLDS, 1 / FOLDS)])[fold]
    # Each class weighs by the other's share, so that many labels nearby are no hint in themselves.
    fake_share = (np.sum(labels["label"].to_numpy() == FAKE) + 2) / (labels.num_rows + 4)
    columns, shares, balance = [], [], np.zeros(accounts.num_rows)
    for values in (near, far):
        votes = np.maximum(values_for(accounts, values), 0)
        fake, genuine = (votes[:, :FOLDS] * views).sum(axis=1), (votes[:, FOLDS:] * views).sum(axis=1)
        lead = 2 * ((1 - fake_share) * fake - fake_share * genuine)
        columns += [lead, lead / (fake + genuine + 0.02)]
        balance += lead
        shares.append(np.round(fake / np.maximum(fake + genuine, 1e-9), 6))
    votes = np.round(np.column_stack(columns), 5).astype(np.float32)
    return with_columns(
        accounts,
        features=stack(np.hstack([unstack(accounts["features"]), votes])),
        labelled=labelled,
        fake_nearby=shares[0],
        fold=fold,
        **{LABELLED_COMPANY: np.round((0.3 + 2 * involvement(accounts)) * balance, 6)},
    )


def _labelled(accounts: pa.Table, labels: pa.Table, share: float) -> pa.Table:
    label, start = fetched(accounts, "reviewer", labels, "label", UNKNOWN), log_odds(accounts)
    table = with_columns(accounts.select(["reviewer", "features", "fold"]), start=start, label=label)
    # The late digits of the label-free score are as good as a random draw, and the same on any engine.
    return table.filter((label != UNKNOWN) & (np.round(start, 6) * 1e4 % 1 < share))


def _add_learned(accounts: pa.Table, models: list[Correction]) -> pa.Table:
    features, fold, start = unstack(accounts["features"]), accounts["fold"].to_numpy(), log_odds(accounts)
    learned = np.zeros(len(start))
    for number, model in enumerate(models):
        own = np.flatnonzero(fold == number)
        for some in np.array_split(own, len(own) // _BATCH + 1) if len(own) else ():
            learned[some] = model.log_odds(np.column_stack([start[some], features[some]])) - start[some]
    return with_columns(accounts, **{LEARNED: np.round(learned, 6)})
