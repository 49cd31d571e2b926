"""The [serve] table."""

from agrisearch.settings.section import Section


class ServeSettings(Section):
    pass
