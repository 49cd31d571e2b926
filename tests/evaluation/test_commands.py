import pytest

from tests.support import json_lines, run_cli


@pytest.fixture
def judgments(quality, file):
    queries = file("queries.jsonl", '{"_id": "q1", "text": "土豆"}\n{"_id": "q2", "text": "条锈病"}\n')
    return queries, file("qrels.tsv", "query-id\tcorpus-id\tscore\nq1\tpotato\t1\nq2\trust\t2\n")


def test_eval_prints_one_line_with_the_fixed_keys_and_writes_its_files(workspace, judgments, tmp_path):
    outputs = [part for name in ("run", "csv", "html") for part in (f"--{name}", tmp_path / name)]
    done = run_cli("eval", *judgments, "-w", workspace.folder, "--json", "--mode=keyword", "-k1", *outputs)
    [scores] = json_lines(done)
    fixed = {"queries": 2, "precision@10": 0.05, "recall@10": 0.5, "map": 0.5, "mrr": 0.5, "ndcg@10": 0.5}
    assert scores.items() >= (fixed | {"precision@1": 0.5}).items()
    assert (tmp_path / "run").read_text(encoding="utf-8").startswith("q2 Q0 rust 1 ")
    assert "precision@1," in (tmp_path / "csv").read_text(encoding="utf-8")
    assert "<svg" in (tmp_path / "html").read_text(encoding="utf-8")


def test_compare_uses_the_stored_judgments_and_speaks_chinese(workspace, quality):
    quality.grade("土豆", "potato", 2)
    done = run_cli("compare", "-w", workspace.folder, "--per-query", env={"AGRISEARCH_LANG": "zh"})
    assert "ontology 对比 keyword，变化最大的查询：\n  +1.000  土豆" in done.stdout


def test_an_output_never_overwrites_the_judgments(workspace, judgments):
    before = judgments[1].read_bytes()
    done = run_cli("eval", *judgments, "-w", workspace.folder, "--csv", judgments[1], check=False)
    assert (done.returncode, judgments[1].read_bytes()) == (1, before)
    assert "Cannot write" in done.stderr


def test_eval_tunes_and_says_when_nothing_is_saved(workspace, quality):
    for number in range(10):
        quality.grade(f"条锈病 {number}", "rust", 1)
    [result] = json_lines(run_cli("eval", "--tune", "--save", "--json", "-w", workspace.folder))
    assert (result["fitted"], result["queries"], result["saved"]) == (5, 5, False)
