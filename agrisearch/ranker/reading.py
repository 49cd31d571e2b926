"""What a query is understood to mean."""

from collections.abc import Sequence
from dataclasses import dataclass

from agrisearch.index.keywords.clauses import Where
from agrisearch.ontology.matching import Mention, matcher_for
from agrisearch.ontology.model import Ontology
from agrisearch.ranker.expansion import Alternatives, Expander
from agrisearch.ranker.filtering import constraints
from agrisearch.ranker.language import Query, parse
from agrisearch.ranker.request import Mode, Request
from agrisearch.ranker.results import Expansion
from agrisearch.ranker.terms import Terms, query_tokens, terms_of
from agrisearch.settings.search import Weights
from agrisearch.text.tokens import Tokens


@dataclass(frozen=True, slots=True)
class Reading:
    query: Query
    tokens: Tokens
    mentions: Sequence[Mention]
    terms: Terms
    groups: Sequence[Alternatives]
    constraints: Where

    @property
    def expansions(self) -> list[Expansion]:
        return [expansion for group in self.groups for expansion in group]

    @property
    def is_one_name(self) -> bool:
        whole = (0, len(self.tokens.folded))
        return len(self.terms.words) == 1 or any(mention[:2] == whole for mention in self.mentions)


def read(request: Request, ontology: Ontology, stop_words: frozenset[str], weights: Weights) -> Reading:
    query = parse(request.query, request.filters)
    tokens = query_tokens(query.text)
    expanding = request.mode in (Mode.ONTOLOGY, Mode.HYBRID)
    mentions = matcher_for(ontology).find(tokens)
    groups = (
        Expander(ontology, weights.narrower, request.without).expand(tokens.folded, mentions)
        if expanding
        else []
    )
    terms = terms_of(tokens, stop_words, mentions if expanding else ())
    return Reading(
        query, tokens, mentions, terms, groups, constraints(query, ontology, other_names=expanding)
    )
