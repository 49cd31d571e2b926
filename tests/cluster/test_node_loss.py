"""Losing one of two nodes, and the worse one: the cluster manager, without which there is no quorum."""

import pytest

from agrisearch.errors import SearchIndexError
from tests.cluster.support import QUERIES, filled, found, notices

pytestmark = pytest.mark.cluster


def test_search_survives_the_loss_of_a_node(running, client, machine, on_opensearch):
    if not running.nodes:
        pytest.skip("Servers named in the environment are not ours to kill.")
    alias = on_opensearch["opensearch.index"]
    replicated = filled(machine(on_opensearch))
    bare = filled(
        machine(
            on_opensearch
            | {"opensearch.index": f"{alias}-bare", "opensearch.replicas": 0, "opensearch.shards": 4}
        ),
        notices(40),
    )
    running.await_nodes()
    before = [found(replicated, query, facets=True) for query in QUERIES[:10]]
    assert sum(total for total, _ in before) > 10

    manager = client.cluster.state(metric="cluster_manager_node")["cluster_manager_node"]
    address = client.nodes.info(node_id=manager)["nodes"][manager]["http"]["publish_address"]
    running.nodes[running.opensearch_urls.index(f"http://{address}")].stop()

    assert [found(replicated, query, facets=True) for query in QUERIES[:10]] == before
    with pytest.raises(SearchIndexError):  # Half of its documents are out of reach.
        found(bare, "赤霉病")
    assert [found(replicated, query, facets=True) for query in QUERIES[:10]] == before
