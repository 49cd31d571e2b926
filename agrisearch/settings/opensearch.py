"""The [opensearch] table."""

from agrisearch.settings.section import Section


class OpenSearchSettings(Section):
    pass
