import re

import pytest

from agrisearch import Workspace
from agrisearch.errors import WorkspaceError
from agrisearch.settings import Settings
from agrisearch.settings.file import read_settings, template
from tests.support import json_lines, run_cli


def test_the_template_states_the_defaults(tmp_path):
    path = tmp_path / "agrisearch.toml"
    path.write_text(re.sub(r"(?m)^# (?=\w+ = )", "", template()), encoding="utf-8")
    assert read_settings(path).model_dump() == Settings().model_dump()


@pytest.mark.parametrize("encoding", ["gbk", "utf-8-sig", "utf-16"])
def test_settings_survive_notepad(workspace, encoding):
    workspace.settings.path.write_bytes('[crawl]\r\nhome_province = "江西"\r\n'.encode(encoding))
    workspace.settings.change({"search.weights.title": 0.7})
    assert (workspace.settings().crawl.home_province, workspace.settings().search.weights.title) == (
        "江西",
        0.7,
    )


def test_a_bad_setting_is_named_and_the_last_good_ones_stay(workspace):
    with pytest.raises(WorkspaceError, match=r"search\.weights\.title"):
        workspace.settings.change({"search.weights.title": -1})
    workspace.settings.path.write_text("[modle]\n", encoding="utf-8")
    assert workspace.settings().model.names == () and "modle" in str(workspace.problems()[0])
    with pytest.raises(WorkspaceError, match="no such setting"):
        Workspace(workspace.folder)


def test_init_twice_overwrites_nothing(tmp_path):
    assert "agrisearch init" in run_cli("status", cwd=tmp_path, check=False).stderr
    run_cli("init", cwd=tmp_path)
    (tmp_path / "agrisearch.toml").write_text("[model]\nnames = []\n", encoding="utf-8")
    before = {path: path.read_bytes() for path in tmp_path.glob("*.*") if path.suffix != ".sqlite"}
    run_cli("init", tmp_path)
    assert all(path.read_bytes() == content for path, content in before.items())
    assert (
        json_lines(run_cli("status", "--json", env={"AGRISEARCH_WORKSPACE": str(tmp_path)}))[0]["documents"]
        == 0
    )
