"""Who is at the keyboard: a signed-in person, or on this machine, a moderator who gives a name."""

import json
from urllib.parse import quote, unquote

import streamlit as st

from spamviz.ui import access, text

COOKIE = "spamviz_moderator"
YEAR = 365 * 86_400


def require() -> None:
    """Stop the page unless no sign-in is needed or this person is on the list."""
    if not access.needs_sign_in() or access.is_allowed(st.user):
        return
    st.title("Sign in to spamviz")
    if st.user.get("is_logged_in"):
        who = text.plain(st.user.get("email") or "This account")
        st.error(f"{who} is not on the list of people who may use this server, or is not a verified address.")
        st.button("Sign out", on_click=st.logout)
    else:
        st.write("This server holds accusations about real people, so it is open only to listed people.")
        for provider in access.providers():
            label = f"Sign in with {provider}" if provider else "Sign in"
            st.button(label, type="primary", on_click=st.login, args=(provider,))
    st.stop()


def user() -> str | None:
    return str(st.user["email"]) if access.needs_sign_in() else None


def moderator() -> str | None:
    if "_moderator" not in st.session_state:
        remembered = st.context.cookies.get(COOKIE)
        st.session_state["_moderator"] = unquote(remembered) if isinstance(remembered, str) else ""
    return user() or st.session_state["_moderator"] or None


def ask_name() -> str | None:
    """The moderator's name. While there is none, a field asks for it."""
    if not moderator():
        st.text_input(
            "Your name",
            key="_name_given",
            max_chars=80,
            placeholder="It is recorded with your decisions",
            on_change=lambda: _set_name(st.session_state["_name_given"]),
            width=360,
        )
    return moderator()


def show_who() -> None:
    if email := user():
        st.button(
            f"Sign out {text.plain(email)}", icon=":material/logout:", type="tertiary", on_click=st.logout
        )
    elif name := moderator():
        label = f"Deciding as {text.plain(name)}"
        st.button(
            label, icon=":material/person:", type="tertiary", help="Change", on_click=_set_name, args=("",)
        )
    if st.session_state.get("_name_changed"):
        # A cookie, not the URL: a link sent to a colleague must not sign their decisions.
        cookie = f"{COOKIE}={quote(moderator() or '', safe='')}; max-age={YEAR}; path=/; samesite=strict"
        st.html(f"<script>document.cookie = {json.dumps(cookie)}</script>", unsafe_allow_javascript=True)


def _set_name(name: str) -> None:
    st.session_state.update(_moderator=name.strip(), _name_changed=True)
