"""Queries with graded documents."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from agrisearch.errors import AgrisearchError

Grades = Mapping[str, int]
"""By document. 0 is judged irrelevant, and any higher grade is relevant."""


@dataclass(frozen=True, slots=True)
class JudgedQuery:
    text: str
    grades: Grades
    id: str | None = None
    """None where the query is known by its text alone."""

    @property
    def name(self) -> str:
        return self.id or self.text

    @property
    def label(self) -> str:
        """One short line, for a table."""
        line = " ".join(f"{self.id or ''} {self.text}".split())
        return line if len(line) <= 40 else f"{line[:39]}…"


@dataclass(frozen=True, slots=True)
class JudgedSet:
    queries: Sequence[JudgedQuery]
    notices: Sequence[AgrisearchError] = ()
    """What was left out or assumed in reading it."""


def examples(names: Collection[str]) -> str:
    """The first few, for a message."""
    return ", ".join(name[:80] for name in islice(names, 3)) + (", …" if len(names) > 3 else "")


def once(notices: Iterable[AgrisearchError]) -> list[AgrisearchError]:
    return list({notice.en: notice for notice in notices}.values())
