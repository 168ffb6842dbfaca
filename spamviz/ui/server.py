"""The web application around the pages, and how `spamviz app` starts it."""

import sys
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware

from spamviz.errors import InputError
from spamviz.ui import access

GATE = [Middleware(access.Gate)]
_PACKAGE = Path(__file__).parents[1]
# In a wheel the script is inside the package; in a checkout it is beside it.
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


def check_host(host: str | None) -> None:
    """Refuse before anything is read or bound."""
    # Streamlit finds the settings and secrets beside the script by this, as `streamlit run` sets it.
    import_module("streamlit.config")._main_script_path = str(SCRIPT)  # type: ignore[attr-defined]
    if reason := access.refusal_to_listen(host or "localhost"):
        raise InputError(reason)


def serve(host: str | None, port: int | None, browser: bool) -> None:
    from streamlit.web.cli import main

    options = {"server.address": host, "server.port": port, "server.headless": None if browser else "true"}
    flags = [f"--{name}={value}" for name, value in options.items() if value is not None]
    main(["run", str(SCRIPT), *flags], prog_name="streamlit", standalone_mode=False)
