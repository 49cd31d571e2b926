"""The [backup] table."""

from pydantic import Field

from agrisearch.settings.section import Section


class BackupSettings(Section):
    schedule: bool = Field(default=False, description="Make backups while `serve` runs.")
    schedule_hours: float = Field(default=24, gt=0, description="Hours between scheduled backups.")
    keep: int = Field(default=7, ge=1, description="How many scheduled backups to keep.")
    folder: str = Field(
        default="backups",
        description="Where they go, best on another disk. A relative path is inside the workspace.",
    )
