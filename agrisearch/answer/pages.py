"""What is known of a document whatever the question. It is kept between searches, as popular pages recur."""

from collections.abc import Callable, Sequence
from functools import cached_property
from threading import Lock

from cachetools import LRUCache, cached

from agrisearch.answer.pesticides import scanner_for
from agrisearch.answer.problems import problem_of
from agrisearch.answer.results import LegalWarning, Span
from agrisearch.answer.snippets import Searchable
from agrisearch.document import Document
from agrisearch.extract.sections import Sentence, classify, sentences_of
from agrisearch.ontology.model import Ontology, per_version
from agrisearch.query import parameters


class AnalyzedPage:
    def __init__(self, document: Document, ontology: Ontology) -> None:
        self._ontology, self._scanner = ontology, scanner_for(ontology)
        self.title, self.text = Searchable(document.title, ontology), Searchable(document.text, ontology)
        self.sentences = sentences_of(document)
        self.starts = [one.start for one in self.sentences]
        self._substances = [*self._scanner.find(self.title)], [*self._scanner.find(self.text)]
        self._last_warnings: tuple[frozenset[str] | None, list[LegalWarning]] = None, []

    @cached_property
    def classified(self) -> Sequence[Sentence]:
        classify(self.sentences, self.text)
        return self.sentences

    @cached_property
    def problem(self) -> str | None:
        return problem_of(self.title, self._ontology)

    def warnings(self, crops: frozenset[str]) -> list[LegalWarning]:
        """`crops` are those that the question names."""
        known_for, found = self._last_warnings
        if known_for != crops:
            named = (it for part in self._substances for it in part)
            found = self._scanner.warnings_for(named, (self.title, self.text), crops)
            self._last_warnings = crops, found
        return list(found)

    @property
    def substances(self) -> list[tuple[Span, str]]:
        """Where the text names a regulated substance, with its standard name."""
        return [(it.span, it.concept.label) for it in self._substances[1]]


@per_version
def _analyzer(ontology: Ontology) -> Callable[[Document], AnalyzedPage]:
    pages = LRUCache[object, AnalyzedPage](
        parameters.CHARACTERS_REMEMBERED,
        getsizeof=lambda it: len(it.text.original) + parameters.SNIPPET_LENGTH,
    )
    remembered = cached(pages, key=lambda it: (it.title, it.text, it.outline), lock=Lock())
    return remembered(lambda document: AnalyzedPage(document, ontology))


def analyzed(document: Document, ontology: Ontology) -> AnalyzedPage:
    return _analyzer(ontology)(document)
