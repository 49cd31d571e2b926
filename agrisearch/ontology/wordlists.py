"""Find the words of the ontology's word lists in a text."""

import re
from collections.abc import Iterable
from enum import StrEnum

from agrisearch.ontology.concept import NAMESPACE
from agrisearch.ontology.model import Ontology, per_version
from agrisearch.text.folding import fold

_CLAUSE = "[^,.;:!?。]"


class Words(StrEnum):
    """The bundled word lists that the engine refers to."""

    AFTER_A_CROP = NAMESPACE + "作物简称后的词"
    AFTER_AN_ANIMAL = NAMESPACE + "动物简称后的词"
    DECOYS = NAMESPACE + "形似简称的词"
    LOOKALIKES = NAMESPACE + "形似禁限用药的词"
    BEFORE_A_PERSONS_NAME = NAMESPACE + "人名前的称谓"
    AFTER_A_PROPER_NAME = NAMESPACE + "人名地名的后缀"
    MISLEADING = NAMESPACE + "不触发提示的说法"
    BEFORE_A_SIGN = NAMESPACE + "特征前可省略的词"
    UNLIKE_A_SIGN = NAMESPACE + "不像特征的说法"
    CONTINUING = NAMESPACE + "承接上文的词"
    BAN = NAMESPACE + "表示禁止的词"
    CANNOT_BE_USED = NAMESPACE + "表示不能用的词"
    MAY_IT_BE_USED = NAMESPACE + "问能否使用的词"
    WHICH = NAMESPACE + "问有哪些的词"
    DRUG = NAMESPACE + "泛指药剂的词"
    POISON = NAMESPACE + "表示毒物的词"
    POISONED = NAMESPACE + "表示中毒的词"
    SWALLOWING = NAMESPACE + "表示吃喝的词"
    HARM_TO_A_BODY = NAMESPACE + "人或动物接触毒物的迹象"
    HARM_TO_A_PERSON = NAMESPACE + "人接触毒物的迹象"
    SUICIDE = NAMESPACE + "表示轻生的词"
    PERSON = NAMESPACE + "表示人的词"
    RELATIVE = NAMESPACE + "表示家人的词"
    TRADE = NAMESPACE + "表示买卖和手续的词"
    ANIMAL = NAMESPACE + "表示动物的词"
    PEST = NAMESPACE + "表示害虫的词"
    PLANT = NAMESPACE + "表示植物的词"
    BEFORE_AN_OBJECT = NAMESPACE + "引出施药对象的词"
    AFTER_A_SETTING = NAMESPACE + "表示场所或药名的后缀"
    NO_SIGN = NAMESPACE + "不是症状的词"
    NO_CLINICAL_SIGN = NAMESPACE + "不是动物症状的词"


def _expression(word: str) -> str:
    """In a word, * stands for a few characters of the same clause. A Latin word must be whole."""
    gap = _CLAUSE + ("{0,24}?" if word.isascii() else "{0,8}?")
    body = gap.join(map(re.escape, word.split("*")))
    is_latin = [edge.isascii() and edge.isalnum() for edge in (word[0], word[-1])]
    return "(?<![a-z0-9])" * is_latin[0] + body + "(?:e?s)?(?![a-z0-9])" * is_latin[1]


def any_word(words: Iterable[str]) -> re.Pattern[str]:
    """Matches the longest of the words in a folded text, and nothing if there are none."""
    folded = sorted({fold(word).strip("* ") for word in words} - {""}, key=lambda word: (-len(word), word))
    return re.compile("|".join(map(_expression, folded)) or "(?!)")


def words_of(ontology: Ontology, name: Words) -> tuple[str, ...]:
    return ontology.lists[name].words if name in ontology.lists else ()


@per_version
def pattern_of(ontology: Ontology, name: Words) -> re.Pattern[str]:
    return any_word(words_of(ontology, name))
