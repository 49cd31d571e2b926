import shutil

import pytest

from agrisearch import AgrisearchError, Workspace
from agrisearch.document import Status
from agrisearch.store import documents
from agrisearch.upkeep.export import export
from tests.support import json_lines, run_cli


def kept(workspace, originals):
    with workspace.store.read() as connection:
        return [
            (one.document, originals and documents.original(connection, one.id))
            for one in documents.scan(connection, [Status.KEPT])
        ]


@pytest.mark.parametrize("name", ["导出.jsonl", "out.warc", "out.WARC.GZ"])
def test_add_reads_an_export_back(filled, template, tmp_path, name):
    assert export(filled.store, tmp_path / name) == 3
    with Workspace(shutil.copytree(template.folder, tmp_path / "other")) as other:
        assert other.add(tmp_path / name)["added"] == 3
        assert kept(other, "out" in name) == kept(filled, "out" in name)


def test_the_format_comes_from_the_name_or_the_option(filled, tmp_path):
    with pytest.raises(AgrisearchError, match=r"\.jsonl"):
        export(filled.store, tmp_path / "out.dat")
    done = run_cli("-w", filled.folder, "export", tmp_path / "out.dat", "--format", "warc", "--json")
    assert json_lines(done)[0]["documents"] == 3
    assert (tmp_path / "out.dat").read_bytes().startswith(b"WARC/1.1")


def test_an_export_never_takes_the_stores_place(filled):
    with pytest.raises(AgrisearchError, match="part of a workspace"):
        export(filled.store, filled.folder / "store.sqlite", "jsonl")
