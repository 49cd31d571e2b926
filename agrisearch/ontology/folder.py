"""What lies where in a workspace's ontology folder."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from agrisearch.files.writing import write_whole

OWN_FILE = "my-ontology.ttl"
ADDED_FILE = "added.ttl"
CATALOG = "catalog-v001.xml"
BUNDLED = "bundled"
IMPORTED = "imported"
SHEETS = "sheets"
_REPLACED = ".replaced"

ENDINGS = (".owl", ".ttl", ".rdf", ".rdfs", ".owx", ".ofn", ".omn", ".obo", ".jsonld", ".nt", ".n3", ".skos")
"""A file with another ending is loaded only if its content is an ontology."""
LARGEST_FILE = 200 * 2**20
_LEFTOVERS = ("~", "#", ".bak", ".tmp", ".swp", ".orig", ".part", ".crdownload", CATALOG)


class Stamp(NamedTuple):
    size: int
    modified_ns: int


def is_ignored(name: str) -> bool:
    return name.startswith((".", "~")) or name.lower().endswith(_LEFTOVERS)


def is_imported(name: str) -> bool:
    return name.startswith(IMPORTED + "/")


def save_copy(folder: Path, name: str, data: bytes) -> None:
    """Keep a file that is about to be replaced."""
    (folder / _REPLACED).mkdir(exist_ok=True)
    write_whole(folder / _REPLACED / f"{name}.{time.time_ns()}.bak", data)


def _walk(folder: Path, prefix: str) -> Iterator[tuple[str, Stamp]]:
    with suppress(FileNotFoundError), os.scandir(folder) as entries:
        for entry in entries:
            if is_ignored(entry.name):
                continue
            if entry.is_dir(follow_symlinks=False):
                yield from _walk(folder / entry.name, f"{prefix}{entry.name}/")
            elif entry.is_file():
                with suppress(FileNotFoundError):
                    status = entry.stat()
                    yield prefix + entry.name, Stamp(status.st_size, status.st_mtime_ns)


def scan(folder: Path) -> dict[str, Stamp]:
    """Each file by its path from the folder, the bundled ones first."""
    return dict(sorted(_walk(folder, ""), key=lambda item: (not item[0].startswith(BUNDLED + "/"), item[0])))


def catalog_entries(catalog: Path) -> dict[str, Path]:
    """The existing local files that Protégé's catalog gives for ontologies' IRIs."""
    from urllib.parse import unquote
    from xml.etree import ElementTree

    with suppress(OSError, ValueError, SyntaxError):
        entries = ElementTree.fromstring(catalog.read_bytes()).findall(".//{*}uri")
        places = {entry.get("name", ""): PurePosixPath(unquote(entry.get("uri", ""))) for entry in entries}
        paths = {iri: catalog.parent / place for iri, place in places.items() if not place.is_absolute()}
        return {iri: path for iri, path in paths.items() if "\\" not in str(places[iri]) and path.is_file()}
    return {}
