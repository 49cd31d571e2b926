"""Telling a pesticide's short name from prose. 1605 is also a price, and 加大灭虫 holds no 大灭虫."""

import re
from collections.abc import Iterable

from agrisearch.ontology.model import Ontology
from agrisearch.ontology.wordlists import Words, pattern_of
from agrisearch.text.tokens import Tokens, is_dictionary_word

LONGEST_LOOKALIKE = 3

_FORMULATION = re.compile(
    r"[ \"”)]?(?:乳油|乳剂|粉|颗粒|水剂|可湿|毒[土饵谷]|药[液剂]|农药|等(?:高毒|剧毒|农药)|[ ,]?[0-9~-]+倍)"
)
_STRENGTH = re.compile(r"%的?[ \"“(]?$")
_USE_AFTER = re.compile(
    r"[ \"”)]?(?:稀释|中毒|被?禁|还?[能可][用打不以]|(?:还|哪里?)?有卖|怎么用|兑水|杀虫"
    r"|拌|浸种|灌(?![溉区木])|防治|治(?![理安])|喷|涂|[、或和与及](?:敌|乐果|甲[胺基]|1605|1059|3911))"
)
_USE_BEFORE = re.compile(
    r"(?:喷洒?|喷施|喝了|误[服喝食]|农药|甲基|乙基|[禁可选]用"
    r"|(?:[磷威丹果畏]|1605|1059|3911)[、或和与及])[ \"“(]?$"
)
_UNIT = re.compile(r"[0-9.]|[ ]?(?:[元亩年号个万吨米人克斤倍株头升只户次万mkg]|平方|千|公|毫)")
_TREATMENT = re.compile("[喷施撒洒打拌用药剂毒杀禁虫%]|防治|[磷威锌酯灵]、|、[敌乐甲代多]")
_NEARBY = 8
_FERTILISER = re.compile("肥|[一二]铵")


def _before(pattern: re.Pattern[str], text: str, start: int) -> bool:
    return pattern.search(text, max(0, start - 8), start) is not None


def _is_used(text: str, start: int, end: int) -> bool:
    return (
        bool(_USE_AFTER.match(text, end))
        or _before(_STRENGTH, text, start)
        or _before(_USE_BEFORE, text, start)
    )


def is_number_name(text: str, start: int, end: int) -> bool:
    if text.strip() == text[start:end] or _FORMULATION.match(text, end):
        return True
    return _is_used(text, start, end) and not _UNIT.match(text, end)


def is_part_of(words: Iterable[tuple[int, int]], text: str, start: int, end: int) -> bool:
    """Whether a name is only a part of one of these words, as in 万灵药 but not in 万灵药液."""
    return any(
        first <= start
        and end <= last
        and (first < start or (end < last and not _FORMULATION.match(text, end)))
        for first, last in words
    )


def _splits_a_word(tokens: Tokens, edge: int) -> bool:
    first = last = edge
    while first not in tokens.boundaries:
        first -= 1
    while last not in tokens.boundaries:
        last += 1
    return first != last and is_dictionary_word(tokens.folded[first:last])


def _is_a_proper_name(text: str, start: int, end: int, ontology: Ontology) -> bool:
    """As in 田安镇 and 记者：林丹."""
    before = text[max(0, start - _NEARBY) : start].rstrip(" :/")
    titles = pattern_of(ontology, Words.BEFORE_A_PERSONS_NAME).finditer(before)
    is_titled = any(title.end() == len(before) for title in titles)
    return is_titled or bool(pattern_of(ontology, Words.AFTER_A_PROPER_NAME).match(text, end))


def is_short_name(tokens: Tokens, start: int, end: int, ontology: Ontology) -> bool:
    """In doubt it is one, since a missed warning does more harm than a needless one."""
    text = tokens.folded
    if _FERTILISER.match(text, end):  # 磷铵 is often written 磷胺.
        return False
    if _is_a_proper_name(text, start, end, ontology) and not _is_used(text, start, end):
        return False
    splits = _splits_a_word(tokens, start) + _splits_a_word(tokens, end)
    if splits == 1:  # As in 施乐果, where jieba sees 施乐.
        return bool(_TREATMENT.search(f"{text[max(0, start - _NEARBY) : start]} {text[end : end + _NEARBY]}"))
    return not splits or bool(_FORMULATION.match(text, end)) or _is_used(text, start, end)
