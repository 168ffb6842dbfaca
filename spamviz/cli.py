"""The `spamviz` command."""

import argparse
import gc
import io
import pkgutil
import sys
from collections.abc import Sequence
from importlib import import_module

from spamviz import __version__, commands, progress
from spamviz.errors import InputError


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="spamviz",
        description="Find the accounts that write fake reviews together. By itself, opens the dashboard.",
    )
    parser.add_argument("--version", action="version", version=f"spamviz {__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for found in pkgutil.iter_modules(commands.__path__):
        module = import_module(f"{commands.__name__}.{found.name}")
        if hasattr(module, "run"):
            subparser = subparsers.add_parser(found.name, help=module.__doc__, description=module.__doc__)
            module.add_arguments(subparser)
            subparser.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if not words or (words[0].startswith("--") and words[0] not in ("--help", "--version")):
        words.insert(0, "app")
    arguments = build_parser().parse_args(words)
    if words[0] != "app":
        gc.set_threshold(50_000)  # or a twentieth of a run goes on searching the libraries for cycles
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(
            errors="backslashreplace"
        )  # a dump's names may not fit the terminal's encoding
    try:
        with progress.listening(_terminal_progress()):
            arguments.run(arguments)
    except InputError as error:
        return _failed(str(error))
    except OSError as error:
        return _failed(f"{error.filename}: {error.strerror}." if error.filename else str(error))
    except MemoryError:
        return _failed("This machine ran out of memory. Only `score` can use more machines, with --cluster.")
    except KeyboardInterrupt:
        return 130
    return 0


def _failed(message: str) -> int:
    print(f"spamviz: {message}", file=sys.stderr)
    return 2


def _terminal_progress() -> progress.Listener:
    said: set[str] = set()

    def say_once(doing: str, _done: float | None) -> None:
        if doing not in said:
            said.add(doing)
            print(f"{doing}...", file=sys.stderr)

    return say_once
