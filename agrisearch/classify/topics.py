"""The topic filter and the subtopics of one workspace."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from agrisearch.classify.relevance import relevance, vocabulary_for
from agrisearch.ontology.model import Ontology
from agrisearch.settings import Settings
from agrisearch.store import topic_labels
from agrisearch.store.database import Store
from agrisearch.text.tokens import Tokens


@dataclass(frozen=True, slots=True)
class Verdict:
    agriculture: bool
    score: float
    subtopic: str | None


class Topics:
    def __init__(
        self, store: Store, settings: Callable[[], Settings], ontology: Callable[[], Ontology]
    ) -> None:
        self._store, self._settings, self._ontology = store, settings, ontology

    def judge(self, title: str, text: str, headings: Sequence[str] = ()) -> Verdict:
        zones = [(Tokens(title[:200]), 3), (Tokens("\n".join(headings)[:200]), 2), (Tokens(text[:1200]), 1)]
        score = 1 / (1 + math.exp(-8 * (relevance(vocabulary_for(self._ontology()), zones) - 0.35)))
        return Verdict(score >= 0.5, score, None)

    def score_text(self, text: str, topic: Sequence[str] = ()) -> float:
        return self.judge(text, "").score

    def label_of(self, key: str) -> bool | None:
        with self._store.read() as connection:
            return topic_labels.verdict(connection, key)

    def assign_subtopics(self) -> int:
        return 0
