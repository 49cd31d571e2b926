"""Subtopics: classes learnt from labels, or clusters that k-means finds and the ontology names."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from agrisearch.classify import kmeans
from agrisearch.classify.features import Gist
from agrisearch.classify.relevance import OntologyVector
from agrisearch.classify.tfidf import Array, TfIdf
from agrisearch.ontology.concept import Upper
from agrisearch.store.topic_labels import Sample
from agrisearch.text.tokens import is_han, parts_of_speech

_NAME_PARTS = 3
_NAME_CANDIDATES = 40
_DEPTH_PREFERENCE = 0.2


@dataclass(frozen=True)
class Classes:
    space: TfIdf
    names: Sequence[str]
    weights: Array
    biases: Array

    def assign(self, gist: Gist) -> str:
        columns, values = self.space.vector(gist.fine_terms)
        return self.names[int((values @ self.weights[columns] + self.biases).argmax())]


@dataclass(frozen=True)
class Clusters:
    space: TfIdf
    names: Sequence[str]
    centres: Array

    def assign(self, gist: Gist) -> str | None:
        columns, values = self.space.vector(gist.terms)
        return self.names[int((values @ self.centres[columns]).argmax())] if len(columns) else None


def train_classes(vocabulary: OntologyVector, samples: Sequence[Sample]) -> Classes:
    """A linear SVM. The samples hold two subtopics or more."""
    from sklearn.svm import LinearSVC

    texts = [Gist(vocabulary, sample.title, sample.text).fine_terms for sample in samples]
    space = TfIdf.of(texts)
    svm = LinearSVC(C=0.5, class_weight="balanced", random_state=0)
    svm.fit(space.matrix(texts), [sample.subtopic for sample in samples])
    weights, biases = svm.coef_, svm.intercept_
    if len(svm.classes_) == 2:  # scikit-learn keeps only the second class's side.
        weights, biases = np.vstack([-weights, weights]), np.hstack([-biases, biases])
    return Classes(space, svm.classes_.tolist(), np.ascontiguousarray(weights.T, np.float32), biases)


def find_clusters(
    vocabulary: OntologyVector, pages: Sequence[tuple[str, str]], count: int
) -> Clusters | None:
    """Up to `count` clusters of titles and texts, or None if they hold no words."""
    texts = [terms for title, text in pages if (terms := Gist(vocabulary, title, text).terms)]
    if not texts:
        return None
    space = TfIdf.of(texts)
    rows = space.matrix(texts)
    centres = kmeans.centres(rows, count, attempts=4)
    names: list[str] = []
    for centre in centres.T:
        # What sets a cluster apart names it.
        name = _name(vocabulary, space, centre - centres.mean(axis=1) / 2)
        names.append(name if name and name not in names else f"{name}#{len(names) + 1}")
    return Clusters(space, names, centres)


def _name(vocabulary: OntologyVector, space: TfIdf, weights: Array) -> str:
    """The heaviest concepts and nouns, none of which repeats or contains another."""
    ontology = vocabulary.ontology
    candidates = []
    for column in (-weights).argsort()[:_NAME_CANDIDATES]:
        term, weight = space.terms[column], float(weights[column])
        if term in ontology.concepts and term != Upper.AGRICULTURE:
            telling = min(2 * vocabulary.weight(term), 1) * (
                1 + _DEPTH_PREFERENCE * len(vocabulary.lineage(term))
            )
            candidates.append((weight * telling, ontology.concepts[term].label, term))
        elif (
            len(term) > 1
            and is_han(term)
            and not ontology.named(term)
            and parts_of_speech(term)[-1][1][0] == "n"
        ):
            candidates.append((weight, term, ""))
    parts: list[str] = []
    kin: set[str] = set()
    for weight, word, iri in sorted(candidates, reverse=True):
        if weight > 0 and iri not in kin and not any(word in part or part in word for part in parts):
            parts.append(word)
            if iri:
                kin.update(vocabulary.lineage(iri), ontology.descendants(iri))
    return "、".join(parts[:_NAME_PARTS])
