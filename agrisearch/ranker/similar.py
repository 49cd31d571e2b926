"""What makes a document itself: its rarest frequent words and concepts, as a query for similar pages."""

import math
from collections import Counter

from agrisearch.document import Document
from agrisearch.index.keywords import fields
from agrisearch.index.keywords.clauses import Term
from agrisearch.index.keywords.engine import Reader
from agrisearch.index.keywords.tags import tagger_for
from agrisearch.ontology.model import Ontology
from agrisearch.ranker.vocabulary import idf
from agrisearch.text.tokens import Tokens

_CHARACTERS_READ = 3000
_CONSIDERED, _KEPT = 120, 25
_TITLE_REPEATS = 3


def distinctive_terms(document: Document, ontology: Ontology, reader: Reader) -> list[Term]:
    tokens = Tokens(f"{document.title}\n" * _TITLE_REPEATS + document.text[:_CHARACTERS_READ])
    tagger = tagger_for(ontology)
    counts = Counter(Term(fields.WORDS, word) for word in tokens.words if len(word) > 1 and word.isalpha())
    for tagging in tagger.taggings(tagger.matcher.find(tokens)):
        counts.update(Term(fields.CONCEPTS, tag) for tag in tagging.tags.split())
    terms, size = [term for term, _ in counts.most_common(_CONSIDERED)], reader.size()
    shared = [(term, n) for term, n in zip(terms, reader.frequencies(terms), strict=True) if n > 1]
    shared.sort(key=lambda pair: -math.sqrt(counts[pair[0]]) * idf(pair[1], size))
    return [term._replace(boost=math.sqrt(counts[term])) for term, _ in shared[:_KEPT]]
