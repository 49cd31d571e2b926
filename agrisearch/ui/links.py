"""Addresses, all relative, so that the pages also work under a proxy's path."""

import re
from collections.abc import Sequence
from urllib.parse import urlencode

import streamlit as st

from agrisearch.ontology.concept import NAMESPACE
from agrisearch.ui.language import language

_WEB = re.compile(r"https?://[^\s/]", re.IGNORECASE)


def link(path: str, **parameters: str | int | Sequence[str] | None) -> str:
    """To one of our own pages, in the present language. Empty parameters are left out."""
    parameters.setdefault("lang", "en" if language() == "en" else "")
    query = urlencode({name: value for name, value in parameters.items() if value}, doseq=True)
    return f"./{path}?{query}" if query else f"./{path}"


def in_other_language(path: str) -> str:
    present = {name: st.query_params.get_all(name) for name in st.query_params if name != "lang"}
    query = urlencode(present | ({} if language() == "en" else {"lang": ["en"]}), doseq=True)
    return f"./{path}?{query}"


def web_address(url: str | None) -> str | None:
    """Only http and https URLs become links."""
    return url if url and _WEB.match(url) else None


def short(iri: str) -> str:
    """An IRI as it is written in a URL."""
    return iri.removeprefix(NAMESPACE)


def full(name: str) -> str:
    return name if ":" in name else NAMESPACE + name


def whole_number(name: str) -> int:
    """The URL's parameter, or 0 if it is no small whole number."""
    value = st.query_params.get(name, "")
    return int(value) if re.fullmatch("[0-9]{1,15}", value) else 0
