"""The one workspace that a server's pages and API share, with its background work."""

import threading

from agrisearch.serving.background import Background
from agrisearch.workspace import Workspace

_starting = threading.Lock()
_background: Background | None = None


def _started(workspace: Workspace | None = None) -> Background:
    global _background
    with _starting:
        if _background is None:
            _background = Background(workspace or Workspace())
        return _background


def share(workspace: Workspace) -> None:
    """Serve this workspace, instead of the one that AGRISEARCH_WORKSPACE names."""
    _started(workspace)


def shared_workspace() -> Workspace:
    return _started().workspace


def log_query(text: str, total: int) -> None:
    """Returns at once: the background work writes it."""
    _started().queries.add(text, total)


def stop_sharing() -> None:
    global _background
    with _starting:
        stopping, _background = _background, None
    if stopping:
        stopping.stop()
