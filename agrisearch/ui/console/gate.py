"""The console opens only to the workspace's secret, wherever the request comes from."""

from collections.abc import Callable

import streamlit as st

from agrisearch.serving import shared_workspace
from agrisearch.ui.frame import plain_errors
from agrisearch.ui.language import t
from agrisearch.ui.rendering import say, show
from agrisearch.upkeep.secret import FILE_NAME, read_secret, verify

_SECRET = "operator's secret"


def is_open() -> bool:
    """Asked in every run, so that changing the secret shuts out those who knew the old one."""
    given = st.session_state.get(_SECRET)
    return bool(given) and given == read_secret(shared_workspace().folder)


def sign_in() -> None:
    with st.container(key="gate"):
        show("console/gate", file=FILE_NAME)
        with st.form("gate", border=False):
            attempt = st.text_input(t("Secret", "口令"), type="password", autocomplete="current-password")
            submitted = st.form_submit_button(t("Sign in", "登录"), type="primary", width="stretch")
        if submitted:
            if verify(shared_workspace().folder, attempt):
                st.session_state[_SECRET] = attempt.strip()
                st.rerun()
            say(
                "error",
                t("That is not the secret. Copy it from the file again.", "口令不对。请重新从文件中复制。"),
            )


def sign_out() -> None:
    st.session_state.clear()


def repeat(part: Callable[[], None], seconds: float | None) -> None:
    """Redraw a part of the page. Streamlit runs it without the rest, so it passes the gate itself."""

    @st.fragment(run_every=seconds)
    def guarded() -> None:
        if not is_open():
            st.rerun()
        with plain_errors(operator=True):
            part()

    guarded()
