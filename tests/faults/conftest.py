import shutil

import pytest

from agrisearch import Workspace
from tests.faults.collection import model_folder, rows
from tests.support import write_jsonl


@pytest.fixture(autouse=True)
def _own_model_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("AGRISEARCH_CACHE", str(tmp_path / "model cache"))


@pytest.fixture
def export(workspace):
    """Gives the workspace a tiny model, and is that model's folder in the cache."""
    workspace.settings.change({"model.names": ["tiny"]})
    return model_folder(workspace.folder, "tiny")


@pytest.fixture
def filled(workspace, export, tmp_path):
    workspace.add(write_jsonl(tmp_path / "first.jsonl", rows(600)))
    return workspace


@pytest.fixture
def copy(tmp_path):
    def make(workspace, name):
        workspace.close()
        return Workspace(shutil.copytree(workspace.folder, tmp_path / name))

    return make
