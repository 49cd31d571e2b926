"""Every change that the program makes to the ontology folder. Nothing invalid is written."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from filelock import FileLock

from agrisearch.errors import InputError
from agrisearch.files.writing import write_whole
from agrisearch.ontology import sheets, statements
from agrisearch.ontology.compiling import compile_ontology
from agrisearch.ontology.facts import Fact, combine, is_concept
from agrisearch.ontology.folder import (
    ADDED_FILE,
    CATALOG,
    IMPORTED,
    SHEETS,
    catalog_entries,
    is_ignored,
    is_imported,
    save_copy,
    scan,
)
from agrisearch.ontology.live import LiveOntology
from agrisearch.ontology.loading import parse, read_file, refuse_oversize
from agrisearch.ontology.merging import merge

_NOT_IN_FILE_NAMES = set('\\:*?"<>|')


@dataclass(frozen=True, slots=True)
class OntologyFile:
    name: str
    """Its path from the ontology folder, with forward slashes."""
    size: int
    modified: float


@dataclass(frozen=True, slots=True)
class Imported:
    file: str
    entries: int
    """A sheet's rows, or a vocabulary's concepts."""
    remarks: list[InputError] = field(default_factory=list)


def _with_imports(path: Path) -> Iterator[tuple[Path, bytes, int]]:
    """The file and those that it imports from its own folder, each with its number of concepts."""
    catalog, queue = catalog_entries(path.parent / CATALOG), [path]
    for file in queue:
        data = read_file(file, str(file))
        facts = parse(file.name, data)
        yield file, data, sum(map(is_concept, facts.values()))
        for iri in (iri for it in facts.values() for iri in it.get(Fact.IMPORTS, ())):
            other = catalog.get(iri, file.parent / iri.rpartition("/")[2]).resolve()
            if other.is_relative_to(path.parent) and other.is_file() and other not in queue:
                queue.append(other)


class Editor:
    def __init__(self, live: LiveOntology) -> None:
        self._live = live

    def files(self) -> list[OntologyFile]:
        stamps = scan(self._live.folder).items()
        return [OntologyFile(name, stamp.size, stamp.modified_ns / 1e9) for name, stamp in stamps]

    def _path(self, name: str) -> Path:
        parts = name.split("/")
        if (
            _NOT_IN_FILE_NAMES & set(name)
            or not name.isprintable()
            or not all(parts)
            or any(map(is_ignored, parts))
        ):
            raise InputError(
                f"“{name}” cannot name an ontology file. Use a plain name such as rice.owl.",
                f"“{name}”不能用作本体文件名。请使用 rice.owl 这样的普通文件名。",
            )
        return self._live.folder / name

    def read(self, name: str) -> bytes:
        return read_file(self._path(name), name)

    def _write(self, name: str, data: bytes) -> None:
        path = self._live.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_file() and (present := path.read_bytes()) != data:
            save_copy(self._live.folder, path.name, present)
        write_whole(path, data)

    def upload(self, name: str, data: bytes) -> None:
        self._path(name)
        refuse_oversize(name, len(data))
        parse(name, data)
        self._write(name, data)

    def add(self, turtle: str, *, retract: str = "") -> None:
        """`retract` has statements to take out, if they were added before."""
        path = self._live.folder / ADDED_FILE
        with FileLock(self._live.folder / ".added.lock"):
            present = path.read_bytes() if path.exists() else b""
            new = (statements.ontology("added") + turtle).encode("utf-8")
            write_whole(path, merge(ADDED_FILE, retract.encode("utf-8"), present, new))

    def import_sheet(self, path: Path) -> Imported:
        """Importing a sheet again replaces what it brought before."""
        name = f"{SHEETS}/{path.name}.ttl"
        self._path(name)
        others = (
            facts for other, facts in self._live.facts().items() if other != name and not is_imported(other)
        )
        sheet = sheets.Sheet(path, compile_ontology(combine(others), {}))
        header = statements.ontology(f"{SHEETS}/{path.name}")
        self.upload(name, (header + "".join(sheet.turtle)).encode("utf-8"))
        return Imported(name, sheet.rows, sheet.remarks)

    def import_vocabulary(self, path: Path) -> Imported:
        path = path.resolve()
        files = list(_with_imports(path))
        folder = PurePosixPath(IMPORTED, path.stem if len(files) > 1 else "")
        name = str(folder / path.name)
        self._path(name)
        if len(files) > 1 and (catalog := path.parent / CATALOG).is_file():
            self._write(str(folder / CATALOG), catalog.read_bytes())
        for file, data, _ in reversed(files):
            self._write(str(folder / file.relative_to(path.parent).as_posix()), data)
        return Imported(name, sum(count for _, _, count in files))
