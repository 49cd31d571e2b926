"""The [topics] table."""

from agrisearch.settings.section import Section


class TopicsSettings(Section):
    pass
