"""Bytes to text."""

from pathlib import Path

import chardet

from agrisearch.errors import InputError

_ENCODINGS = ["utf-8", "utf-8-sig", "gb18030", "big5hkscs", "utf-16", "utf-16-le", "utf-16-be"]


def decode(data: bytes) -> str:
    """Judge by the bytes alone, since Chinese sites often declare the wrong encoding."""
    found = chardet.detect(
        data,
        max_bytes=len(data) or 1,
        include_encodings=_ENCODINGS,
        no_match_encoding="gb18030",
        compat_names=False,
    )
    return data.decode(found["encoding"] or "utf-8", errors="replace")


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(
            f"Cannot read {path}: {error.strerror}. Check the path and its permissions.",
            f"无法读取 {path}：{error.strerror}。请检查路径和权限。",
        ) from error


def read_text(path: Path) -> str:
    """The file's text, with every line ending as a newline."""
    return decode(read_bytes(path)).replace("\r\n", "\n").replace("\r", "\n")
