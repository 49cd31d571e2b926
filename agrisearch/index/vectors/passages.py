"""Cutting a document into pieces that fit the model."""

import re

from agrisearch.document import Document
from agrisearch.text.folding import fold

MOST_PASSAGES = 1024

_SENTENCE = re.compile(r"(?:[^。!?;\n.]|\.(?! )){1,100}[。!?;\n.]*")
_TITLE_CHARACTERS = 40
# True of Chinese farming text; English leaves some room unused.
_BYTES_PER_TOKEN = 3.2


def passages(document: Document, max_tokens: int) -> list[str]:
    """Runs of whole sentences, each headed by the title, since a passage seldom repeats its subject."""
    title = fold(document.title).strip()
    heading = f"{title[:_TITLE_CHARACTERS]} " if title else ""
    budget = max_tokens * _BYTES_PER_TOKEN - len(heading.encode())
    bodies, size = [""], 0
    for sentence in _SENTENCE.findall(fold(document.text)):
        length = len(sentence.encode())
        if size and size + length > budget:
            bodies.append("")
            size = 0
        bodies[-1] += sentence
        size += length
    found = [heading + body.strip() for body in bodies[:MOST_PASSAGES] if body.strip()]
    return found or ([title] if title else [])
