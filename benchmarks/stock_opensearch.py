"""The reference for speed: OpenSearch as it comes, with its `cjk` analyzer."""

import time

from opensearchpy import OpenSearch, helpers

from benchmarks.synthetic import rows


class StockOpenSearch:
    def __init__(self, url, name):
        self.client, self.name = OpenSearch(url, timeout=300), name

    def add(self, path):
        """Seconds until every document is searchable."""
        text = {"type": "text", "analyzer": "cjk"}
        mappings = {"dynamic": False, "properties": {"title": text, "text": text}}
        self.client.indices.create(
            index=self.name, body={"mappings": mappings, "settings": {"number_of_replicas": 0}}
        )
        started = time.perf_counter()
        helpers.bulk(self.client, ({"_index": self.name, **row} for row in rows(path)), chunk_size=1000)
        self.client.indices.refresh(index=self.name)
        return time.perf_counter() - started

    def search(self, query):
        body = {
            "query": {"multi_match": {"query": query, "fields": ["title", "text"], "type": "most_fields"}},
            "highlight": {"fields": {"text": {}}},
            "_source": ["title", "url", "date"],
        }
        return self.client.search(index=self.name, body=body)
