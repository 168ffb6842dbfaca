"""Open the dashboard, on these files or on a folder that `score` wrote."""

import argparse
import socket
from pathlib import Path

from spamviz import progress
from spamviz.commands.files import add_files, open_dump
from spamviz.errors import InputError
lazy from spamviz.dumps.labelling import read_labels
lazy from spamviz.results.store import is_result, open_result
lazy from spamviz.ui import server
lazy from spamviz.ui.launch import LAUNCH
lazy from spamviz.ui.view import hold
lazy from spamviz.workspace.sites import LONGEST_NAME, Workspace


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_files(parser, required=False)
    parser.add_argument("--labels", metavar="FILE", help="known fake and genuine reviewers or reviews")
    parser.add_argument("--site", metavar="NAME", help="the site to open, or that the files join")
    parser.add_argument("--port", type=int, metavar="N", help="default: 8501, or the next that is free")
    parser.add_argument("--host", metavar="H", help="default: 127.0.0.1; any other needs sign-in or --demo")
    parser.add_argument("--workspace", metavar="DIR", help="where dumps and decisions are kept")
    parser.add_argument("--no-browser", action="store_true", help="don't open a browser")
    parser.add_argument("--demo", action="store_true", help="store nothing, and show only generated data")


def run(arguments: argparse.Namespace) -> None:
    LAUNCH.workspace = arguments.workspace
    LAUNCH.demo |= arguments.demo
    if LAUNCH.demo and (arguments.files or arguments.site):
        raise InputError("The demo shows only generated data. Leave out either --demo or the files and site.")
    if arguments.labels and not arguments.files:
        raise InputError("--labels needs the review files that the labels belong to.")
    flags = server.configure(arguments.host, arguments.port, browser=not arguments.no_browser)
    if arguments.port is not None:
        _check_port(arguments.host or "127.0.0.1", arguments.port)
    if not LAUNCH.demo:
        _open_site(arguments)
    server.serve(flags)


def _check_port(host: str, port: int) -> None:
    if not 0 <= port <= 65_535:
        raise InputError(f"--port takes a number up to 65535, not {port}.")
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        raise InputError(f"Can't listen on {host}:{port}: {error.strerror}. Try another --port.") from error


def _open_site(arguments: argparse.Namespace) -> None:
    workspace = Workspace(arguments.workspace)
    workspace.sites()  # one that can't be read is refused now, on the terminal
    if not arguments.files:
        LAUNCH.site = arguments.site and workspace.site(arguments.site).secret
        return
    paths = [Path(file).resolve() for file in arguments.files]
    # With the folder in the name, two sites' "reviews.csv" don't share their decisions.
    name = arguments.site or f"{paths[0].parent.name}/{paths[0].name.partition('.')[0]}"[-LONGEST_NAME:]
    if is_result(paths[0]):
        if len(paths) > 1 or arguments.labels:
            raise InputError(f"{paths[0]} holds a finished run, which opens alone, with no files or labels.")
        LAUNCH.run = open_result(paths[0])
        site = workspace.site(name, create=True)
        LAUNCH.replaces = next((dump.added.isoformat() for dump in site.dumps()), None)
    else:
        dump = open_dump(arguments)
        labels = read_labels(dump, arguments.labels) if arguments.labels else None
        site = workspace.site(name, create=True)
        progress.report("Storing the dump")
        hold(site.add_dump(dump, labels, ", ".join(path.name for path in paths)), dump)
    LAUNCH.site = site.secret
