"""The ids that visitors see. An added file's key is its path on the server, so its number stands in."""

import re
from pathlib import PurePosixPath, PureWindowsPath

from agrisearch.document import StoredDocument
from agrisearch.store import documents, files
from agrisearch.workspace import Workspace

_PREFIX = "agrisearch:file:"
_NUMBERED = re.compile(_PREFIX + "([0-9]{1,18})")


def public_id(workspace: Workspace, key: str) -> str:
    # Both kinds, as a workspace may have come from another system.
    if not (PurePosixPath(key).is_absolute() or PureWindowsPath(key).is_absolute()):
        return key
    with workspace.store.read() as connection:
        number, is_file = files.number_and_origin(connection, key) or (0, True)
    # A JSONL row's id may look like a path too.
    return f"{_PREFIX}{number}" if is_file else key


def by_number(workspace: Workspace, number: int) -> StoredDocument | None:
    with workspace.store.read() as connection:
        return documents.by_ids(connection, [number]).get(number)


def by_id(workspace: Workspace, id: str) -> StoredDocument | None:
    numbered = _NUMBERED.fullmatch(id)
    return workspace.document(id) or (by_number(workspace, int(numbered[1])) if numbered else None)
