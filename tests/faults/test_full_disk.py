"""A limit on the size of files stands in for a full disk."""

import pytest

from agrisearch import Workspace
from tests.faults.collection import QUERIES, found, outcome, rows
from tests.support import run_cli, write_jsonl

resource = pytest.importorskip("resource")


def run_short_of_space(workspace, kilobytes, *arguments):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (kilobytes * 1024, kilobytes * 1024))

    workspace.close()
    done = run_cli(
        "-w",
        workspace.folder,
        *arguments,
        check=False,
        preexec_fn=limit,
        env={"PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert done.returncode == 1, done.stderr
    assert "disk" in done.stderr and "full" in done.stderr, done.stderr


def test_add_says_so_and_finishes_once_there_is_room(filled, copy, tmp_path):
    before, path = found(filled, QUERIES[0]), write_jsonl(tmp_path / "more.jsonl", rows(600, seed=1))
    with copy(filled, "unbroken") as unbroken:
        unbroken.add(path)
        expected = outcome(unbroken)
    run_short_of_space(filled, 100, "add", path)
    with Workspace(filled.folder) as opened:
        assert found(opened, QUERIES[0]) == before
        opened.add(path)
        assert outcome(opened) == expected


def test_a_rebuild_that_fails_leaves_the_old_index(filled):
    before = outcome(filled)
    run_short_of_space(filled, 64, "index", "--rebuild")
    with Workspace(filled.folder) as opened:
        assert outcome(opened) == before


@pytest.mark.parametrize(("command", "name"), [("backup", "b.zip"), ("export", "e.jsonl")])
def test_an_output_that_fails_leaves_the_earlier_one(filled, tmp_path, command, name):
    (folder := tmp_path / "out").mkdir()
    run_cli("-w", filled.folder, command, folder / name)
    earlier = (folder / name).read_bytes()
    run_short_of_space(filled, 64, command, folder / name)
    assert [path.read_bytes() for path in folder.iterdir()] == [earlier]
