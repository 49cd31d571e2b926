"""Backups that the server makes by itself."""

import datetime
import time
from pathlib import Path

from filelock import FileLock, Timeout

from agrisearch.settings.backup import BackupSettings
from agrisearch.store import state
from agrisearch.store.database import Store
from agrisearch.upkeep.backup import back_up


def _prefix(store: Store) -> str:
    """Several workspaces may share a folder, and none may delete another's backups."""
    with store.read() as connection:
        return f"agrisearch-{state.identity(connection)[:8]}-"


def scheduled_backups(folder: Path, store: Store, settings: BackupSettings) -> list[Path]:
    """The newest first."""
    found = (folder / settings.folder).glob(f"{_prefix(store)}????????-??????.zip")
    return sorted(found, key=lambda path: (path.stat().st_mtime_ns, path.name), reverse=True)


def back_up_now(folder: Path, store: Store, settings: BackupSettings) -> Path:
    """Add a backup to the scheduled ones. The oldest go only once the new one is whole."""
    path = folder / settings.folder / f"{_prefix(store)}{datetime.datetime.now():%Y%m%d-%H%M%S}.zip"
    path.parent.mkdir(parents=True, exist_ok=True)
    back_up(folder, store, path)
    older = [other for other in scheduled_backups(folder, store, settings) if other != path]
    for other in older[settings.keep - 1 :]:
        other.unlink(missing_ok=True)
    return path


def back_up_if_due(folder: Path, store: Store, settings: BackupSettings) -> Path | None:
    """Judged by the newest file's age, so a backup missed while the machine was off is made at once."""
    if not settings.schedule:
        return None
    try:
        with FileLock(folder / "backup.lock", blocking=False):
            ages = (time.time() - path.stat().st_mtime for path in scheduled_backups(folder, store, settings))
            # A file dated ahead, by a clock that was wrong, must not hold up every later backup.
            if any(abs(age) < settings.schedule_hours * 3600 for age in ages):
                return None
            return back_up_now(folder, store, settings)
    except Timeout:
        return None
