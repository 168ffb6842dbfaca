"""Who may see the dashboard. The rules are checked on every request, before Streamlit sees it."""

import ipaddress
import json
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

import streamlit as st
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
lazy from streamlit.web.server.starlette.starlette_server_config import USER_COOKIE_NAME
lazy from streamlit.web.server.starlette.starlette_websocket import _get_signed_cookie_with_chunks

from spamviz.ui.launch import LAUNCH

CLOSED = (
    "spamviz serves only this machine unless sign-in is set up. To serve another address, or through a "
    "proxy, set [auth] and [spamviz] allowed in .streamlit/secrets.toml (see docs/deployment.md), or start "
    "it with --demo, which stores nothing and shows only generated data."
)
HALF_SET = (
    "Sign-in is only half set up. .streamlit/secrets.toml needs both an [auth] section and a list of "
    'people under [spamviz], such as allowed = ["name@example.com"] (see docs/deployment.md).'
)
PROXY_HEADERS = ("forwarded", "via", "x-real-ip", "x-forwarded-", "x-original-")
# Uploads, downloads and the server's own figures. Pages come over the stream, where the frame asks who it is.
PRIVATE_PATHS = ("/media/", "/_stcore/upload_file/", "/_stcore/metrics", "/app/static/")


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def allowed_people() -> set[str]:
    listed = _secrets("spamviz").get("allowed", [])
    return {str(entry).strip().lower() for entry in ([listed] if isinstance(listed, str) else listed)} - {""}


def needs_sign_in() -> bool:
    """Once people are listed, everybody signs in: a proxy can look just like a local browser."""
    return not LAUNCH.demo and bool(allowed_people())


def providers() -> list[str | None]:
    """The names of the providers under [auth]. None stands for the unnamed one."""
    auth = _secrets("auth")
    named = [name for name, value in auth.items() if isinstance(value, Mapping) and "client_id" in value]
    return [*([None] if "client_id" in auth else []), *named]


def is_allowed(user: Mapping[str, Any]) -> bool:
    email = str(user.get("email") or "").lower()
    unverified = str(user.get("email_verified")).lower() == "false"
    return bool(user.get("is_logged_in")) and not unverified and email in allowed_people()


def refusal_to_listen(address: str | None) -> str | None:
    if needs_sign_in():
        return None if providers() else HALF_SET
    return None if LAUNCH.demo or is_loopback(address) else CLOSED


def refusal(request: HTTPConnection) -> str | None:
    if reason := refusal_to_listen(st.get_option("server.address")):
        return reason
    if not _from_own_page(request):
        return "This request comes from a page on another host. A proxy must pass the Host header on."
    if LAUNCH.demo:
        return "The demo takes no uploads." if "/_stcore/upload_file/" in request.scope["path"] else None
    if not needs_sign_in():
        return None if _is_local(request) else CLOSED
    private = any(part in request.scope["path"] for part in PRIVATE_PATHS)
    return "Sign in first." if private and not is_allowed(_signed_in_user(request)) else None


class Gate:
    """ASGI middleware that answers a refused request with its reason and nothing else."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        reason = None if scope["type"] == "lifespan" else refusal(HTTPConnection(scope))
        if reason is None:
            await self.app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await PlainTextResponse(reason, 403)(scope, receive, send)


def _is_local(request: HTTPConnection) -> bool:
    if any(name.startswith(PROXY_HEADERS) for name in request.headers):
        return False
    client = request.client.host if request.client else None
    return is_loopback(client) and is_loopback(_hostname("//" + request.headers.get("host", "")))


def _from_own_page(request: HTTPConnection) -> bool:
    origin = request.headers.get("origin")
    return origin is None or origin.partition("://")[2] == request.headers.get("host")


def _hostname(url: str) -> str | None:
    try:
        return urlsplit(url).hostname
    except ValueError:
        return None


def _signed_in_user(request: HTTPConnection) -> dict[str, Any]:
    # Streamlit has no public call that reads its identity cookie outside a page.
    return json.loads(_get_signed_cookie_with_chunks(request.cookies, USER_COOKIE_NAME) or "{}")


def _secrets(section: str) -> Mapping[str, Any]:
    return st.secrets.get(section, {}) if st.secrets.load_if_toml_exists() else {}
