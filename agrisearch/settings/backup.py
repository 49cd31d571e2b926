"""The [backup] table."""

from agrisearch.settings.section import Section


class BackupSettings(Section):
    pass
