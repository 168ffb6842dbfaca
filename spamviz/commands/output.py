"""The `--out FILE` option of the commands that write one table."""

import argparse
from pathlib import Path

from spamviz.errors import InputError
lazy from spamviz.dumps.export import format_of


def add_out(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", required=True, type=Path, metavar="FILE", help=".csv, .xlsx or .parquet")


def check_out(out: Path, arguments: argparse.Namespace) -> None:
    """Refuse, before the work starts, a name that has no format or that belongs to one of the inputs."""
    format_of(out)
    if not out.exists():
        return
    for given in filter(None, [*arguments.files, getattr(arguments, "labels", None)]):
        if (source := Path(given).expanduser()).exists() and (
            source.samefile(out) or source.samefile(out.parent)
        ):
            raise InputError(
                f"{out} is among the files to read, and would be overwritten. Name another file."
            )
