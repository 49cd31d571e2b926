"""The [crawl] table."""

from pydantic import Field

from agrisearch.settings.section import Section


class CrawlSettings(Section):
    home_province: str = Field("", description="Your province, such as 江西. Its sources are preferred.")
