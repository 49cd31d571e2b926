"""Whether a page, or the query that found it, is about a crop that a restriction covers."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from ahocorasick_rs import AhoCorasick

from agrisearch.answer.spotting import cue, spot
from agrisearch.ontology.hosts import host_finder_for
from agrisearch.ontology.model import Ontology, per_version
from agrisearch.ontology.restrictions import Scope
from agrisearch.text.folding import Folded, fold
from agrisearch.text.tokens import Tokens


@per_version
def _cues(ontology: Ontology, hosts: frozenset[str]) -> AhoCorasick:
    concepts = map(ontology.concepts.__getitem__, hosts)
    names = {name for it in concepts for name in (*it.names, *it.shared_names)}
    names.update(word for it in ontology.lists.values() if hosts.intersection(it.covers) for word in it.words)
    # Without its y, a Latin name is found in the plural too.
    return AhoCorasick(filter(None, {cue(fold(name)).removesuffix("y") for name in names}))


class PageCrops:
    """Nothing is read until a restriction asks, and then only as much as settles it."""

    def __init__(self, ontology: Ontology, texts: Sequence[Folded], asked: Collection[str]) -> None:
        """The first text is the title. `asked` are the query's crops."""
        self._ontology, self._texts, self._asked = ontology, texts, asked

    @cached_property
    def _titled(self) -> list[str]:
        """Only a line's worth, since a caller with no title may give a whole page first."""
        return host_finder_for(self._ontology).about(Tokens(self._texts[0].text.partition("\n")[0][:200]))

    def _named(self, hosts: frozenset[str]) -> Iterator[str]:
        automaton, find = _cues(self._ontology, hosts), host_finder_for(self._ontology).find
        for text in self._texts:
            ends = (end for _, _, end in automaton.find_matches_as_indexes(text.text, overlapping=True))
            yield from (iri for it in spot(text.text, ends, find) for iri in it.senses if iri in hosts)

    def may_be_in(self, scope: Scope) -> bool:
        """True in doubt. A passing word such as 作物 counts only if the title names no crop."""
        touched = scope.within | scope.above
        if not scope.is_understood or not touched.isdisjoint([*self._asked, *self._titled]):
            return True
        if self._titled:
            return any(self._named(scope.within))
        if any(self._named(touched)):
            return True
        return not (self._asked or any(self._named(host_finder_for(self._ontology).hosts)))
