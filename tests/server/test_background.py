import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from agrisearch import AgrisearchError
from agrisearch.ranker import throttle
from agrisearch.server import jobs
from agrisearch.store import embeddings
from tests.server.running import eventually
from tests.support import MINILM


@pytest.fixture
def crowded(fill, monkeypatch):
    """A workspace in which a search has just had to queue, and then got its turn."""
    workspace = fill(blast="稻瘟病防治")
    monkeypatch.setattr(throttle, "_CROWDED_FOR_SECONDS", 3600)
    workspace.search("稻瘟病")
    assert not workspace.throttle.is_crowded
    with ThreadPoolExecutor(1) as pool:
        with ExitStack() as running:
            for _ in range(throttle._AT_ONCE):
                running.enter_context(workspace.throttle)
            queued = pool.submit(workspace.search, "稻瘟病")
            eventually(lambda: workspace.throttle.is_crowded)
            assert not queued.done()
        assert [hit.id for hit in queued.result().hits] == ["blast"]
    return workspace


def test_a_failed_search_gives_its_turn_back(fill):
    workspace = fill(blast="稻瘟病防治")
    for _ in range(throttle._AT_ONCE + 1):
        with pytest.raises(AgrisearchError):
            workspace.search("稻" * 100_000)
    assert workspace.search("稻瘟病").total == 1


def waiting(workspace):
    with workspace.store.read() as connection:
        return embeddings.waiting(connection)


def test_embedding_pauses_while_searches_queue(crowded, model, monkeypatch):
    crowded.settings.change({"model.names": [MINILM]})
    monkeypatch.setattr(jobs, "_LONGEST_PAUSE_SECONDS", 3600)
    paused, stopping = threading.Event(), threading.Event()
    monkeypatch.setattr(stopping, "wait", lambda _: paused.set())
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(jobs.Embedding(crowded, stopping))
        assert paused.wait(120)
        left = waiting(crowded)
        monkeypatch.setattr(throttle, "_CROWDED_FOR_SECONDS", 0)
        job.result()
    assert (left, waiting(crowded)) == (1, 0)


def test_embedding_still_ends_on_a_server_that_is_always_busy(crowded, model, monkeypatch):
    crowded.settings.change({"model.names": [MINILM]})
    monkeypatch.setattr(jobs, "_LONGEST_PAUSE_SECONDS", 0.2)
    jobs.Embedding(crowded, threading.Event())()
    assert crowded.throttle.is_crowded
    assert [hit.id for hit in crowded.search("稻瘟病防治", mode="vector").hits] == ["blast"]


def test_an_edit_lets_the_old_version_of_the_ontology_go(fill):
    workspace = fill(chives="韭蛆防治|韭菜叶子发黄，用毒死蜱灌根。", tomato="番茄脐腐病|症状：果实脐部发黑。")
    warm_up = jobs.WarmUp(workspace)
    warm_up()
    for query in ("毒死蜱能在韭菜上用吗", "西红柿屁股那里发黑", "jiuqu怎么防治", "猪不吃食发烧"):
        workspace.search(query, facets=True, guidance=True)
    old = weakref.ref(workspace.ontology.current())
    (workspace.folder / "ontology" / "edit.ttl").write_text(
        "<https://agrisearch.example/ontology#马铃薯>"
        ' <http://www.w3.org/2004/02/skos/core#altLabel> "地里宝" .',
        encoding="utf-8",
    )
    assert workspace.ontology.refresh().named("地里宝")
    warm_up()
    assert old() is None
