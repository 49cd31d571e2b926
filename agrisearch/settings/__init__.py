"""agrisearch.toml: one module for each of its tables."""

from agrisearch.settings.backup import BackupSettings
from agrisearch.settings.crawl import CrawlSettings
from agrisearch.settings.extract import ExtractSettings
from agrisearch.settings.model import ModelSettings
from agrisearch.settings.opensearch import OpenSearchSettings
from agrisearch.settings.search import SearchSettings
from agrisearch.settings.section import Section
from agrisearch.settings.serve import ServeSettings
from agrisearch.settings.store import StoreSettings
from agrisearch.settings.topics import TopicsSettings


class Settings(Section):
    crawl: CrawlSettings = CrawlSettings()
    extract: ExtractSettings = ExtractSettings()
    topics: TopicsSettings = TopicsSettings()
    model: ModelSettings = ModelSettings()
    search: SearchSettings = SearchSettings()
    serve: ServeSettings = ServeSettings()
    backup: BackupSettings = BackupSettings()
    store: StoreSettings = StoreSettings()
    opensearch: OpenSearchSettings = OpenSearchSettings()
