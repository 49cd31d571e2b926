import pytest

from agrisearch.crawler.runs import Runs
from tests.crawler.web import Site


@pytest.fixture
def new_site():
    sites = []
    yield lambda tls=None: sites.append(Site(tls)) or sites[-1]
    for site in sites:
        site.close()


@pytest.fixture
def site(new_site):
    return new_site()


@pytest.fixture
def pass_days(monkeypatch):
    """Move the crawler's clock on."""

    def advance(days):
        now = Runs.now
        monkeypatch.setattr(Runs, "now", lambda runs: now(runs) + days * 86400)

    return advance
