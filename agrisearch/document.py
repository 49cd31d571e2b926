"""What the engine searches."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from urllib.parse import urlsplit


@dataclass(frozen=True, slots=True)
class Document:
    """A page or file, with its text exactly as written."""

    key: str
    """Its identity: a JSONL row's `_id`, a page's tidied URL, or a file's path."""
    title: str
    text: str
    url: str | None = None
    date: datetime.date | None = None
    source: str | None = None
    """Whom the page credits (来源)."""
    region: str | None = None
    """A province's short name, such as 江西."""
    file_type: str = "text"
    fields: Mapping[str, str] = field(default_factory=dict)
    """Further fields, each a filter: `number` (文号) and those that site selectors define."""
    unreadable: bool = False
    """A scan: only its title is known."""

    @property
    def site(self) -> str | None:
        try:
            return urlsplit(self.url).hostname if self.url else None
        except ValueError:
            return None


@dataclass(frozen=True, slots=True)
class Original:
    """The bytes that a document was extracted from."""

    body: bytes
    content_type: str


class Status(StrEnum):
    KEPT = "kept"
    REJECTED = "rejected"
    """Off-topic. Stored for review, and not indexed."""
    ARCHIVED = "archived"
    """Gone from its site. Found only under the archived filter."""
    BLOCKED = "blocked"
    """Shut out by the operator. No crawl or `add` brings it back."""


SEARCHABLE = (Status.KEPT, Status.ARCHIVED)


@dataclass(frozen=True, slots=True)
class StoredDocument:
    id: int
    """Never reused."""
    document: Document
    status: Status
    topic_score: float | None
    """The topic filter's score, where it judged the document."""
    subtopic: str | None
    reprint_of: int | None
    updated_at: float
