"""Whether a page, or a passage of it, is about what the question is about."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from agrisearch.answer.passages import DOSE, OF_A_PROBLEM, ReadPage
from agrisearch.answer.snippets import Match
from agrisearch.extract.sections import Sentence
from agrisearch.index.keywords import fields
from agrisearch.index.keywords.clauses import Term
from agrisearch.ontology.composition import Composer
from agrisearch.ontology.concept import Relation, Upper
from agrisearch.ontology.matching import Mention, matcher_for
from agrisearch.ontology.model import Ontology
from agrisearch.ontology.names import PEST_ENDINGS
from agrisearch.ontology.wordlists import Words, pattern_of
from agrisearch.query import parameters
from agrisearch.query.analyzer import AnalyzedQuery
from agrisearch.query.intent import Intent
from agrisearch.text.folding import blanked, fold
from agrisearch.text.tokens import Tokens, is_han

# What may stand before, within and after a name in a title, and leave it the same name.
_BEFORE = re.compile(
    r"(?:^|[^\w]|[0-9a-z]|防[治控除范]|[预严谨巧]防|[巧防]治|治疗|识别|诊治|做好|抓好|加强|警惕|注意|关于|浅[谈析]|如何|怎[样么]"
    r"|[的年月省市县区季期和与及春夏秋冬]|大棚|棚室|温室|保护地|露地|设施)$"
)
_EMPTY_IN_TITLES = re.compile(
    "技术|技巧|要点|要领|方法|措施|办法|指南|须知|流程|程序|注意|事项|如何|怎[样么]|科学|合理|正确|关键|进行|做好|高产"
    "|[春夏秋冬][季天]|[一二三四五六七八九十几][点招法步个]|[的要啥巧咋时]"
)
_WITHIN = re.compile(r"(?:[树的田园地上\W]|\([^)]*\))*")
# Alone, these only join the words that matter, as in 在韭菜上用.
_LIGHT_WORDS = frozenset("上下里中用打喷给想要得能会该去来做点些个各都还再也就才好")
_ANY_PROBLEM = re.compile("(?:疾?病|病?虫害|病害|害虫)$")
_LONGER_NAME = re.compile(f"[病症{PEST_ENDINGS}](?![害情])")


def _full_names(query: AnalyzedQuery, composer: Composer) -> list[str]:
    """Names longer than the ontology's: in 小麦粒线虫病 it knows 线虫病, and the subject is 粒线虫病."""
    text, names = query.tokens.folded, []
    stops = {0, *(end for _, end in query.question.asking), *(one.end for one in query.mentions)}
    for mention in (one for one in query.mentions if any(map(composer.is_affliction, one.senses))):
        start, end = mention.start, mention.end + bool(_LONGER_NAME.match(text, mention.end))
        while (
            start not in stops and not _BEFORE.search(text[:start]) and text[start - 1] in query.subject.units
        ):
            start -= 1
        names += [text[start:end]] if (start, end) != mention[:2] else []
    return names


def _host_and_kind(name: str, query: AnalyzedQuery) -> list[str]:
    """A page with 番茄 and 早疫病 names 番茄早疫病, but one with 夜蛾 and 蛾类 does not name 草地贪夜蛾."""
    parts = [
        (it.label, group.role)
        for group in query.subject_groups
        for it in group.expansions
        if it.reason == "part" and it.text == name
    ]
    return [label for label, _ in parts] if any(role == "host" for _, role in parts) else []


