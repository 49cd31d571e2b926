"""Writing a file so that no reader, and no crash, sees half of it."""

import os
import secrets
import time
from pathlib import Path

_ATTEMPTS = 40


def write_whole(path: Path, data: bytes, mode: int = 0o666) -> None:
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        for remaining in reversed(range(_ATTEMPTS)):
            try:
                draft.replace(path)
                return
            except PermissionError:  # Windows, while another process reads the file.
                if not remaining:
                    raise
                time.sleep(0.05)
    finally:
        draft.unlink(missing_ok=True)
