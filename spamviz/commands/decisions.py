"""Import or export a site's current decisions."""

import argparse
from pathlib import Path

lazy from spamviz.dumps.export import format_of, write_table
lazy from spamviz.workspace.decisions import STORE_FILE, DecisionStore
lazy from spamviz.workspace.exchange import exported, import_decisions, read_decisions
lazy from spamviz.workspace.sites import Workspace


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION", required=True)
    reading = actions.add_parser("import", help="Record the decisions in a file: all of them, or none.")
    reading.add_argument(
        "file",
        type=Path,
        metavar="FILE",
        help="a table with kind, id and verdict, and optionally reason, moderator, time and note",
    )
    writing = actions.add_parser("export", help="Write the decision that stands on each case.")
    writing.add_argument("--out", type=Path, required=True, metavar="FILE", help=".csv, .xlsx or .parquet")
    for action in (reading, writing):
        action.add_argument("--site", required=True, metavar="NAME", help="the site that they belong to")
        action.add_argument(
            "--workspace",
            type=Path,
            metavar="DIR",
            help="the workspace folder (default: your data directory)",
        )


def run(arguments: argparse.Namespace) -> None:
    workspace = Workspace(arguments.workspace)
    if arguments.action == "import":
        decisions = read_decisions(arguments.file, arguments.file.name)  # first, so a bad file makes no site
        store = DecisionStore(workspace.site(arguments.site, create=True).folder / STORE_FILE)
        print(import_decisions(store, decisions, "command line"))
    else:
        format_of(arguments.out)
        table = exported(DecisionStore(workspace.site(arguments.site).folder / STORE_FILE))
        write_table(table, arguments.out)
        print(f"Decisions written to {arguments.out}: {table.num_rows:,}.")
