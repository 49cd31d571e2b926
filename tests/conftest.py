import os
import shutil

import pytest

from agrisearch import Workspace

os.environ["AGRISEARCH_LANG"] = "en"
for name in ("AGRISEARCH_WORKSPACE", "AGRISEARCH_STORE_URL", "AGRISEARCH_OPENSEARCH_URL"):
    os.environ.pop(name, None)


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    """A new workspace with its ontology compiled, for tests to copy."""
    created = Workspace.create(tmp_path_factory.mktemp("template"))
    created.settings.change({"model.names": []})
    created.ontology.current()
    created.close()
    return created


@pytest.fixture(scope="session")
def bundled(template):
    return template.ontology.current()


@pytest.fixture
def workspace(template, tmp_path):
    """An empty workspace with no embedding model, in a folder with a Chinese name and a space."""
    opened = Workspace(shutil.copytree(template.folder, tmp_path / "农业 数据"))
    yield opened
    opened.close()
