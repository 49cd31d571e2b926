"""The workspace's stop words. They are dropped from queries only, so an edit needs no reindexing."""

from functools import lru_cache
from importlib.resources import files
from pathlib import Path

from agrisearch.files.decoding import read_text
from agrisearch.text.folding import fold

FILE_NAME = "stopwords.txt"


def default_text() -> str:
    return files("agrisearch").joinpath("data", FILE_NAME).read_text(encoding="utf-8")


@lru_cache(maxsize=8)
def _read(path: Path | None, _stamp: object = None) -> frozenset[str]:
    lines = (read_text(path) if path else default_text()).splitlines()
    separated = " ".join(line.partition("#")[0] for line in lines).translate(
        str.maketrans(",，、;；", " " * 5)
    )
    return frozenset(map(fold, separated.split()))


def stop_words(workspace: Path) -> frozenset[str]:
    path = workspace / FILE_NAME
    try:
        status = path.stat()
    except FileNotFoundError:
        return _read(None)
    return _read(path, (status.st_mtime_ns, status.st_size))
