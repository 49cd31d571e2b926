"""The secret that opens the operator's console."""

import hashlib
import hmac
import secrets
import threading
import time
from collections import Counter
from pathlib import Path

from agrisearch.errors import InputError
from agrisearch.files.decoding import read_text
from agrisearch.files.writing import write_whole

FILE_NAME = "console.secret"
"""Not .txt, which `add` would publish if it were given the workspace's folder."""

_FREE_FAILURES = 3
_LONGEST_PAUSE_SECONDS = 5

_failures: Counter[Path] = Counter()
_one_at_a_time = threading.Lock()


def ensure_secret(folder: Path) -> Path:
    """The secret's file, made if there is none. An emptied one stays empty, and the console closed."""
    path = folder / FILE_NAME
    if not path.exists():
        write_whole(path, f"{secrets.token_hex(12)}\n".encode("ascii"), 0o600)
    return path


def read_secret(folder: Path) -> str:
    """Empty where the console is closed."""
    try:
        return read_text(folder / FILE_NAME).strip()
    except InputError:
        return ""


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).digest()


def verify(folder: Path, attempt: str) -> bool:
    """After repeated failures every attempt waits its turn, so guessing in many tabs is no quicker."""
    with _one_at_a_time:
        if _failures[folder] >= _FREE_FAILURES:
            time.sleep(min(_failures[folder] - _FREE_FAILURES + 1, _LONGEST_PAUSE_SECONDS))
        secret = read_secret(folder)
        right = hmac.compare_digest(_digest(secret), _digest(attempt.strip())) and bool(secret)
        _failures[folder] = 0 if right else _failures[folder] + 1
        return right
