"""Carry a user's edits of a bundled module over to the module's next version."""

from collections import defaultdict
from typing import Any

from pyoxigraph import BlankNode, Literal

from agrisearch.ontology.syntaxes import read_triples, to_text


def _statements(name: str, data: bytes) -> dict[str, None]:
    """Turtle, with blank nodes written in place, so that equal axioms are equal text in any syntax."""
    triples = read_triples(name, to_text(data)) if data else []
    inside = defaultdict(list)
    for triple in triples:
        inside[triple.subject].append(triple)

    def write(term: Any, path: tuple[Any, ...] = ()) -> str:
        if isinstance(term, Literal) and term.language:
            return str(Literal(term.value, language=term.language))  # Lowers the tag's case.
        if not isinstance(term, BlankNode):
            return str(term)
        parts = inside[term] if term not in path else []
        return (
            f"[ {' ; '.join(sorted(f'{it.predicate} {write(it.object, (*path, term))}' for it in parts))} ]"
        )

    nested = {triple.object for triple in triples}
    named = (it for it in triples if not isinstance(it.subject, BlankNode))
    roots = [node for node in inside if isinstance(node, BlankNode) and node not in nested]
    return dict.fromkeys(
        [f"{it.subject} {it.predicate} {write(it.object)} .\n" for it in named]
        + [f"{write(node)} .\n" for node in roots]
    )


def merge(name: str, old: bytes, edited: bytes, new: bytes) -> bytes:
    """`new`, less the statements that the user removed from `old`, plus those that the user added."""
    before, after = _statements(name, old), _statements(name, edited)
    if before.keys() == after.keys():
        return new
    kept = [line for line in _statements(name, new) if line in after or line not in before]
    added = [line for line in after if line not in before]
    return "".join(dict.fromkeys(kept + added)).encode("utf-8")
