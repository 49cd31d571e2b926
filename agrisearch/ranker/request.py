"""What a searcher asks for."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from agrisearch.settings.search import Weights


class Mode(StrEnum):
    KEYWORD = "keyword"
    ONTOLOGY = "ontology"
    VECTOR = "vector"
    HYBRID = "hybrid"


class Sort(StrEnum):
    RELEVANCE = "relevance"
    DATE = "date"


@dataclass(frozen=True, slots=True)
class Filters:
    """A hit must have every concept, and one of the values of each other filter."""

    concepts: tuple[str, ...] = ()
    """IRIs or names. Narrower concepts count too."""
    subtopics: tuple[str, ...] = ()
    sites: tuple[str, ...] = ()
    regions: tuple[str, ...] = ()
    years: tuple[str, ...] = ()
    file_types: tuple[str, ...] = ()
    fields: Mapping[str, str] = field(default_factory=dict)
    since: datetime.date | None = None
    until: datetime.date | None = None
    archived: bool = False
    """Search the pages that have left their sites, instead of the current ones."""

    def __post_init__(self) -> None:
        for name in ("concepts", "subtopics", "sites", "regions", "years", "file_types"):
            given = getattr(self, name)
            values = (given,) if isinstance(given, str | int) else given
            object.__setattr__(self, name, tuple(map(str, values)))


@dataclass(frozen=True, slots=True)
class Request:
    query: str
    k: int = 10
    offset: int = 0
    mode: Mode = Mode.HYBRID
    sort: Sort = Sort.RELEVANCE
    filters: Filters = field(default_factory=Filters)
    without: frozenset[str] = frozenset()
    """IRIs not to expand to. Choosing one sense of a name is naming the others here."""
    facets: bool = False
    explain: bool = False
    guidance: bool = False
    """Also give related searches."""
    snippets: bool = True
    """False leaves out snippets, warnings and the spelling suggestion, as an evaluation needs none."""
    fold_reprints: bool = True
    weights: Weights | None = None
    """Instead of the workspace's."""
