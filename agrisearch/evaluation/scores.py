"""How one system did on a judged set."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from agrisearch.errors import AgrisearchError
from agrisearch.evaluation import measures
from agrisearch.evaluation.judged import JudgedQuery
from agrisearch.evaluation.runs import trec_run

USUAL_K = 10
"""JSON has the measures at this cut-off, whatever other is asked for."""

Scores = dict[str, float | None]
"""By measure. A share of no hits is None."""


@dataclass(frozen=True, slots=True)
class Answer:
    query: JudgedQuery
    ranking: Sequence[str]
    """Document keys, best first."""

    def ndcg(self, k: int) -> float:
        return measures.ndcg(self.ranking, self.query.grades, k)


def _share(flags: Iterable[bool]) -> float | None:
    counted = list(flags)
    return fmean(counted) if counted else None


@dataclass(frozen=True, slots=True)
class Evaluation:
    system: str
    k: int
    answers: Sequence[Answer]
    agricultural: Mapping[str, bool]
    """The topic filter's verdict on each top hit that the collection holds."""
    notices: Sequence[AgrisearchError] = ()

    def _scores(self, answers: Sequence[Answer], k: int) -> Scores:
        each = [measures.measure(answer.ranking, answer.query.grades, k) for answer in answers]
        hits = [(key, answer.query.grades) for answer in answers for key in answer.ranking[:k]]
        verdicts = self.agricultural
        return {
            **{name: fmean(scores[name] for scores in each) for name in each[0]},
            f"agricultural@{k}": _share(verdicts[key] for key, _ in hits if key in verdicts),
            f"unjudged@{k}": _share(key not in grades for key, grades in hits),
        }

    def overall(self) -> Scores:
        return self._scores(self.answers, self.k)

    def per_query(self) -> list[tuple[Answer, Scores]]:
        return [(answer, self._scores([answer], self.k)) for answer in self.answers]

    def curve(self) -> list[tuple[float, float]]:
        """Eleven points of recall and mean interpolated precision."""
        each = [measures.interpolated_precision(one.ranking, one.query.grades) for one in self.answers]
        return list(zip(measures.RECALL_LEVELS, map(fmean, zip(*each, strict=True)), strict=True))

    def trec_run(self) -> bytes:
        rankings = ((answer.query.name, answer.ranking) for answer in self.answers)
        return trec_run(rankings, f"agrisearch-{self.system}")

    def to_json(self, per_query: bool = False) -> dict[str, Any]:
        def scores(answers: Sequence[Answer]) -> Scores:
            return self._scores(answers, USUAL_K) | self._scores(answers, self.k)

        value: dict[str, Any] = {"system": self.system, "queries": len(self.answers), **scores(self.answers)}
        if per_query:
            value["per_query"] = [
                {"id": one.query.name, "query": one.query.text, "hits": len(one.ranking), **scores([one])}
                for one in self.answers
            ]
        return value
