"""From the words of a restriction, such as 蔬菜、瓜果、茶叶, to the crops and animals that it covers."""

import re
from typing import NamedTuple

from agrisearch.ontology.hosts import host_finder_for
from agrisearch.ontology.model import Ontology, per_version
from agrisearch.text.folding import fold
from agrisearch.text.tokens import Tokens

_ASIDE = re.compile(r"\([^)]*\)")
_SEPARATOR = re.compile(r"[、,;/和及与或]|\band\b|\bor\b")
_EXCEPTION = re.compile(r"除(?![草虫])|以外|之外|^非|\b(?:except|other than|but|non)\b")


class Scope(NamedTuple):
    hosts: tuple[str, ...]
    """As the restriction names them."""
    within: frozenset[str]
    """Those hosts, and every kind of them."""
    above: frozenset[str]
    """The classes that hold one of those hosts among others."""
    excepted: frozenset[str]
    """Hosts named in brackets, for which some use may be left."""
    is_understood: bool
    """False if a part of the wording names no host, so that any crop may be covered."""


@per_version
def scope_of(ontology: Ontology, forbidden_on: str) -> Scope:
    """An exception in brackets narrows nothing: it is for the reader to weigh."""
    finder = host_finder_for(ontology)
    clauses = _ASIDE.sub("", fold(forbidden_on)).split(";")
    parts = [
        [] if _EXCEPTION.search(clause) else finder.named(Tokens(part))
        for clause in clauses
        for part in _SEPARATOR.split(clause)
        if part.strip()
    ]
    hosts = tuple(dict.fromkeys(iri for part in parts for iri in part))
    within = frozenset(hosts).union(*map(ontology.descendants, hosts))
    above = finder.hosts & {iri for host in hosts for iri in ontology.ancestors(host)} - within
    aside = finder.named(Tokens(" ".join(_ASIDE.findall(fold(forbidden_on)))))
    excepted = frozenset(aside).union(*map(ontology.descendants, aside))
    return Scope(hosts, within, above, excepted, bool(parts) and all(parts))
