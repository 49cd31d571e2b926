"""The page's language: Chinese, unless the URL says lang=en."""

from collections.abc import Iterable

import streamlit as st

from agrisearch.errors import Language, localise
from agrisearch.ontology.concept import Concept


def language() -> Language:
    return "en" if st.query_params.get("lang") == "en" else "zh"


def t(en: str, zh: str) -> str:
    return localise(en, zh, language())


def familiar_first(names: Iterable[str]) -> list[str]:
    return sorted(names, key=lambda name: name.isascii() == (language() == "zh"))


def name_of(concept: Concept) -> str:
    return t(concept.english or concept.label, concept.label)
