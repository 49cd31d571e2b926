"""The banned and restricted substances that a page names, by the ontology as it stands now."""

from functools import lru_cache

import ahocorasick

from agrisearch.ontology.matching import matcher_for
from agrisearch.ontology.model import Ontology
from agrisearch.ranker.results import LegalWarning
from agrisearch.text.folding import Offsets, fold
from agrisearch.text.tokens import Tokens

_CONTEXT = 40


class Lookout:
    """Scans for the few listed names, and runs the full matcher only around each that it sees."""

    def __init__(self, ontology: Ontology) -> None:
        self._concepts, self._matcher = ontology.concepts, matcher_for(ontology)
        self._automaton = ahocorasick.Automaton(ahocorasick.STORE_LENGTH)
        for concept in ontology.concepts.values():
            for name in (*concept.names, *concept.shared_names) if concept.legal else ():
                folded = fold(name)
                # The matcher forgives spaces and hyphens in a Latin name, so look for its longest word.
                cue = (
                    max(folded.replace("-", " ").split(), key=len, default="") if folded.isascii() else folded
                )
                self._automaton.add_word(cue)
        self._automaton.make_automaton()

    def warnings(self, text: str, folded: str) -> list[LegalWarning]:
        """Banned ones first."""
        found: dict[str, LegalWarning] = {}
        read_to = 0
        for last, _ in self._automaton.iter(folded) if len(self._automaton) else ():
            if last < read_to:
                continue
            start, read_to = max(0, last - 2 * _CONTEXT), last + _CONTEXT
            for mention in self._matcher.find(Tokens(folded[start : read_to + _CONTEXT])):
                # A name at the window's edge may be the tail or head of a longer one.
                if not last < start + mention.end <= read_to:
                    continue
                for concept in map(self._concepts.__getitem__, mention.senses):
                    if (legal := concept.legal) and concept.iri not in found:
                        offsets = Offsets(text)
                        written = text[offsets[start + mention.start] : offsets[start + mention.end - 1] + 1]
                        found[concept.iri] = LegalWarning(
                            concept.label, legal.status, written, legal.forbidden_on, legal.source, legal.date
                        )
        return sorted(found.values(), key=lambda warning: warning.status)


@lru_cache(maxsize=2)
def lookout_for(ontology: Ontology) -> Lookout:
    return Lookout(ontology)
