import shutil
import socket
from urllib.parse import urlsplit

import pytest

from agrisearch import Workspace
from agrisearch.demo import JUDGMENTS, QUERIES, fill, sample_site, site
from agrisearch.document import Status
from agrisearch.progress import silent
from agrisearch.store import documents
from tests.server.running import fetch, running
from tests.support import json_lines, run_cli, write_jsonl

FARMING = {site.path_of(one["id"]): one for one in site.articles() if one["agriculture"]}


def kept(workspace):
    with workspace.store.read() as connection:
        return [stored.document for stored in documents.scan(connection, [Status.KEPT])]


@pytest.fixture(scope="module")
def demo(template, tmp_path_factory):
    """Run where the model cannot be had."""
    with Workspace(shutil.copytree(template.folder, tmp_path_factory.mktemp("demo") / "演 示")) as opened:
        opened.settings.change({"model.names": ["no-such-folder"], "serve.port": 0})
        done = run_cli("demo", "--no-serve", env={"AGRISEARCH_WORKSPACE": str(opened.folder)})
        assert "search 土豆" in done.stdout
        assert "No embedding model" in done.stderr
        yield opened


def test_exactly_the_farming_articles_are_indexed_as_written(demo):
    found = {urlsplit(one.url).path: (one.title, str(one.date), one.text) for one in kept(demo)}
    assert found == {path: (one["title"], one["date"], one["text"]) for path, one in FARMING.items()}


def test_other_names_find_their_pages(demo):
    page = demo.document(demo.search("土豆").hits[0].id).document
    assert "马铃薯" in page.text
    assert "土豆" not in page.title + page.text
    assert "稻瘟病" in demo.search("rice blast").hits[0].title


def test_eval_takes_the_demos_judgments(demo):
    done = run_cli("-w", demo.folder, "eval", demo.folder / QUERIES, demo.folder / JUDGMENTS, "--json")
    (scores,) = json_lines(done)
    assert scores["queries"] == 20
    assert scores["mrr"] > 0.8


def test_a_second_run_adds_nothing_and_serves_results_whose_links_work(demo):
    before = kept(demo)
    with running(demo.folder, "demo") as server:
        hit = server.get("/api/search", q="rice blast").json["hits"][0]
        page = fetch(hit["url"]).text
        assert hit["title"] in page
        assert "示例文本" in page
        assert server.interrupt() == 0
        assert "Traceback" not in server.log()
    assert kept(demo) == before


def test_the_site_moves_without_duplicates_when_its_port_is_taken(demo):
    port = urlsplit(kept(demo)[0].url).port
    with socket.create_server(("127.0.0.1", port)), sample_site(demo) as address:
        fill(demo, address, silent)
    assert sorted(one.url for one in kept(demo)) == sorted(address + path for path in FARMING)
    assert [run.plan.urls for run in demo.crawler.runs()] == [(f"{address}/",)]


def test_it_refuses_a_workspace_that_has_a_collection(workspace, tmp_path):
    workspace.add(write_jsonl(tmp_path / "own.jsonl", [{"_id": "own", "title": "水稻", "text": "水稻育秧"}]))
    done = run_cli("demo", workspace.folder, "--no-serve", check=False)
    assert done.returncode == 1
    assert "your own collection" in done.stderr
    assert [one.key for one in kept(workspace)] == ["own"]
    assert not (workspace.folder / QUERIES).exists()
