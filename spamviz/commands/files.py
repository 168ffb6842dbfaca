"""The files of a dump, and the options that say how to read them."""

import argparse

from spamviz.dumps.dump import Dump


def add_files(parser: argparse.ArgumentParser, required: bool = True) -> None:
    parser.add_argument("files", nargs="+" if required else "*", metavar="FILE")
    parser.add_argument("--column", action="append", default=[], metavar="ROLE=NAME")


def open_dump(arguments: argparse.Namespace) -> Dump:
    from spamviz.dumps.loading import load

    return load(*arguments.files, columns=dict(pair.split("=", 1) for pair in arguments.column))
