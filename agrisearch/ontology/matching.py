"""Find the ontology's names in a text, longest first."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick

from agrisearch.ontology.composition import Composer
from agrisearch.ontology.lookalikes import LONGEST_LOOKALIKE, is_number_name, is_part_of, is_short_name
from agrisearch.ontology.model import Ontology, per_version
from agrisearch.ontology.names import LATIN_WORD, PEST_ENDINGS, name_key, singular
from agrisearch.ontology.wordlists import Words, pattern_of, words_of
from agrisearch.text.folding import HAN
from agrisearch.text.tokens import Tokens, is_dictionary_word

_LATIN_RUN = re.compile(r"(?<![a-z0-9])(?:[0-9][,-]){0,4}[0-9]*[a-z][a-z0-9]*(?:(?:[ '-]+|\. ?)[a-z0-9]+)*")
_ALPHANUMERIC_PAIR = re.compile("[a-z0-9]{2}")
# `re` finds this many times faster than a run, which opens with no plain set.
_FROM_A_LETTER = re.compile("[a-z][a-z0-9 '.,-]*")
_LONGEST_LATIN_NAME = 7
_REST_OF_A_PEST = re.compile(f"[{HAN}]{{0,5}}[病症{PEST_ENDINGS}]")
_AFTER_A_SURNAME = re.compile("某|先生|女士|同志|主任|书记|[局县乡镇村场站]长|师傅|教授|大[爷叔姐]")
_JOINERS = ("", " ", "-", "的", "树")

_Span = tuple[int, int, str]
"""Negative length, start and name: the longest sorts first."""


class Mention(NamedTuple):
    """A name in a text. Offsets are into the folded text."""

    start: int
    end: int
    senses: Sequence[str]
    """The IRIs that the name may mean."""


class Matcher:
    def __init__(self, ontology: Ontology) -> None:
        self._senses = ontology.senses
        self._imported = {key for key, iris in self._senses.items() if ontology.concepts[iris[0]].imported}
        self.composer = Composer(ontology)
        self._keys = [key for key in self._senses if not key.isascii() or key.isdigit()]
        listed = [concept for concept in ontology.concepts.values() if concept.legal]
        self._regulated = {name_key(name) for it in listed for name in (*it.names, *it.shared_names)}
        standard = {concept.label for concept in listed if len(concept.label) == LONGEST_LOOKALIKE}
        self._short_names = {
            key for key in self._regulated - standard if len(key) <= LONGEST_LOOKALIKE and not key.isascii()
        }
        self._ontology = ontology
        self._name_count = len(self._keys)
        self._open_ended = {key for key in self._keys if min(key[0], key[-1]) <= "z"}
        self._decoys = set(map(name_key, words_of(ontology, Words.DECOYS))) - {""}
        self._keys += sorted(self._decoys.union(self.composer.spoken_forms))
        self._automaton = AhoCorasick(self._keys, store_patterns=False)

    def find(self, tokens: Tokens) -> list[Mention]:
        """The mentions in order. The longer name wins: 蜗牛 hides 牛, and 乙酰甲胺磷 hides 甲胺磷.

        An imported name hides no local one, so it may enclose others. So may the name of a part or a place
        enclose its crop's short form, as 棉桃 does.
        """
        text = tokens.folded
        chinese, spoken = self._chinese_names(tokens)
        spans = sorted([*chinese, *self._latin_names(text)])
        if not self._regulated.isdisjoint(map(itemgetter(2), spans)):
            spans = self._without_lookalikes(text, spans)
        borrowed = [span for span in spans if span[2] in self._imported] if self._imported else []
        own = [span for span in spans if span[2] not in self._imported] if borrowed else spans
        mentions = self._compose(text, self._place(tokens, own))
        if spoken:
            mentions = self._with_spoken_forms(mentions, spoken)
        if borrowed:
            cuts = {cut for mention in mentions for cut in range(mention.start + 1, mention.end)}
            extras = self._place(
                tokens, [s for s in borrowed if s[1] not in cuts and s[1] - s[0] not in cuts]
            )
            local = {mention[:2] for mention in mentions}
            mentions = sorted([*mentions, *(extra for extra in extras if extra[:2] not in local)])
        return mentions

    def latin_mentions(self, folded: str) -> list[Mention]:
        """Every English and Latin name, overlapping or not. Much quicker than `find`."""
        return [
            Mention(start, start - size, self._senses[key]) for size, start, key in self._latin_names(folded)
        ]

    def _without_lookalikes(self, text: str, spans: list[_Span]) -> list[_Span]:
        """Less the regulated names that are only a part of a listed word, as 万灵 is of 万灵药."""
        starts = [start for _, start, key in spans if key in self._regulated]
        sentences = text.rfind("。", 0, min(starts)) + 1, text.find("。", max(starts)) % (len(text) + 1)
        words = [it.span() for it in pattern_of(self._ontology, Words.LOOKALIKES).finditer(text, *sentences)]
        if not words:
            return spans
        return [
            (size, start, key)
            for size, start, key in spans
            if key not in self._regulated or not is_part_of(words, text, start, start - size)
        ]

    def _place(self, tokens: Tokens, spans: list[_Span]) -> list[Mention]:
        taken = bytearray(len(tokens.folded))
        mentions = []
        for negative_length, start, key in spans:
            end = start - negative_length
            if not (taken[start] or taken[end - 1]):
                taken[start:end] = b"\1" * (end - start)
                mention = tuple.__new__(Mention, (start, end, self._senses[key]))  # Twice as fast.
                if end - start > 1 or self._stands_alone(tokens, mention):
                    mentions.append(mention)
        mentions.sort()
        return mentions

    def _compose(self, text: str, mentions: list[Mention]) -> list[Mention]:
        """Join a host and a kind, as in 西红柿早疫病, where the ontology has the whole as a concept."""
        joined: list[Mention] = []
        for mention in mentions:
            if (
                joined
                and mention.start - joined[-1].end <= 1
                and text[joined[-1].end : mention.start] in _JOINERS
            ):
                wholes = self.composer.wholes(joined[-1].senses, mention.senses)
                if wholes:
                    joined[-1] = Mention(joined[-1].start, mention.end, wholes)
                    continue
            joined.append(mention)
        return joined

    def _with_spoken_forms(self, mentions: list[Mention], spoken: list[_Span]) -> list[Mention]:
        """They take only the room that names leave: 核桃叶 holds no 桃叶."""
        named = {mention.senses[0] for mention in mentions}
        for size, start, key in sorted(spoken):
            length, hosts, parts = self.composer.spoken_forms[key]
            cut, end = start + length, start - size
            at = bisect_left(mentions, (start,))
            if at and mentions[at - 1].end > start:
                continue
            touched = mentions[at : bisect_left(mentions, (end,), at)]
            if parts and not any(it.end > cut for it in touched):
                mentions.insert(at + len(touched), Mention(cut, end, parts))
            is_hidden = any(it.start < cut and self._hides_a_host(it, start, end) for it in touched)
            # Beside 黄瓜, 瓜秧 names no second crop.
            if not is_hidden and all(named.isdisjoint(self.composer.kinds(host)) for host in hosts):
                mentions.insert(at, Mention(start, cut, hosts))
        return mentions

    def _hides_a_host(self, name: Mention, start: int, end: int) -> bool:
        """Any name does but that of a part or a place which is the whole word, such as 棉桃 or 鱼塘."""
        sense = name.senses[0]
        return name[:2] != (start, end) or self.composer.is_host(sense) or self.composer.is_affliction(sense)

    def _chinese_names(self, tokens: Tokens) -> tuple[list[_Span], list[_Span]]:
        """The names, and the spoken forms of hosts."""
        text = tokens.folded
        spans: list[_Span] = []
        spoken: list[_Span] = []
        decoys = []
        for index, start, end in self._automaton.find_matches_as_indexes(text, overlapping=True):
            key = self._keys[index]
            if index >= self._name_count:
                if key in self._decoys:
                    decoys.append((start, end))
                elif _is_a_word(tokens, start, end):
                    spoken.append((start - end, start, key))
                continue
            if key in self._short_names:
                if not is_short_name(tokens, start, end, self._ontology):
                    continue
            elif end - start < 3:
                # 露地瓜菜 holds no 地瓜.
                is_boundary = tokens.is_boundary
                if not is_boundary[start] and (end - start == 1 or not is_boundary[end]):
                    continue
            if key not in self._open_ended or _is_whole(text, start, end):
                spans.append((start - end, start, key))
        if decoys:
            return self._without_decoyed(spans, decoys), self._without_decoyed(spoken, decoys)
        return spans, spoken

    def _without_decoyed(self, spans: list[_Span], decoys: list[tuple[int, int]]) -> list[_Span]:
        """Less the shorthand within a listed word, as 高氯 is in 高氯酸. A regulated name always stays."""
        hidden = {
            (size, at) for first, last in decoys for size in (-1, -2) for at in range(first, last + size + 1)
        }
        return [span for span in spans if span[:2] not in hidden or span[2] in self._regulated]

    def _latin_names(self, text: str) -> Iterator[_Span]:
        for run in _latin_runs(text):
            words = [(singular(word[0]), *word.span()) for word in LATIN_WORD.finditer(text, *run.span())]
            for first, (_, start, _) in enumerate(words):
                key = ""
                for word, _, end in words[first : first + _LONGEST_LATIN_NAME]:
                    key += word
                    if key in self._senses and len(key) > 1 and not key.isdigit():
                        yield start - end, start, key

    def _stands_alone(self, tokens: Tokens, mention: Mention) -> bool:
        """A one-character name counts as a whole word, or as the host in a name such as 桃褐腐病."""
        if _AFTER_A_SURNAME.match(tokens.folded, mention.end):
            return False
        return bool(tokens.is_boundary[mention.end]) or (
            self.composer.is_host(mention.senses[0])
            and bool(_REST_OF_A_PEST.match(tokens.folded, mention.end))
        )


def _latin_runs(text: str) -> Iterator[re.Match[str]]:
    for stretch in _FROM_A_LETTER.finditer(text):
        start, end = stretch.span()
        while start and text[start - 1] in "0123456789,-":  # As in 2,4-D.
            start -= 1
        yield from _LATIN_RUN.finditer(text, start, end)


def _is_a_word(tokens: Tokens, start: int, end: int) -> bool:
    """Unless it takes a piece of a word that jieba knows, as 桃叶 would of 夹竹桃, and 茶地 of 地区."""
    is_boundary = tokens.is_boundary
    for edge in (start, end):
        if is_boundary[edge]:
            continue
        first, last = is_boundary.rindex(1, 0, edge), is_boundary.index(1, edge)
        is_within = first <= start and end <= last
        if not is_within and is_dictionary_word(tokens.folded[first:last]):
            return False
    return True


def _is_whole(text: str, start: int, end: int) -> bool:
    """For a name that begins or ends with a letter or a digit."""
    if any(_ALPHANUMERIC_PAIR.match(text, edge - 1) for edge in (start, end) if edge):
        return False
    return not text[start:end].isascii() or is_number_name(text, start, end)


@per_version
def matcher_for(ontology: Ontology) -> Matcher:
    """Built once for each version of the ontology."""
    return Matcher(ontology)
