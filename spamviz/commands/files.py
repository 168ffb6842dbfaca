"""The files of a dump, and the options that say how to read them."""

import argparse
import sys
from typing import Any

from spamviz.dumps.choices import ANSWERS
from spamviz.errors import InputError
lazy from spamviz.dumps.dump import Dump
lazy from spamviz.dumps.loading import load
lazy from spamviz.dumps.report import Report
lazy from spamviz.workspace.sites import Workspace


def add_files(parser: argparse.ArgumentParser, required: bool = True) -> None:
    parser.add_argument(
        "files", nargs="+" if required else "*", metavar="FILE",
        help="review files, side files about products or reviewers, folders or archives",
    )  # fmt: skip
    reading = parser.add_argument_group("reading the files (worked out from them, unless given)")
    reading.add_argument(
        "--column", action="append", default=[], metavar="ROLE=NAME",
        help="a role's column: its name, its position from 1 if there is no header, or nothing for none",
    )  # fmt: skip
    orders = reading.add_mutually_exclusive_group()
    for order, example in zip(ANSWERS["dates"], ("31/12/2024", "12/31/2024", "24/12/31"), strict=True):
        orders.add_argument(
            f"--{order}", dest="dates", action="store_const", const=order, help=f"dates are like {example}"
        )
    reading.add_argument("--scale", choices=ANSWERS["scale"], help="the top of the rating scale")
    reading.add_argument("--fake-label", choices=ANSWERS["fake_label"], help="the label that means fake")
    reading.add_argument(
        "--files-are", choices=ANSWERS["files_are"],
        help="with no product column: each file is a product, or all are parts of one",
    )  # fmt: skip


def reading_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """The options as keywords of `load`."""
    for pair in arguments.column:
        if "=" not in pair:
            raise InputError(f"--column takes ROLE=NAME, such as reviewer=user_id, not {pair!r}.")
    pairs = (pair.split("=", 1) for pair in arguments.column)
    columns = {role.strip().lower(): name.strip() for role, name in pairs}
    return {"columns": columns} | {choice: getattr(arguments, choice) for choice in ANSWERS}


def open_dump(arguments: argparse.Namespace, quiet: bool = False) -> Dump:
    """Load the files, with the mapping that --site remembers, and say what was assumed or left out."""
    remembered = None
    if name := getattr(arguments, "site", None):
        site = Workspace(getattr(arguments, "workspace", None)).find(name)
        remembered = site.mapping() if site else None
    dump = load(*arguments.files, **reading_options(arguments), remembered=remembered)
    if dump.report and not quiet:
        tell(dump.report)
    return dump


def tell(report: Report) -> None:
    aside = [f"Rows set aside ({reason}): {count:,}." for reason, count in report.set_aside.items()]
    for note in (*aside, *report.notes):
        print(printable(note), file=sys.stderr)


def printable(text: str) -> str:
    """A file's own words, without the control codes that a terminal would obey."""
    return "".join(letter if letter.isprintable() else "?" for letter in text)
