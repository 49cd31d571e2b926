"""What the command line and the console do with the ontology."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from agrisearch.errors import InputError
from agrisearch.ontology import reasoning, sheets, statements
from agrisearch.ontology.checking import Checker, Finding
from agrisearch.ontology.concept import NAMESPACE, Concept
from agrisearch.ontology.editing import Editor, Imported, OntologyFile
from agrisearch.ontology.facts import Fact
from agrisearch.ontology.folder import is_imported
from agrisearch.ontology.live import LiveOntology
from agrisearch.ontology.lookup import Card, describe, mentioned, one_concept
from agrisearch.ontology.mining import Suggestion
from agrisearch.ontology.names import name_key
from agrisearch.ontology.seeds import Seed, pick_seeds
from agrisearch.ontology.suggestions import Suggestions
from agrisearch.ontology.syntaxes import read_triples, to_text
from agrisearch.progress import Progress, silent
from agrisearch.settings import Settings
from agrisearch.store.database import Store


class Curator:
    """A concept is given by its IRI or by a name. A change is live when its method returns."""

    def __init__(self, live: LiveOntology, store: Store, settings: Callable[[], Settings]) -> None:
        self._live = live
        self._settings = settings
        self._editor = Editor(live)
        self._suggestions = Suggestions(store)

    def expand(self, text: str) -> list[Card]:
        """The concepts named in the text, with every sense of a shared name."""
        ontology = self._live.current()
        iris = dict.fromkeys(iri for senses in mentioned(ontology, text) for iri in senses)
        return [describe(ontology, iri) for iri in iris]

    def describe(self, concept: str) -> Card:
        ontology = self._live.current()
        return describe(ontology, one_concept(ontology, concept).iri)

    def seeds(self, topic: str | None = None) -> list[Seed]:
        return pick_seeds(self._live.current(), topic, self._settings().crawl.home_province)

    def check(self, *, reason: bool = False) -> list[Finding]:
        """The errors first. `reason` runs HermiT too, once every file can be read."""
        ontology, files = self._live.refresh(), self._live.facts()
        checker = Checker(ontology, files)
        findings = [Finding("file", error.en, error.zh) for error in self._live.problems]
        if reason and not findings:
            findings += self._reason(
                checker, [name for name in files if files[name] and not is_imported(name)]
            )
        findings += [Finding("import", error.en, error.zh) for error in self._live.warnings]
        return sorted(findings + checker.findings(), key=lambda finding: not finding.is_error)

    def _reason(self, checker: Checker, names: Iterable[str]) -> Iterator[Finding]:
        if not reasoning.has_java():
            en = "The reasoner did not run, since it needs Java. Install Java and put it on the PATH."
            yield Finding("java", en, "推理机需要 Java，因此未运行。请安装 Java 并加入 PATH。")
            return
        triples = (triple for name in names for triple in read_triples(name, to_text(self.download(name))))
        try:
            for iri in reasoning.unsatisfiable(triples):
                en = "@ is unsatisfiable: its superclasses exclude each other. Remove one."
                yield checker.finding(
                    "unsatisfiable", en, "@不可满足：它的上位概念互相排斥。请删去一个。", iri
                )
        except reasoning.Inconsistent:
            en = "The ontology is inconsistent. Run HermiT in Protégé to see which axioms conflict."
            yield Finding("inconsistent", en, "本体不一致。请在 Protégé 中运行 HermiT，查看哪些公理冲突。")

    def import_file(self, path: Path) -> Imported:
        """A vocabulary in any syntax, or a sheet of terms, sources or pesticide statuses."""
        is_sheet = path.suffix.lower() in sheets.ENDINGS
        imported = self._editor.import_sheet(path) if is_sheet else self._editor.import_vocabulary(path)
        self._live.refresh()
        return imported

    def _add(self, turtle: str, *, retract: str = "") -> None:
        self._editor.add(turtle, retract=retract)
        self._live.refresh()

    def _refuse_clash(self, name: str, iri: str = "") -> None:
        for other in self._live.current().named(name):
            if other.iri != iri and not other.imported and name_key(name) in map(name_key, other.names):
                raise InputError(
                    f"“{name}” is already a name of {other.label}. Add it as a shared name if it means both.",
                    f"“{name}”已是{other.label}的名称。如果它兼指两者，请添加为多义名。",
                )

    def add_name(self, concept: str, name: str, *, shared: bool = False) -> Concept:
        """`shared` is for a name that means other concepts too."""
        target, name = one_concept(self._live.current(), concept), statements.tidy_name(name)
        if not shared:
            self._refuse_clash(name, target.iri)
        predicate = NAMESPACE + Fact.SHARED_NAME if shared else statements.OTHER_NAME
        switch = statements.switched_off_name(target.iri, name)
        self._add(statements.named(target.iri, predicate, name), retract=switch)
        if target.iri not in self._live.current().senses.get(name_key(name), ()):
            raise InputError(
                f"“{name}” is switched off in an ontology file. Remove its switchedOffName there.",
                f"“{name}”已在本体文件中停用。请先在该文件中删去它的“停用名称”。",
            )
        return self._live.current().concepts[target.iri]

    def switch_off_name(self, concept: str, name: str) -> None:
        """Whichever file gave it. `add_name` brings it back."""
        target = one_concept(self._live.current(), concept)
        if name_key(name) not in map(name_key, (*target.names, *target.shared_names)):
            raise InputError(
                f"“{name}” is not a name of {target.label}. Choose one of its names.",
                f"“{name}”不是{target.label}的名称。请从它的名称中选择。",
            )
        if name_key(name) == name_key(target.label):
            raise InputError(
                f"“{name}” is the concept's standard name. Change it in the ontology file.",
                f"“{name}”是该概念的标准名称。请在本体文件中修改。",
            )
        kinds = statements.OTHER_NAME, NAMESPACE + Fact.SHARED_NAME
        added = "".join(statements.named(target.iri, kind, name) for kind in kinds)
        self._add(statements.switched_off_name(target.iri, name), retract=added)

    def add_concept(self, name: str, under: str) -> Concept:
        parent, name = one_concept(self._live.current(), under), statements.tidy_name(name)
        self._refuse_clash(name)
        self._add(statements.concept(name, [parent.iri]))
        return one_concept(self._live.current(), name)

    def add_source(self, url: str, label: str = "", covers: Iterable[str] = (), region: str = "") -> None:
        """One that covers nothing counts as a general portal."""
        iris = [one_concept(self._live.current(), concept).iri for concept in covers]
        self._add(statements.source(url.strip(), label.strip(), iris, region.strip()))

    def suggest(self, progress: Progress = silent) -> list[Suggestion]:
        """Read the collection and the failed queries. That can take minutes."""
        self._suggestions.mine(self._live.current(), progress)
        return self.pending()

    def pending(self) -> list[Suggestion]:
        """What the last `suggest` found, less what was accepted or rejected since."""
        return self._suggestions.pending(self._live.current())

    def accept(self, name: str, *, name_of: str | None = None, under: str | None = None) -> Concept:
        """Add it as another name of a concept, or as a new concept under one; by default, as suggested."""
        if name_of:
            return self.add_name(name_of, name)
        if under:
            return self.add_concept(name, under)
        for suggestion in self.pending():
            if suggestion.concept and name_key(suggestion.name) == name_key(name):
                if suggestion.kind == "name":
                    return self.add_name(suggestion.concept, name)
                return self.add_concept(name, suggestion.concept)
        raise InputError(
            f"No suggestion says what “{name}” means. Give the concept that it names or belongs under.",
            f"没有建议说明“{name}”的含义。请指定它是哪个概念的别名，或属于哪个概念。",
        )

    def reject(self, name: str) -> None:
        """It is never suggested again."""
        self._suggestions.reject(name)

    def files(self) -> list[OntologyFile]:
        return self._editor.files()

    def download(self, name: str) -> bytes:
        return self._editor.read(name)

    def upload(self, name: str, data: bytes) -> None:
        """Add or replace a local file, if it can be read. A copy of the one replaced is kept."""
        self._editor.upload(name, data)
        self._live.refresh()
