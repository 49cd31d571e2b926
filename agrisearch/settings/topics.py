"""The [topics] table."""

from pydantic import Field

from agrisearch.settings.section import Section


class TopicsSettings(Section):
    clusters: int = Field(default=12, ge=1, le=100, description="The most subtopics that k-means makes.")
