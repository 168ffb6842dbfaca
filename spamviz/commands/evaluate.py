"""Compare methods on labels that they were not shown."""

import argparse
import sys

lazy import pandas as pd

from spamviz.commands.files import add_files, open_dump
from spamviz.commands.settings import add_settings, settings_of
lazy from spamviz.evaluation.compare import evaluate_with
lazy from spamviz.evaluation.metrics import with_errors
lazy from spamviz.methods.catalogue import method_named


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_files(parser)
    parser.add_argument("--labels", metavar="FILE", help="the true labels (default: the dump's label column)")
    parser.add_argument(
        "--method", action="append", metavar="NAME", help="may be repeated (default: all that suit the dump)"
    )
    parser.add_argument(
        "--split", choices=("folds", "bfs"), default="folds",
        help="random folds (the default), or regions of the colluder graph",
    )  # fmt: skip
    add_settings(parser)
    parser.add_argument("--json", action="store_true", help="print a list with an object for each method")


def run(arguments: argparse.Namespace) -> None:
    for name in arguments.method or ():
        method_named(name)  # a typo should not wait for the files
    settings = {"split": arguments.split, **settings_of(arguments)}
    table = evaluate_with(open_dump(arguments), arguments.labels, arguments.method, settings)
    print(table.to_json(orient="records", indent=2) if arguments.json else _as_text(table))
    for note in table.attrs["notes"]:
        print(note, file=sys.stderr if arguments.json else sys.stdout)


def _as_text(table: pd.DataFrame) -> str:
    accounts, splits = table["accounts"].iloc[0], table["splits"].iloc[0]
    heading = f"Accounts: {accounts:,} tested; mean ± standard error over {splits} splits"
    parts = {heading: with_errors(table)}
    if "review_f1" in table:
        parts["Reviews"] = with_errors(table, "review_")
    if len(table) > 1:
        tests = (
            table.set_index("method").filter(like="p_vs_").rename(columns=lambda name: name[len("p_vs_") :])
        )
        parts["Paired t-tests on F1 (p-values)"] = (
            tests.map("{:.2g}".format, na_action="ignore").fillna("").reset_index()
        )
    return (
        "".join(f"{title}\n{part.to_string(index=False)}\n\n" for title, part in parts.items()).rstrip()
        + "\n"
    )
