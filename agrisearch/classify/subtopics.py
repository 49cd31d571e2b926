"""Subtopics: classes learnt from labels, or clusters that k-means finds and the ontology names."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from agrisearch.classify import kmeans
from agrisearch.classify.reading import Reading, gist
from agrisearch.classify.relevance import Vocabulary
from agrisearch.classify.space import Array, Space
from agrisearch.ontology.concept import Upper
from agrisearch.ontology.model import Ontology
from agrisearch.store.topic_labels import Sample
from agrisearch.text.tokens import is_han

_NAME_PARTS = 3
_NAME_CANDIDATES = 40
_CONCEPT_PREFERENCE = 1.5


@dataclass(frozen=True)
class Classes:
    space: Space
    names: Sequence[str]
    weights: Array
    biases: Array

    def assign(self, reading: Reading) -> str:
        columns, values = self.space.vector(reading.fine_terms)
        return self.names[int((values @ self.weights[columns] + self.biases).argmax())]


@dataclass(frozen=True)
class Clusters:
    space: Space
    names: Sequence[str]
    centres: Array

    def assign(self, reading: Reading) -> str | None:
        columns, values = self.space.vector(reading.terms)
        return self.names[int((values @ self.centres[columns]).argmax())] if len(columns) else None


def train_classes(vocabulary: Vocabulary, samples: Sequence[Sample]) -> Classes:
    """A linear SVM. The samples hold two subtopics or more."""
    from sklearn.svm import LinearSVC

    texts = [gist(vocabulary, sample.title, sample.text).fine_terms for sample in samples]
    space = Space.of(texts)
    svm = LinearSVC(C=0.5, class_weight="balanced", random_state=0)
    svm.fit(space.matrix(texts), [sample.subtopic for sample in samples])
    weights, biases = svm.coef_, svm.intercept_
    if len(svm.classes_) == 2:  # scikit-learn keeps only the second class's side.
        weights, biases = np.vstack([-weights, weights]), np.hstack([-biases, biases])
    return Classes(space, svm.classes_.tolist(), np.ascontiguousarray(weights.T, np.float32), biases)


def find_clusters(vocabulary: Vocabulary, pages: Sequence[tuple[str, str]], count: int) -> Clusters | None:
    """Up to `count` clusters of titles and texts, or None if they hold no words."""
    texts = [terms for title, text in pages if (terms := gist(vocabulary, title, text).terms)]
    if not texts:
        return None
    space = Space.of(texts)
    rows = space.matrix(texts)
    centres = kmeans.centres(rows, count, attempts=4)
    names: list[str] = []
    for centre in centres.T:
        # What sets a cluster apart names it.
        name = _name(vocabulary.ontology, space, centre - centres.mean(axis=1) / 2)
        names.append(name if name and name not in names else f"{name}#{len(names) + 1}")
    return Clusters(space, names, centres)


def _name(ontology: Ontology, space: Space, weights: Array) -> str:
    """The heaviest concepts and nouns."""
    import rjieba

    candidates = []
    for column in (-weights).argsort()[:_NAME_CANDIDATES]:
        term, weight = space.terms[column], weights[column]
        if weight <= 0 or term == Upper.AGRICULTURE:
            continue
        if term in ontology.concepts:
            candidates.append((weight * _CONCEPT_PREFERENCE, ontology.concepts[term].label))
        elif len(term) > 1 and is_han(term) and not ontology.named(term) and "n" in rjieba.tag(term)[-1][1]:
            candidates.append((weight, term))
    parts: list[str] = []
    for _, word in sorted(candidates, reverse=True):
        if not any(word in part or part in word for part in parts):
            parts.append(word)
    return "、".join(parts[:_NAME_PARTS])
