"""The [crawl] table."""

from pydantic import Field, NonNegativeInt

from agrisearch.settings.section import Section


class CrawlSettings(Section):
    home_province: str = Field("", description="Your province, such as 江西. Its sources are preferred.")
    schedule: bool = Field(False, description="While `serve` runs, repeat the earlier crawls.")
    schedule_hours: float = Field(24.0, gt=0, description="Hours between repeats of a crawl.")
    contact: str = Field(
        "",
        pattern=r"^[ -~]*$",
        description="An e-mail or web address, sent with each request so that site owners can reach you.",
    )
    delay: float = Field(1.0, ge=0, description="Seconds between requests to a site. It may ask for more.")
    max_pages: int = Field(2000, ge=1, description="Requests in one crawl, robots.txt aside.")
    max_pages_per_site: int = Field(300, ge=1, description="Requests in one crawl to a site with no seed.")
    site_budgets: dict[str, NonNegativeInt] = Field(
        {}, description='Requests in one crawl to particular sites, such as {"www.example.cn" = 50}.'
    )
    max_depth: int = Field(100, ge=0, description="Links followed in a row from a seed.")
    tunnel: int = Field(4, ge=0, description="Off-topic pages crossed in a row in search of one on topic.")
    allow: tuple[str, ...] = Field(
        (), description="If any are given, follow only URLs that contain one. * stands for anything."
    )
    deny: tuple[str, ...] = Field((), description="Never fetch URLs that contain one. * stands for anything.")
    connections: int = Field(8, ge=1, le=256, description="Sites fetched from at the same time.")
    timeout: float = Field(60.0, gt=0, description="Seconds that one request may take in all.")
    max_megabytes: float = Field(30.0, gt=0, description="The largest body, before and after decompression.")
    unverified_sites: tuple[str, ...] = Field((), description="Sites whose HTTPS certificate is not checked.")
