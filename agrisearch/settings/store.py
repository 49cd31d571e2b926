"""The [store] table."""

from pydantic import Field

from agrisearch.settings.section import Section


class StoreSettings(Section):
    url: str = Field(
        default="",
        repr=False,
        description="A PostgreSQL URL, also read from AGRISEARCH_STORE_URL. Empty: SQLite in the workspace.",
    )
