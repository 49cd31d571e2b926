"""Load a folder of ontology files, parsing only those that changed."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from agrisearch.errors import OntologyError
from agrisearch.ontology.cache import Cache, collector_paused, digest, pack, unpack
from agrisearch.ontology.compiling import compile_ontology
from agrisearch.ontology.facts import Fact, Facts, combine
from agrisearch.ontology.folder import CATALOG, ENDINGS, LARGEST_FILE, catalog_entries, is_imported
from agrisearch.ontology.model import Ontology

_COMPILED = "/compiled"


@dataclass(frozen=True)
class Loaded:
    ontology: Ontology
    problems: list[OntologyError]
    warnings: list[OntologyError]


def refuse_oversize(name: str, size: int) -> None:
    if size > LARGEST_FILE:
        raise OntologyError(
            f"{name} is larger than {LARGEST_FILE >> 20} MB. Export only its Chinese and English labels.",
            f"{name} 超过 {LARGEST_FILE >> 20} MB。请只导出其中的中文和英文名称。",
        )


def read_file(path: Path, name: str) -> bytes:
    try:
        refuse_oversize(name, path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise OntologyError(
            f"Cannot read {name}: {error.strerror}. Check the path and its permissions.",
            f"无法读取 {name}：{error.strerror}。请检查路径和权限。",
        ) from error


def parse(name: str, data: bytes) -> Facts:
    from agrisearch.ontology.reading import read_facts
    from agrisearch.ontology.syntaxes import read_triples, to_text

    with collector_paused():
        return read_facts(read_triples(name, to_text(data)))


def _is_ontology(name: str, data: bytes) -> bool:
    from agrisearch.ontology.syntaxes import recognise, to_text

    return name.lower().endswith(ENDINGS) or recognise(to_text(data)) is not None


class Loader:
    def __init__(self, folder: Path, cache_folder: Path) -> None:
        self._folder = folder
        self._cache = Cache(cache_folder)

    def _contents(self, names: Iterable[str]) -> dict[str, bytes | OntologyError]:
        contents: dict[str, bytes | OntologyError] = {}
        for name in names:
            try:
                contents[name] = read_file(self._folder / name, name)
            except OntologyError as error:
                contents[name] = error
        return contents

    def _facts(self, name: str, data: bytes | OntologyError, problems: list[OntologyError]) -> Facts:
        """The file's facts, or the last good ones if it is broken."""
        try:
            if isinstance(data, OntologyError):
                raise data
            facts: Facts | None = self._cache.get(name, digest(data))
            if facts is None and (_is_ontology(name, data) or self._cache.get(name)):
                self._cache.put(name, digest(data), facts := parse(name, data))
        except OntologyError as error:
            facts = self._cache.get(name)
            kept = (
                (" Its last good version stays in use.", "目前沿用它上一个完好的版本。")
                if facts
                else ("", "")
            )
            problems.append(OntologyError(error.en + kept[0], error.zh + kept[1]))
        return facts or {}

    def facts(self, names: Iterable[str]) -> dict[str, Facts]:
        """By file."""
        return {name: self._facts(name, data, []) for name, data in self._contents(names).items()}

    def _absent_imports(self, files: Mapping[str, Facts]) -> list[OntologyError]:
        present = {
            iri.rstrip("/#")
            for facts in files.values()
            for iri, description in facts.items()
            if "ontology" in description.get(Fact.KIND, ())
        }
        paths = {(self._folder / name).resolve() for name in files}
        absent: dict[str, str] = {}
        for name, facts in files.items():
            for iri in (iri for it in facts.values() for iri in it.get(Fact.IMPORTS, ())):
                if iri.rstrip("/#") not in present:
                    beside = (self._folder / name).parent
                    path = catalog_entries(beside / CATALOG).get(iri, beside / iri.rpartition("/")[2])
                    if path.resolve() not in paths:
                        absent.setdefault(iri, name)
        return [
            OntologyError(
                f"{name} imports {iri}, which has no local copy. Save one in the ontology folder to use it.",
                f"{name} 导入的 {iri} 没有本地副本。如需使用，请把副本放入本体文件夹。",
            )
            for iri, name in absent.items()
        ]

    def load(self, names: Iterable[str]) -> Loaded:
        with collector_paused():
            contents = self._contents(names)
            states = {name: digest(it) if isinstance(it, bytes) else it.en for name, it in contents.items()}
            made_from = digest(ascii(states).encode("ascii"))
            if cached := self._cache.get(_COMPILED, made_from):
                problems, warnings = (
                    [OntologyError(*pair) for pair in pairs] for pairs in cached["messages"]
                )
                return Loaded(unpack(cached), problems, warnings)
            problems = []
            files = {name: self._facts(name, data, problems) for name, data in contents.items()}
            ontology = compile_ontology(
                combine(facts for name, facts in files.items() if not is_imported(name)),
                combine(facts for name, facts in files.items() if is_imported(name)),
            )
            warnings = self._absent_imports(files)
            messages = [[error.args for error in errors] for errors in (problems, warnings)]
            self._cache.put(_COMPILED, made_from, pack(ontology) | {"messages": messages})
            self._cache.keep_only([_COMPILED, *files])
            return Loaded(ontology, problems, warnings)
