"""Files of one JSON object a line."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from agrisearch.errors import InputError
from agrisearch.files.decoding import read_lines

_LONGEST_LINE = 10_000_000

OnError = Callable[[InputError], None]
"""Receives a bad line or file, so that the batch goes on."""


def refuse(error: InputError) -> None:
    raise error


def read_jsonl(path: Path, on_error: OnError = refuse) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object with its line number."""
    for number, line in enumerate(read_lines(path, _LONGEST_LINE), 1):
        if line is None:
            on_error(
                InputError(
                    f"{path}, line {number}: over {_LONGEST_LINE:,} characters. Split that document.",
                    f"{path} 第 {number} 行超过 {_LONGEST_LINE} 个字符。请拆分该文档。",
                )
            )
            continue
        if not (line := line.lstrip("\ufeff").strip()):
            continue
        try:
            row = json.loads(line, strict=False)
        except (ValueError, RecursionError):
            row = None
        if isinstance(row, dict):
            yield number, row
        else:
            on_error(
                InputError(
                    f"{path}, line {number}: not a JSON object. Write one object a line.",
                    f"{path} 第 {number} 行不是 JSON 对象。请每行写一个对象。",
                )
            )
