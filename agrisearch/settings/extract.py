"""The [extract] table."""

from agrisearch.settings.section import Section


class ExtractSettings(Section):
    pass
