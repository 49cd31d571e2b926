"""The pest or disease that a page is about, by which the pages on one are grouped."""

import re

from agrisearch.ontology.concept import Relation, Upper
from agrisearch.ontology.matching import Mention, matcher_for
from agrisearch.ontology.model import Ontology
from agrisearch.ontology.names import PEST_ENDINGS
from agrisearch.text.folding import Folded
from agrisearch.text.tokens import Tokens

_BEFORE_A_NAME = re.compile(
    ".*(?:防[治控除范]?|[治疗]|诊断|识别|[鉴辨]别|判断|预判|解救|警惕|注意|谈|[：:，,])(?=..)"
)
_END_OF_A_NAME = re.compile(rf"(?<=\w)(?:[病症瘟炎痢{PEST_ENDINGS}]+|中毒|[药肥冻冷热盐]害)(?!害)")
_CONTRAST = re.compile("[莫勿别]?[误当][为作成诊]|不是|不同于")
_GENERAL = re.compile("病虫|虫害|常见|[几两三四五种类]种|疾病|疫病|百病|多种|[防治看无类]病|驱虫|[和与及、]")
_ADVICE = re.compile("[防治要忌巧法术招宜应怎咋何养种栽管施用喂]")
_LONGEST_NAME = 11


def _problem(mention: Mention, before: Mention | None, title: str, ontology: Ontology) -> str | None:
    concept, composer = ontology.concepts[mention.senses[0]], matcher_for(ontology).composer
    if len(mention.senses) > 1:
        return None
    if concept.targets(Relation.AFFECTS) or not (
        ontology.narrower(concept.iri) or concept.label.endswith("病")
    ):
        return concept.label
    # A kind: 茄子灰霉病 is not 樱桃灰霉病, and in 豌豆修尾蚜 the ontology knows only a part of the name.
    if before and before.end == mention.start and composer.is_host(before.senses[0]):
        return ontology.concepts[before.senses[0]].label + concept.label
    return concept.label if not title[mention.start - 1 : mention.start].isalpha() else None


def problem_of(title: Folded, ontology: Ontology) -> str | None:
    """Its standard name. None unless the title names exactly one."""
    matcher = matcher_for(ontology)
    mentions = matcher.find(Tokens(_CONTRAST.split(title.text)[0]))
    found = {
        _problem(mention, before, title.text, ontology)
        for before, mention in zip([None, *mentions], mentions, strict=False)
        if matcher.composer.is_affliction(mention.senses[0])
        and Upper.PEST_OR_DISEASE not in ontology.concepts[mention.senses[0]].broader
    }
    return found.pop() if len(found) == 1 else None


def problem_named(title: Folded, ontology: Ontology, sign_end: int = 0) -> str | None:
    """As `problem_of`, or else as the title has it. None for a page on several, or on a practice."""
    if known := problem_of(title, ontology):
        return known
    text = _CONTRAST.split(title.original)[0]
    end = max((it.end() for it in _END_OF_A_NAME.finditer(text)), default=sign_end)
    if len(text) <= _LONGEST_NAME and not _ADVICE.search(text):
        end = len(text)
    start = before.end() if (before := _BEFORE_A_NAME.match(text, 0, end)) else 0
    is_one_name = 0 < end - start <= _LONGEST_NAME and not _GENERAL.search(text, start, end + 1)
    return text[start:end] if is_one_name else None
