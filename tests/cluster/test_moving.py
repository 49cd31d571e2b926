"""From an embedded workspace to PostgreSQL and OpenSearch, and copies between the two databases."""

import datetime
import json
from contextlib import closing

import pytest
from sqlalchemy import insert, make_url

from agrisearch import Workspace
from agrisearch.document import Document, Original
from agrisearch.errors import SearchIndexError, StoreError, WorkspaceError
from agrisearch.store import documents, edits
from agrisearch.store.copying import checksums, copy_store
from agrisearch.store.database import Store
from agrisearch.store.tables import metadata
from agrisearch.upkeep.moving import move
from tests.cluster.support import ARTICLES, QUERIES, filled, found, notices, put
from tests.support import run_cli

pytestmark = pytest.mark.cluster

SAMPLES = {
    int: 2**31 - 1,
    float: 0.1 + 0.2,
    str: "稻 🌾\0'",
    bytes: b"\0\xff",
    bool: True,
    datetime.date: datetime.date(2025, 3, 1),
}


def test_every_table_goes_there_and_back_and_no_id_is_reused(workspace, on_postgres, tmp_path):
    with workspace.store.write() as connection:
        page = Document("page", "稻", "瘟", date=datetime.date(2025, 3, 1), fields={"文号": "农〔2025〕1号"})
        edits.put(connection, [edits.Arrival(page, Original(b"\xb5\xbe", "text/html"))])
    put(workspace, notices(450))
    workspace.remove("n449")
    empty = [metadata.tables[name] for name, (rows, _) in checksums(workspace.store).items() if not rows]
    with workspace.store.write() as connection:
        for table in empty:
            row = {one.name: SAMPLES.get(one.type.python_type, {"稻": [1.5, None]}) for one in table.c}
            connection.execute(insert(table), row)
    expected = checksums(workspace.store)

    with closing(Store(on_postgres["store.url"])) as there, closing(Store(tmp_path / "back.sqlite")) as back:
        copy_store(workspace.store, there)
        assert checksums(there) == expected

        def write_meanwhile(*_):
            with there.write() as connection:
                edits.put(connection, [edits.Arrival(Document("late", "", ""))])

        copy_store(there, back, write_meanwhile)
        assert checksums(back) == expected
        with back.write() as connection:
            edits.put(connection, [edits.Arrival(Document("late", "", ""))])
        for store in (there, back):
            with store.read() as connection:
                assert documents.by_key(connection, "late").id > 451


def test_one_command_moves_a_workspace(machine, on_postgres, on_opensearch, with_model, client):
    alias = on_opensearch["opensearch.index"]
    old = filled(machine(with_model | {"opensearch.index": alias}))
    before = old.status(), [found(old, query, "hybrid") for query in QUERIES[:5]]
    old.close()
    url = make_url(on_postgres["store.url"])
    env = {"AGRISEARCH_STORE_URL": on_postgres["store.url"]}
    arguments = ["move", "--json", "-w", old.folder, "--opensearch", on_opensearch["opensearch.url"]]
    assert json.loads(run_cli(*arguments, env=env).stdout)["documents"] == len(ARTICLES)
    assert json.loads(run_cli(*arguments, env=env).stdout)["rows"] == 0

    assert make_url(old.settings().store.url) == url._replace(password=None)
    assert client.count(index=alias)["count"] == len(ARTICLES)
    old.settings.change(on_postgres)
    with Workspace(old.folder) as new:
        assert not new.store.embedded
        assert (new.status(), [found(new, query, "hybrid") for query in QUERIES[:5]]) == before
    old.settings.change({"store.url": "", "opensearch.url": ""})
    with Workspace(old.folder) as back:
        assert found(back, QUERIES[0], "hybrid") == before[1][0]


def test_a_move_cut_short_at_any_stage_changes_nothing_and_can_be_repeated(
    machine, on_postgres, on_opensearch, client
):
    alias = on_opensearch["opensearch.index"]
    old = machine({"opensearch.index": alias})
    urls = on_postgres["store.url"], on_opensearch["opensearch.url"]
    for count, stage in enumerate(("Copying the store", "Checking the copy", "Indexing"), 1):

        def interrupt(task, *_, stage=stage):
            if task == stage:
                raise KeyboardInterrupt

        with Workspace(old.folder) as still:
            assert still.store.embedded
            assert found(filled(still, notices(count)), "赤霉病")[0] == count
        old.close()
        with pytest.raises(KeyboardInterrupt):
            move(old.folder, *urls, interrupt)
    assert move(old.folder, *urls).documents == 3
    assert len(client.indices.get(index=f"{alias}-*")) == 1
    assert old.settings.path.stat().st_mode & 0o077 == 0 or not make_url(urls[0]).password


def test_the_store_and_the_index_may_move_one_at_a_time(machine, on_postgres, on_opensearch):
    old = filled(machine({"opensearch.index": on_opensearch["opensearch.index"]}), notices(3))
    old.close()
    move(old.folder, on_postgres["store.url"])
    with Workspace(old.folder) as halfway:
        assert found(halfway, "赤霉病")[0] == 3
        put(halfway, notices(4))
    moved = move(old.folder, opensearch_url=on_opensearch["opensearch.url"])
    assert (moved.rows, moved.documents) == (0, 4)


def test_a_target_in_use_and_a_source_in_use_are_refused(workspace, machine, on_postgres, on_opensearch):
    filled(workspace, notices(3))
    with pytest.raises(StoreError, match="Stop `serve`"):
        move(workspace.folder, on_postgres["store.url"])
    workspace.settings.change({"opensearch.index": on_opensearch["opensearch.index"]})
    workspace.close()
    other = filled(machine(on_postgres | on_opensearch), notices(5))
    with pytest.raises(StoreError, match="already holds"):
        move(workspace.folder, on_postgres["store.url"])
    with pytest.raises(SearchIndexError, match="another collection"):
        move(workspace.folder, opensearch_url=on_opensearch["opensearch.url"])
    assert not workspace.settings().store.url and not workspace.settings().opensearch.url
    assert found(other, "赤霉病")[0] == 5


def test_naming_an_empty_database_does_not_hide_the_documents(workspace, on_postgres):
    filled(workspace, notices(3)).settings.change(on_postgres)
    workspace.close()
    with pytest.raises(WorkspaceError, match="agrisearch move"):
        Workspace(workspace.folder)
    move(workspace.folder)
    with Workspace(workspace.folder) as moved:
        assert found(moved, "赤霉病")[0] == 3
