"""The `spamviz` command."""

import argparse
import pkgutil
import sys
from collections.abc import Sequence
from importlib import import_module

from spamviz import commands, progress
from spamviz.errors import InputError


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="spamviz",
        description="Find the accounts that write fake reviews together. With no command, open the dashboard.",
    )
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for found in pkgutil.iter_modules(commands.__path__):
        module = import_module(f"{commands.__name__}.{found.name}")
        if hasattr(module, "run"):
            subparser = subparsers.add_parser(found.name, help=module.__doc__, description=module.__doc__)
            module.add_arguments(subparser)
            subparser.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(list(sys.argv[1:] if argv is None else argv) or ["app"])
    try:
        with progress.listening(_terminal_progress()):
            arguments.run(arguments)
    except (InputError, OSError) as error:
        print(f"spamviz: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


def _terminal_progress() -> progress.Listener:
    said: set[str] = set()

    def say_once(doing: str, _done: float | None) -> None:
        if doing not in said:
            said.add(doing)
            print(f"{doing}...", file=sys.stderr)

    return say_once