class Subject:
    def __init__(self, query: AnalyzedQuery, ontology: Ontology) -> None:
        self._matcher, self._ontology = matcher_for(ontology), ontology
        self._lone_words = {word for word in query.subject.words if len(word) == 1}
        units = [it for it in query.subject.units if not (it in self._lone_words and it in _LIGHT_WORDS)]
        self._idf = {unit: query.statistics.idf(Term(fields.UNITS, unit)) for unit in units}
        groups = query.subject_groups
        typed = [group for group in groups if group.expansions[0].reason != "part"]
        self.hosts = [group.expansions[0].text for group in typed if group.role == "host"]
        """As typed, as are the next."""
        self.afflictions = [group.expansions[0].text for group in typed if group.role == "affliction"]
        self.crops = {
            it.iri
            for group in groups
            if group.role == "host"
            for it in group.expansions
            if it.reason != "narrower"
        }
        self._concepts = {it.iri for group in groups for it in group.expansions}
        self._parts = [_host_and_kind(name, query) for name in self.afflictions]
        self._typed = blanked(query.tokens.folded, query.question.asking, "\t").strip("\t ,。?!的了吗呢啊")
        """The question without its words of asking."""
        self._names = _full_names(query, self._matcher.composer)
        self._groups = [
            {it.iri for it in group.expansions if it.reason != "narrower"}
            for group in typed
            if group.role == "affliction"
        ]
        ailing = (ontology.is_a(it.expansions[0].iri, Upper.ANIMAL_SYMPTOM) for it in groups)
        person, animal = (
            pattern_of(ontology, it).search(query.tokens.folded) for it in (Words.PERSON, Words.ANIMAL)
        )
        self.is_a_persons = bool(person) and not (self.hosts or animal) and any(ailing)
        """A child's fever is not a calf's."""
        self.is_short = len(self._typed) <= parameters.SHORT_SUBJECT
        self.is_only_hosts = bool(self.hosts) and self._idf.keys() <= self._units(self.hosts)
        self.is_vague = self._idf.keys() <= self._units(self.hosts) | self._lone_words
        """As 鸡喂多少 is: it has no word of its own but the crop or animal."""

    def _units(self, texts: Iterable[str]) -> set[str]:
        return {
            unit
            for text in texts
            for unit in (text if all(map(is_han, text)) else (text, *Tokens(text).units))
        }

    def telling(self, matches: Iterable[Match]) -> list[Match]:
        """A character counts only where it is a word of the question."""
        return [it for it in matches if len(it.part) > 1 or it.is_marked or it.part in self._lone_words]

    def coverage(self, matches: Iterable[Match]) -> float:
        """The share of the subject that they have, its rare characters counting most."""
        had = self._units({it.part for it in self.telling(matches)})
        return sum(idf for unit, idf in self._idf.items() if unit in had) / (sum(self._idf.values()) or 1)

    def has_names(self, matches: Sequence[Match], *, hosts_only: bool = False) -> bool:
        """Whether they have each crop, animal, pest and disease that the question names."""
        has_hosts = {it.part for it in matches}.issuperset(self.hosts)
        return has_hosts and (hosts_only or all(self._afflictions_in(matches)))

    def _afflictions_in(self, matches: Sequence[Match]) -> Iterator[bool]:
        had = {it.part for it in matches}
        for name, parts in zip(self.afflictions, self._parts, strict=True):
            yield name in had or (len(parts) > 1 and had.issuperset(parts))

    def other_afflictions(self, text: str) -> list[Mention]:
        """The pests and diseases in a folded text that are neither the subject nor a kind that it is of."""
        composer, is_a = self._matcher.composer, self._ontology.is_a

        def is_own(iri: str) -> bool:
            parts = composer.parts(iri)
            is_composed = len(parts) > 1 and self._concepts.issuperset(parts)
            return is_composed or any(is_a(own, iri) for own in self._concepts)

        found = (it for it in self._matcher.find(Tokens(text)) if any(map(composer.is_affliction, it.senses)))
        return [it for it in found if not any(map(is_own, it.senses))]

    def hosts_fit(self, page: ReadPage) -> bool:
        """Advice for one crop is not for another, nor for whoever has named none."""
        composer = self._matcher.composer
        named = (
            iri
            for it in self._matcher.find(Tokens(page.title.text))
            for sense in it.senses
            for iri in (sense, *composer.parts(sense))
        )
        hosts = set(filter(composer.is_host, named))
        crops = self.crops or self._implied_crops
        return not hosts or any(self._ontology.is_a(crop, host) for crop in crops for host in hosts)

    def is_named_in(self, text: str) -> bool:
        """Whether the text has the very pests and diseases asked about, and not names that contain theirs."""
        tokens, composer = Tokens(text), self._matcher.composer
        named = [sense for it in self._matcher.find(tokens) for sense in it.senses]
        # For a question on wheat, 赤霉病 is 小麦赤霉病.
        wholes = (iri for crop in self.crops for iri in composer.wholes([crop], named))
        found = {*named, *wholes, *(part for iri in named for part in composer.parts(iri))}
        return all(name in tokens.folded for name in self._names) and all(found & it for it in self._groups)

    def may_have_section(self, page: ReadPage) -> bool:
        """A page on another pest has none on this one, though it may compare the two."""
        title = page.title.text
        shares_title = any(
            sense == iri or self._stands_for(sense, iri)
            for start, end, senses in self._matcher.find(Tokens(title))
            if (_BEFORE.search(title[:start]) or title[start - 1] in "田园地")
            and not _LONGER_NAME.match(title, end)
            for sense in senses
            for group in self._groups
            for iri in group
        )
        # Asked of 蚜虫 with no crop, a section on the aphids of one crop or another is no answer.
        is_definite = bool(self.crops or self._implied_crops)
        is_fitting = any(map(self._is_one_problem, self.afflictions)) and is_definite and self.hosts_fit(page)
        return is_fitting and (self._is_general(page) or shares_title) and not self._is_on_a_drug(title)

    def _is_one_problem(self, name: str) -> bool:
        """猪病 and 水稻害虫 say only whose it is."""
        owners = self._ontology.named(_ANY_PROBLEM.sub("", name))
        return not any(self._matcher.composer.is_host(it.iri) for it in owners)

    def _stands_for(self, iri: str, kind: str) -> bool:
        """褐飞虱 does for 稻飞虱, and 亚洲玉米螟 for 玉米螟, but no one weed does for 杂草."""
        species, wider = self._ontology.concepts[iri], self._ontology.concepts[kind]
        is_broad = Upper.PEST_OR_DISEASE in (kind, *wider.broader)
        is_its_full_name = species.label.endswith(wider.label) and bool(wider.targets(Relation.AFFECTS))
        return (species.common or is_its_full_name) and not is_broad and self._ontology.is_a(iri, kind)

    def may_have_aside(self, page: ReadPage, sentence: Sentence) -> bool:
        """Whether a remark counts: not the urea on a page about a blight, nor on one about another crop."""
        above = [*page.title_matches, *page.context_matches(sentence)]
        is_fitting = self.is_title_of(page) if self.afflictions else self._is_general(page)
        named = {iri for it in self._matcher.find(Tokens(page.title.text)) for iri in it.senses}
        is_on_another = any(
            self._matcher.composer.is_host(iri) or self._ontology.is_a(iri, Upper.SYMPTOM)
            for iri in named - self._concepts
        )
        return is_fitting and not is_on_another and self.has_names(above, hosts_only=True)

    def is_all_of_title(self, page: ReadPage) -> bool:
        """黄瓜嫁接技术 tells how to graft, and 黄瓜嫁接苗应适时断根 does not."""
        covered = {at for it in self.telling(page.title_matches) for at in range(it.start, it.end)}
        rest = "".join(" " if at in covered else it for at, it in enumerate(page.title.original))
        return sum(map(is_han, _EMPTY_IN_TITLES.sub("", fold(rest)))) <= parameters.TITLE_REMAINDER

    @cached_property
    def _implied_crops(self) -> set[str]:
        """A problem's one host, or any of an insect's. Not a weed's: its control may kill another crop."""
        is_a, found = self._ontology.is_a, set[str]()
        for iri in (iri for group in self._groups for iri in group if not is_a(iri, Upper.WEED)):
            hosts = self._ontology.concepts[iri].targets(Relation.AFFECTS)
            found.update(hosts if len(hosts) == 1 or is_a(iri, Upper.PEST) else ())
        return found

    def _is_on_a_drug(self, title: str) -> bool:
        """Such a page says what that one does, or must not do. It is no guide to the problem."""
        named = (iri for it in self._matcher.find(Tokens(title)) for iri in it.senses)
        return any(
            self._ontology.is_a(iri, upper)
            for iri in named
            if iri not in self._concepts
            for upper in (Upper.PESTICIDE, Upper.VETERINARY_DRUG)
        )

    def is_title_of(self, page: ReadPage) -> bool:
        """The title has the subject, and no longer name or other pest: 蚜虫 is not 棉花蚜虫."""
        matches, text = self.telling(page.title_matches), page.title.original
        if self._typed and self._typed in page.title.text:
            at = page.title.text.index(self._typed)
            start, end = page.title.span(at, at + len(self._typed))
        elif (
            matches
            and self.coverage(matches) == 1
            and self.has_names(page.title_matches)
            and self.is_named_in(text)
        ):
            start = end = matches[0].start
            for match in matches:
                if match.start > end and not _WITHIN.fullmatch(fold(text[end : match.start])):
                    return False
                end = max(end, match.end)
        else:
            return False
        before, after = fold(text[:start]), fold(text[end:])
        is_whole = _BEFORE.search(before) and not _LONGER_NAME.match(after)
        rest = f"{before} {after}"
        return bool(is_whole) and not self.other_afflictions(rest) and not self._is_on_a_drug(rest)

    def _is_dealt_with(self, page: ReadPage, at: int) -> bool:
        """Whether that sentence, with its title and headings, says something of the subject."""
        near, question = page.sentences[at : at + 2], page.question
        matches = [*page.title_matches, *page.context_matches(near[0]), *page.matches_in(near[0])]
        if self.afflictions:
            is_named = self.has_names(matches, hosts_only=True) and any(self._afflictions_in(matches))
        else:
            is_named = self.coverage(matches) >= parameters.MIN_SUBJECT_COVERAGE
        if question.intent == Intent.PRICE:
            return is_named and page.has_figure(near[0])
        if question.intent in OF_A_PROBLEM and is_named:
            # A page on another problem names this one only to compare the two.
            has_dose = DOSE.search(fold(page.document.text[near[0].start : near[-1].end]))
            is_advice = self._is_general(page) and (self.afflictions or has_dose)
            is_own = near[0].is_heading or near[0].table or is_advice
            return bool(is_own) and max(map(page.fit, near)) >= parameters.MIN_ANSWER_FIT
        return is_named

    def _is_general(self, page: ReadPage) -> bool:
        return not _LONGER_NAME.search(page.title.text) and not self.other_afflictions(page.title.text)

    def is_covered_by(self, page: ReadPage) -> bool:
        """More than in passing. Loosely, since to say that no page covers it must be safe."""
        intent, text = page.question.intent, page.text.text
        if self.is_a_persons:
            return False
        if intent != Intent.PRICE:
            often = Counter(it.part for it in page.matches)
            main = [
                *page.title_matches,
                *(it for it in page.matches if often[it.part] >= parameters.MIN_MENTIONS),
            ]
            is_lookup = bool(self._typed) and not (intent and self.is_short)
            if self._typed in page.title.text or (is_lookup and self._typed in text):
                return True
            if self.afflictions:
                has_hosts = self.has_names([*page.title_matches, *page.matches], hosts_only=True)
                if has_hosts and any(self._afflictions_in(main)):
                    return True
            elif self.hosts:
                if any(it.part in self.hosts for it in (main if self.is_short else [*main, *page.matches])):
                    return True
            elif not self.is_short or self.coverage(main) >= parameters.MIN_TOPIC_COVERAGE:
                return True
        return any(
            self._is_dealt_with(page, at) for at, one in enumerate(page.sentences) if page.matches_in(one)
        )
