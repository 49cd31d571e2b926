import json
import os
import random
import subprocess
import sys
from importlib.resources import files

import pytest

from agrisearch.evaluation.comparison import paired_p
from agrisearch.evaluation.judged import JudgedQuery
from agrisearch.evaluation.measures import interpolated_precision
from agrisearch.evaluation.scores import Answer, Evaluation

MEASURES = [
    "precision@10",
    "recall@10",
    "f1@10",
    "ndcg@10",
    "precision@3",
    "recall@3",
    "ndcg@3",
    "map",
    "mrr",
]
RANX = """
import json, sys
from ranx import Qrels, Run, evaluate
qrels, measures = json.load(sys.stdin)
run = Run.from_file(sys.argv[1], kind="trec")
means = evaluate(Qrels(qrels), run, measures, make_comparable=True)
print(json.dumps([means, run.scores]))
"""


def random_answers():
    chance, keys = random.Random(1), [f"d{number}" for number in range(40)]
    for number in range(60):
        grades = {key: chance.randint(0, 3) for key in chance.sample(keys, chance.randint(1, 20))}
        ranking = chance.sample(keys, chance.choice([0, 2, 10, 40]))
        yield Answer(JudgedQuery("text", grades, f"random{number}"), ranking)


def test_every_measure_agrees_with_ranx_reading_the_written_run(workspace, tmp_path):
    demo = files("agrisearch") / "data" / "demo"
    workspace.add(demo / "articles.jsonl")
    real = workspace.quality.evaluate(workspace.quality.read(demo / "queries.jsonl", demo / "qrels.tsv"))
    ours = Evaluation("hybrid", 3, [*real.answers, *random_answers()], {})
    (tmp_path / "run.txt").write_bytes(ours.trec_run())
    # In a process of its own, since numba must be told before it loads not to compile.
    done = subprocess.run(
        [sys.executable, "-c", RANX, tmp_path / "run.txt"],
        input=json.dumps([{answer.query.id: answer.query.grades for answer in ours.answers}, MEASURES]),
        env=os.environ | {"NUMBA_DISABLE_JIT": "1", "IR_DATASETS_HOME": str(tmp_path)},
        stdout=subprocess.PIPE,
        encoding="utf-8",
        check=True,
    )
    means, each = json.loads(done.stdout)
    scores = ours.to_json(per_query=True)
    for name in MEASURES:
        assert 0 < scores[name] == pytest.approx(means[name])
        assert {row["id"]: row[name] for row in scores["per_query"]} == pytest.approx(each[name])


def test_interpolated_precision_is_the_best_at_that_recall_or_beyond():
    curve = interpolated_precision(["a", "x", "y", "b", "c"], {"a": 1, "b": 2, "c": 1, "missed": 1, "x": 0})
    assert curve == pytest.approx([1, 1, 1, 0.6, 0.6, 0.6, 0.6, 0.6, 0, 0, 0])


@pytest.mark.parametrize(
    ("differences", "p"),
    [([0.1] * 6 + [0] * 50, 2 / 2**6), ([-0.3, -0.2, 0.1], 4 / 8), ([0.2, -0.2], 1), ([0, 0], 1), ([1], 1)],
)
def test_p_is_the_share_of_sign_changes_that_differ_as_much(differences, p):
    assert paired_p(differences) == pytest.approx(p)
