import secrets
import shutil
from contextlib import ExitStack, suppress

import pytest
from opensearchpy import OpenSearch, TransportError

from agrisearch import Workspace
from agrisearch.settings.file import FILE_NAME, change_settings
from tests.cluster.proxy import Proxy
from tests.cluster.servers import servers
from tests.tiny_model import tiny_model


def pytest_collection_modifyitems(items):
    """Killing a node comes last, which saves starting it again."""
    items.sort(key=lambda item: item.path.name == "test_node_loss.py")


@pytest.fixture(scope="session")
def running():
    with servers(quick=True) as started:
        yield started


@pytest.fixture(scope="session")
def client(running):
    return OpenSearch(running.opensearch_urls, timeout=60, retry_on_status=())


@pytest.fixture
def on_opensearch(running, client):
    """The settings for an index of this test's own."""
    alias = f"test-{secrets.token_hex(4)}"
    yield {"opensearch.url": running.opensearch_url, "opensearch.index": alias, "opensearch.shards": 2}
    with suppress(TransportError):  # A test may have left the cluster without a quorum.
        client.indices.delete(index=f"{alias}-*", cluster_manager_timeout="2s")


@pytest.fixture
def on_postgres(running):
    """The settings for an empty database."""
    return {"store.url": running.new_database()}


@pytest.fixture
def machine(template, tmp_path):
    """Opens one more workspace folder with the given settings, as another machine would have."""
    with ExitStack() as stack:

        def open_one(settings):
            folder = shutil.copytree(template.folder, tmp_path / f"机器 {secrets.token_hex(3)}")
            change_settings(folder / FILE_NAME, settings)
            return stack.enter_context(Workspace(folder))

        yield open_one


@pytest.fixture
def new_proxy(running):
    with ExitStack() as stack:
        yield lambda tls=None: stack.enter_context(Proxy(running.opensearch_urls[0], tls))


@pytest.fixture
def with_model(tmp_path, monkeypatch):
    """The settings for a tiny model that needs no hub."""
    monkeypatch.setenv("AGRISEARCH_CACHE", str(tmp_path / "cache"))
    tiny_model(tmp_path, "characters")
    return {"model.names": ["characters"]}
