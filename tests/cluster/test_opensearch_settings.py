import pytest

from agrisearch.errors import WorkspaceError
from agrisearch.index.keywords.opensearch_client import connect
from agrisearch.settings.opensearch import OpenSearchSettings


def test_the_environment_wins_over_the_file(monkeypatch):
    monkeypatch.setenv("AGRISEARCH_OPENSEARCH_URL", "https://a.example:9200, https://b.example:9200")
    monkeypatch.setenv("AGRISEARCH_OPENSEARCH_SHARDS", "12")
    settings = OpenSearchSettings(url="http://c.example", password="s3cret").with_environment()
    assert settings.urls == ["https://a.example:9200", "https://b.example:9200"]
    assert (settings.shards, settings.password.get_secret_value()) == (12, "s3cret")
    assert "s3cret" not in repr(settings) + settings.model_dump_json()


@pytest.mark.parametrize("url", ["https://farm:s3cret@a.example", "a.example:9200", "https://farm:s3cret"])
def test_a_bad_address_is_refused_without_being_shown(url, workspace, monkeypatch):
    with pytest.raises(WorkspaceError, match=r"opensearch\.url") as in_file:
        workspace.settings.change({"opensearch.url": url})
    monkeypatch.setenv("AGRISEARCH_OPENSEARCH_URL", url)
    with pytest.raises(WorkspaceError, match="AGRISEARCH_OPENSEARCH_URL") as in_environment:
        OpenSearchSettings().with_environment()
    assert "s3cret" not in f"{in_file.value} {in_environment.value}"


def test_a_password_never_crosses_a_network_in_the_clear(tmp_path):
    with pytest.raises(WorkspaceError, match="https://"):
        connect(OpenSearchSettings(url="http://a.example:9200", user="farm", password="s3cret"), tmp_path)


def test_a_missing_certificate_is_named(tmp_path):
    with pytest.raises(WorkspaceError, match=r"absent\.pem"):
        connect(OpenSearchSettings(url="https://a.example:9200", ca_file="absent.pem"), tmp_path)
