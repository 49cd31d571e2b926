"""Choose the sources that a crawl starts from, and say why."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from agrisearch.ontology.concept import Relation, Source, Upper
from agrisearch.ontology.lookup import unknown_name
from agrisearch.ontology.matching import matcher_for
from agrisearch.ontology.model import Ontology
from agrisearch.ontology.names import name_key
from agrisearch.text.folding import fold
from agrisearch.text.tokens import Tokens

_PORTAL = 0.25
_BROADER = 0.7
_LEAST_BROADER = 0.45
_PER_LEVEL = 0.08
_NARROWER = 0.8
_HOST = 0.8
_PER_OTHER_SUBJECT = 0.01
# Too little to lift a portal above a national section on the topic.
_HOME_BONUS = 0.1
_ELSEWHERE = 0.6
_LEAST_SCORE = 0.2


@dataclass(frozen=True, slots=True)
class Seed:
    url: str
    label: str
    score: float
    reason: tuple[str, str]
    """In English and in Chinese."""


class _Fit(NamedTuple):
    score: float
    en: str
    zh: str


_GENERAL = _Fit(_PORTAL, "a general portal", "综合门户")


def find_topic(ontology: Ontology, topic: str) -> list[Sequence[str]]:
    """The senses of each name in the topic: 水稻病害 has two names, and 地瓜 two senses."""
    key = name_key(topic)
    if whole := ontology.senses.get(key) or ontology.senses.get(key.lstrip("养种")):  # As in 养猪 and 种茶.
        return [whole]
    found = matcher_for(ontology).find(Tokens(topic))
    # One character among several is too little: 稻温病 is a slip for 稻瘟病, and no topic on 稻.
    if sum(mention.end - mention.start for mention in found) > (len(topic) > 2):
        return [mention.senses for mention in found]
    raise unknown_name(ontology, topic)


def _above(ontology: Ontology, iri: str) -> dict[str, float]:
    """How well a source on the concept, or on each class above it, serves the concept."""
    levels = {iri: 0}
    for lower in (iri, *ontology.ancestors(iri)):
        for parent in ontology.concepts[lower].broader:
            levels.setdefault(parent, levels[lower] + 1)
    return {
        other: max(_LEAST_BROADER, _BROADER - _PER_LEVEL * (level - 1)) if level else 1
        for other, level in levels.items()
        if other != Upper.AGRICULTURE or not level
    }


def _fits(ontology: Ontology, senses: Sequence[str]) -> dict[str, _Fit]:
    """By the concept that a source may cover."""
    fits: dict[str, _Fit] = {}

    def offer(covered: str, score: float, en: str = "", zh: str = "") -> None:
        label = ontology.concepts[covered].label
        if covered not in fits or score > fits[covered].score:
            fits[covered] = _Fit(score, f"covers {label}{en}", f"涵盖{label}{zh}")

    for iri in senses:
        topic = ontology.concepts[iri].label
        offer(iri, 1)
        for other, score in _above(ontology, iri).items():
            offer(other, score, f", which includes {topic}", f"，其中包括{topic}")
        for other in ontology.descendants(iri):
            offer(other, _NARROWER, f", which is part of {topic}", f"，属于{topic}")
        for host in ontology.concepts[iri].targets(Relation.AFFECTS):
            for other, score in _above(ontology, host).items():
                offer(other, _HOST * score, f", which {topic} affects", f"，是{topic}的危害对象")
        for kind, other in ontology.referrers(iri):
            if kind == Relation.AFFECTS:
                offer(other, _LEAST_BROADER, f", which affects {topic}", f"，它危害{topic}")
    return fits


def _topic_fit(source: Source, names: Sequence[dict[str, _Fit]]) -> _Fit | None:
    best = [max((fits[iri] for iri in source.covers if iri in fits), default=None) for fits in names]
    if any(best):
        score = fmean(fit.score if fit else _PORTAL for fit in best)
        breadth = min(len(source.covers) - 1, 5) * _PER_OTHER_SUBJECT
        return max(filter(None, best))._replace(score=score - breadth)
    if not source.covers or Upper.AGRICULTURE in source.covers:
        return _GENERAL
    return None if names else _Fit(_PORTAL, "a section on one subject", "专题栏目")


def _seed(source: Source, fit: _Fit, home: str) -> Seed:
    region = fold(source.region)
    if region in ("", "全国"):
        score, en, zh = fit.score, "national", "全国"
    elif home and (home.startswith(region) or region.startswith(home)):
        score, en, zh = fit.score + _HOME_BONUS, f"in your province, {region}", f"本省（{region}）"
    else:
        score, en, zh = fit.score * _ELSEWHERE, "abroad" if region == "国际" else f"in {region}", region
    reason = (f"{fit.en}; {en}", f"{fit.zh}；{zh}") if region else (fit.en, fit.zh)
    return Seed(source.url, source.label, round(score, 3), reason)


def pick_seeds(ontology: Ontology, topic: str | None, home_province: str) -> list[Seed]:
    """Best first. The portals of other provinces and countries come only when there is nothing else."""
    names = [_fits(ontology, senses) for senses in find_topic(ontology, topic)] if topic else []
    home = fold(home_province).strip()
    seeds = [_seed(source, fit, home) for source in ontology.sources if (fit := _topic_fit(source, names))]
    by_url: dict[str, Seed] = {}
    for seed in sorted(seeds, key=lambda seed: -seed.score):
        by_url.setdefault(seed.url, seed)
    return [seed for seed in by_url.values() if seed.score >= _LEAST_SCORE] or list(by_url.values())
