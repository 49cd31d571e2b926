"""A workspace stored by any release opens whole. formats/ holds one of each format."""

import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from agrisearch import Workspace
from agrisearch.errors import StoreError
from agrisearch.store import query_log
from agrisearch.store.schema import FORMAT
from agrisearch.store.tables import metadata
from tests.support import found

FORMATS = Path(__file__).with_name("formats")


def test_the_migrations_make_the_declared_tables(workspace):
    with workspace.store.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []
    assert (FORMATS / f"{FORMAT}.zip").exists()


@pytest.mark.parametrize("archive", sorted(FORMATS.glob("*.zip")), ids=lambda path: path.stem)
def test_a_stored_workspace_opens_whole(archive, tmp_path):
    with zipfile.ZipFile(archive) as stored:
        stored.extractall(tmp_path)
    with Workspace(tmp_path) as workspace:
        workspace.index()
        status = workspace.status()
        assert (status["documents"], status["rejected"], status["blocked"]) == (2, 1, 1)
        assert workspace.settings().crawl.home_province == "江西"
        assert found(workspace, "金疙瘩") == ["note"]
        (hit,) = workspace.search("rice blast").hits
        assert "每亩20~30克" in hit.snippet and str(hit.date) == "2024-06-03"
        assert "稻瘟病".encode() in workspace.original(workspace.document(hit.id)).body
        assert workspace.quality.grades("土豆") == {"note": 2}
        assert workspace.topics.label_of(hit.id) is True
        assert [site.kept for site in workspace.crawler.sites()] == [1]
        with workspace.store.read() as connection:
            assert query_log.most_asked(connection, failed=True) == [("洋番芋", 1)]
        assert not workspace.problems()


def test_a_newer_format_is_refused_untouched(workspace):
    workspace.close()
    path = workspace.folder / "store.sqlite"
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    before = path.read_bytes()
    with pytest.raises(StoreError, match="Upgrade agrisearch"):
        Workspace(workspace.folder)
    assert path.read_bytes() == before
