"""The [backup] table."""

from pydantic import Field

from agrisearch.settings.section import Section


class BackupSettings(Section):
    schedule: bool = Field(False, description="Make backups while `serve` runs.")
    schedule_hours: float = Field(24, gt=0, description="Hours between scheduled backups.")
    keep: int = Field(7, ge=1, description="How many scheduled backups to keep.")
    folder: str = Field(
        "backups", description="Where they go, best on another disk. A relative path is inside the workspace."
    )
