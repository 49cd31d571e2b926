import sys

import pytest

from agrisearch.upkeep import secret
from agrisearch.upkeep.secret import FILE_NAME, ensure_secret, read_secret, verify


def test_the_secret_is_made_once_and_kept_private(tmp_path):
    path, made = ensure_secret(tmp_path), read_secret(tmp_path)
    ensure_secret(tmp_path)
    assert len(made) >= 20
    assert verify(tmp_path, f" {made}\n")
    assert not verify(tmp_path, made[:-1])
    assert sys.platform == "win32" or path.stat().st_mode & 0o077 == 0


def test_with_no_secret_the_console_is_closed(tmp_path):
    assert not verify(tmp_path, "")
    (tmp_path / FILE_NAME).write_bytes(b"\xef\xbb\xbf\r\n")
    ensure_secret(tmp_path)
    assert not verify(tmp_path, "")
    assert not verify(tmp_path, "\ufeff")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_a_secret_saved_by_notepad_opens(tmp_path, encoding):
    (tmp_path / FILE_NAME).write_bytes("我们农技站的口令2024\r\n".encode(encoding))
    assert verify(tmp_path, "我们农技站的口令2024")


def test_repeated_failures_slow_every_attempt_until_one_is_right(tmp_path, monkeypatch):
    ensure_secret(tmp_path)
    pauses = []
    monkeypatch.setattr(secret.time, "sleep", pauses.append)
    assert not any(verify(tmp_path, "guess") for _ in range(9))
    assert verify(tmp_path, read_secret(tmp_path))
    assert verify(tmp_path, read_secret(tmp_path))
    assert pauses == [1, 2, 3, 4, 5, 5, 5]


def test_adding_the_workspaces_own_folder_does_not_publish_it(workspace):
    ensure_secret(workspace.folder)
    workspace.add(workspace.folder)
    assert workspace.search(read_secret(workspace.folder)).total == 0
