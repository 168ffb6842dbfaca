"""The web application around the pages, and how `spamviz app` starts it."""

import sys
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware
from streamlit import config
from streamlit.web import bootstrap, cli

from spamviz.errors import InputError
from spamviz.ui import access

GATE = [Middleware(access.Gate)]
_PACKAGE = Path(__file__).parents[1]
# In a checkout the script is beside the package; a wheel carries it inside.
SCRIPT = (_PACKAGE / "dashboard" if (_PACKAGE / "dashboard").is_dir() else _PACKAGE.parent) / "app.py"


@asynccontextmanager
async def announce(_app: st.App) -> AsyncIterator[None]:
    address = st.get_option("server.address")
    if reason := access.refusal_to_listen(address):
        print(f"spamviz: every request will be refused. {reason}", file=sys.stderr)
    else:
        host = "localhost" if address in (None, "", "0.0.0.0", "::") else address
        scheme = "https" if st.get_option("server.sslCertFile") else "http"
        place = f"{f'[{host}]' if ':' in host else host}:{st.get_option('server.port')}"
        url = f"{scheme}://{place}/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")
        print(f"spamviz is at {url} (Ctrl+C stops it)", flush=True)
        if not st.get_option("server.headless"):
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
    yield


def configure(host: str | None, port: int | None, browser: bool) -> list[str]:
    """Streamlit's flags for these options. A forbidden address is refused before it is bound."""
    options = {"server.address": host, "server.port": port, "server.headless": None if browser else True}
    # As `streamlit run` does, so that the settings and secrets beside the script are found.
    config._main_script_path = str(SCRIPT)
    bootstrap.load_config_options(options)
    if reason := access.refusal_to_listen(st.get_option("server.address")):
        raise InputError(reason)
    return [f"--{name}={value}" for name, value in options.items() if value is not None]


def serve(flags: list[str]) -> None:
    cli.main(["run", str(SCRIPT), *flags], prog_name="streamlit", standalone_mode=False)
