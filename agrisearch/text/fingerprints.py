"""Hashes that stay the same from run to run, and the fingerprint that a reprint shares with its original."""

import hashlib
import re

from agrisearch.text.folding import fold

_CREDIT_LABEL = re.compile(
    r"(?:(?:文章|信息|稿件|本文)?(?:来源|转载自|转自|出处)|(?:责任)?编辑|责编|作者|审核|校对|供稿|原标题"
    r"|发布(?:时间|日期)|(?:浏览|点击|阅读)(?:次数|量|数)?|source) ?$"
)
_AFTER_COLON = re.compile(r":[^\n。)】]{0,40}")
_REPRINT_MARK = re.compile(r"^[【\[(]?转[载发][】\]):|]")
_SENTENCE_END = re.compile(r"[。!?\n]")
_NOT_WORD = re.compile(r"\W+")
_FIGURE = re.compile(r"[0-9][0-9]*(?:\.[0-9]+)?")
_SENTENCES = 12
_SHORTEST_SENTENCE = 14


def stable_hash(text: str) -> int:
    """A signed 64-bit hash, which fits a BIGINT."""
    digest = hashlib.blake2b(text.encode("utf-8", "replace"), digest_size=8).digest()
    return int.from_bytes(digest, "big", signed=True)


def _without_credits(text: str) -> str:
    kept, start = [], 0
    for value in _AFTER_COLON.finditer(text):
        if label := _CREDIT_LABEL.search(text, max(start, value.start() - 8), value.start()):
            kept.append(text[start : label.start()])
            start = value.end()
    return "".join([*kept, text[start:]])


def fingerprint(title: str, text: str) -> int | None:
    """Covers the title, the longest sentences and every figure, but no credit line.

    Two reports that differ in one price or dose are therefore never reprints of each other.
    """
    body = _without_credits(fold(text))
    sentences = sorted(_SENTENCE_END.split(body), key=len, reverse=True)[:_SENTENCES]
    long_ones = [sentence for sentence in sentences if len(sentence) >= _SHORTEST_SENTENCE]
    words = _NOT_WORD.sub("", "".join(long_ones if len(long_ones) > 2 else [body]))
    if len(words) < _SHORTEST_SENTENCE:
        return None
    heading = _NOT_WORD.sub("", _REPRINT_MARK.sub("", fold(title)))
    return stable_hash(" ".join([heading, words, *_FIGURE.findall(body)]))
