"""Several machines answer from one store, under one ontology."""

import json
import shutil

import pytest
import urllib3

from agrisearch.document import Document
from agrisearch.errors import OntologyError
from tests.cluster.support import filled, found, notices, put, started
from tests.crawler.web import wait_until
from tests.support import run_cli

pytestmark = pytest.mark.cluster

LOCAL = Document("local", "金疙瘩的收获", "金疙瘩在霜前收获。")
OTHER = Document("other", "银蛋蛋的贮藏", "银蛋蛋要避光贮藏。")


def test_two_servers_follow_new_documents_and_an_ontology_edit(
    machine, on_postgres, on_opensearch, with_model
):
    editor, other = (machine(on_postgres | on_opensearch | with_model) for _ in range(2))
    filled(editor, notices(5))
    with started(editor, "serve", "--port", "0") as one, started(other, "serve", "--port", "0") as two:
        urls = [json.loads(server.stdout.readline())["url"].rstrip("/") for server in (one, two)]

        def best(query, mode):
            asked = {"q": query, "mode": mode}
            answers = [urllib3.request("GET", f"{url}/api/search", fields=asked, timeout=60) for url in urls]
            assert [answer.status for answer in answers] == [200, 200]
            return [[hit["id"] for hit in answer.json()["hits"][:1]] for answer in answers]

        assert best("马铃薯", "ontology") == [[], []]
        put(editor, [LOCAL])
        wait_until(lambda: best("金疙瘩收获", "vector") == [["local"], ["local"]])
        editor.curator.add_name("马铃薯", "金疙瘩")
        wait_until(lambda: best("马铃薯", "ontology") == [["local"], ["local"]])
        wait_until(
            lambda: best("concept:马铃薯", "ontology") == [["local"], ["local"]]
        )  # Needs the tag itself.


def test_folders_that_differ_do_not_take_turns_to_retag(machine, on_postgres, on_opensearch):
    editor, other = (machine(on_postgres | on_opensearch) for _ in range(2))
    filled(editor, [LOCAL, OTHER])
    other.index()
    editor.curator.add_name("马铃薯", "金疙瘩")
    editor.index()
    with pytest.raises(OntologyError, match="agrisearch publish"):
        other.curator.add_name("马铃薯", "银蛋蛋")
    newcomer = machine(on_postgres | on_opensearch)
    for one in (other, newcomer, editor):
        assert not one.keywords.is_behind()
        assert found(one, "concept:马铃薯") == (1, ["local"])
    assert [len(one.ontology.problems) for one in (editor, other)] == [0, 1]

    # A copy of the folder in force may be edited in its turn.
    shutil.rmtree(newcomer.ontology.folder)
    shutil.copytree(editor.ontology.folder, newcomer.ontology.folder)
    newcomer.curator.add_name("马铃薯", "银蛋蛋")
    newcomer.index()
    wait_until(lambda: found(editor, "concept:马铃薯")[0] == 2)

    run_cli("publish", "-w", other.folder)
    wait_until(lambda: found(newcomer, "马铃薯") == (1, ["other"]))
