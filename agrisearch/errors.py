"""The one family of exceptions. Each carries a sentence with cause and remedy, in both languages."""

import locale
import os
from contextvars import ContextVar
from typing import Literal

Language = Literal["zh", "en"]


chosen_language: ContextVar[Language | None] = ContextVar("chosen_language", default=None)
"""Set by work that runs for one person, such as a job started in the console."""


def user_language() -> Language:
    """The language of messages: the chosen one, `AGRISEARCH_LANG`, or else the system's."""
    if language := chosen_language.get():
        return language
    names = (os.environ.get(name) for name in ("AGRISEARCH_LANG", "LC_ALL", "LC_MESSAGES", "LANG"))
    chosen = next(filter(None, names), None) or locale.getlocale()[0] or ""
    return "zh" if chosen.lower().startswith(("zh", "chinese")) else "en"


def localise(en: str, zh: str, language: Language | None = None) -> str:
    return zh if (language or user_language()) == "zh" else en


class AgrisearchError(Exception):
    def __init__(self, en: str, zh: str) -> None:
        super().__init__(en, zh)
        self.en, self.zh = en, zh

    def message(self, language: Language | None = None) -> str:
        return localise(self.en, self.zh, language)

    def __str__(self) -> str:
        return self.message()


class InputError(AgrisearchError):
    """A file, query or argument that the user gave cannot be used."""


class WorkspaceError(AgrisearchError):
    """The workspace or its settings cannot be used."""


class StoreError(AgrisearchError):
    """The database cannot be read or written."""


class OntologyError(AgrisearchError):
    """An ontology file cannot be read."""


class SearchIndexError(AgrisearchError):
    """An index is damaged or out of reach."""


class ModelError(AgrisearchError):
    """The embedding model cannot be loaded."""
