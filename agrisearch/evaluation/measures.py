"""The measures of one ranking, as trec_eval defines them."""

import math
from collections.abc import Iterable, Sequence

from agrisearch.evaluation.judged import Grades

RECALL_LEVELS = tuple(tenth / 10 for tenth in range(11))


def _discounted(gains: Iterable[int]) -> float:
    return sum(gain / math.log2(rank + 1) for rank, gain in enumerate(gains, 1))


def ndcg(ranking: Sequence[str], grades: Grades, k: int) -> float:
    """The gain is the grade itself."""
    ideal = _discounted(sorted(grades.values(), reverse=True)[:k])
    return _discounted(grades.get(key, 0) for key in ranking[:k]) / ideal if ideal else 0.0


def _relevant_ranks(ranking: Sequence[str], grades: Grades) -> list[int]:
    return [rank for rank, key in enumerate(ranking, 1) if grades.get(key)]


def _relevant_count(grades: Grades) -> int:
    """At least 1, so that a query with nothing relevant scores zero."""
    return sum(map(bool, grades.values())) or 1


def measure(ranking: Sequence[str], grades: Grades, k: int) -> dict[str, float]:
    """MAP and MRR read the whole ranking, and the rest its first k."""
    ranks, relevant = _relevant_ranks(ranking, grades), _relevant_count(grades)
    within = sum(rank <= k for rank in ranks)
    return {
        f"precision@{k}": within / k,
        f"recall@{k}": within / relevant,
        f"f1@{k}": 2 * within / (k + relevant),
        "map": sum(found / rank for found, rank in enumerate(ranks, 1)) / relevant,
        "mrr": 1 / ranks[0] if ranks else 0.0,
        f"ndcg@{k}": ndcg(ranking, grades, k),
    }


def interpolated_precision(ranking: Sequence[str], grades: Grades) -> list[float]:
    """At each recall level, the best precision at that recall or beyond."""
    relevant = _relevant_count(grades)
    points = [(n / relevant, n / rank) for n, rank in enumerate(_relevant_ranks(ranking, grades), 1)]
    return [
        max((precision for recall, precision in points if recall >= level), default=0.0)
        for level in RECALL_LEVELS
    ]
