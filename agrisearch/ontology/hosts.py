"""Which crops and animals a text names: by name, by a group's word such as 瓜果, or within a pest's name."""

from collections.abc import Collection, Iterator, Sequence

from agrisearch.ontology.concept import ListKind, Relation, Upper
from agrisearch.ontology.matching import Mention, matcher_for
from agrisearch.ontology.model import Ontology, per_version
from agrisearch.ontology.names import name_key
from agrisearch.ontology.wordlists import any_word
from agrisearch.text.tokens import Tokens, is_dictionary_word

PLANTS = (Upper.CROP, Upper.TREE)
_ANIMALS = (Upper.LIVESTOCK, Upper.AQUATIC_ANIMAL)


class HostFinder:
    def __init__(self, ontology: Ontology) -> None:
        self._ontology, self._matcher = ontology, matcher_for(ontology)
        tops = [top.value for top in (*PLANTS, *_ANIMALS) if top in ontology.concepts]
        # Bees and silkworms are under none of those, but have diseases.
        afflicted = (it.targets(Relation.AFFECTS) for it in ontology.concepts.values() if not it.imported)
        self.hosts = frozenset(tops).union(*map(ontology.descendants, tops), *afflicted)
        groups = [one for one in ontology.lists.values() if one.kind == ListKind.CROP_GROUP]
        self._groups = [(any_word(group.words), group.covers) for group in groups]
        self._group_word = any_word(word for group in groups for word in group.words)

    def _meant_by(self, name: str, senses: Sequence[str]) -> list[str]:
        """The hosts among a name's senses; or else the host that begins it, as in 稻瘟病 and 茶尺蠖."""
        if hosts := [iri for iri in senses if iri in self.hosts]:
            return hosts
        parts = (part for iri in senses for part in self._matcher.composer.parts(iri) if part in self.hosts)
        return [
            iri
            for iri in parts
            if any(name_key(own) in name for own in self._ontology.concepts[iri].names)
            or all(self._ontology.concepts[it].targets(Relation.AFFECTS) == [iri] for it in senses)
        ]

    def _group_words(self, tokens: Tokens, names: Collection[Mention]) -> Iterator[Mention]:
        for word in self._group_word.finditer(tokens.folded):
            start, end = word.span()
            is_whole = end - start > 1 or {start, end} <= tokens.boundaries
            is_hidden = any(
                it.start < end and start < it.end and not (start <= it.start and it.end <= end)
                for it in names
            )
            if is_whole and not is_hidden:
                yield Mention(
                    start,
                    end,
                    [iri for words, covers in self._groups if words.fullmatch(word[0]) for iri in covers],
                )

    def find(self, tokens: Tokens) -> list[Mention]:
        """In order. The senses of each mention are hosts."""
        names = self._matcher.find(tokens)
        groups = list(self._group_words(tokens, names))
        named = [
            Mention(start, end, self._meant_by(name_key(tokens.folded[start:end]), senses))
            for start, end, senses in names
            if not any(it.start <= start and end <= it.end for it in groups)
        ]
        return sorted((it for it in (*named, *groups) if it.senses), key=lambda mention: mention.start)

    def find_in_speech(self, tokens: Tokens) -> list[Mention]:
        """Also a one-character name that jieba glued on, as in 羊得了. In a page that is a surname."""
        found = self.find(tokens)
        taken = {at for it in (*found, *self._matcher.find(tokens)) for at in range(it.start, it.end)}
        for start, piece in zip(sorted(tokens.boundaries), tokens.pieces, strict=False):
            for at, character in enumerate("" if is_dictionary_word(piece) else piece, start):
                hosts = [iri for iri in self._ontology.senses.get(character, ()) if iri in self.hosts]
                if hosts and at not in taken:
                    found.append(Mention(at, at + 1, hosts))
        return sorted(found, key=lambda mention: mention.start)

    def named(self, tokens: Tokens) -> list[str]:
        return list(dict.fromkeys(iri for mention in self.find(tokens) for iri in mention.senses))

    def about(self, tokens: Tokens) -> list[str]:
        """Those that a title or a question names; or else the hosts of the pests that it names."""
        if named := self.named(tokens):
            return named
        pests = (self._ontology.concepts[iri] for it in self._matcher.find(tokens) for iri in it.senses)
        return list(dict.fromkeys(iri for pest in pests for iri in pest.targets(Relation.AFFECTS)))


@per_version
def host_finder_for(ontology: Ontology) -> HostFinder:
    return HostFinder(ontology)
