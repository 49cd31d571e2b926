"""How the ontology loads: real files in every syntax, and the time to open and to follow an edit.

python benchmarks/ontology.py DATA
"""

import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from agrisearch import Workspace
from agrisearch.ontology.compiling import compile_ontology
from agrisearch.ontology.folder import OWN_FILE
from agrisearch.ontology.loading import parse

REPEATS = 5
OPEN = """
import pathlib, sys, time
start = time.perf_counter(), time.process_time()
from agrisearch.ontology.live import LiveOntology
from agrisearch.ontology.matching import matcher_for
folder = pathlib.Path(sys.argv[1])
ontology = LiveOntology(folder / "ontology", folder / "cache").current()
ontology.senses, ontology.version, matcher_for(ontology)
print(time.perf_counter() - start[0], time.process_time() - start[1])
"""


def report(what, timings):
    wall, cpu = (statistics.median(column) for column in zip(*timings, strict=True))
    print(f"  {what}: {wall:.2f} s ({cpu:.2f} s of CPU), median of {len(timings)}")


def open_in_new_process(workspace):
    output = subprocess.check_output([sys.executable, "-c", OPEN, workspace.folder], encoding="utf-8")
    return tuple(map(float, output.split()))


def follow_an_edit(workspace):
    name = f"name{time.time_ns()}"
    with (workspace.ontology.folder / OWN_FILE).open("a", encoding="utf-8") as file:
        file.write(f':马铃薯 skos:altLabel "{name}"@en .\n')
    start = time.perf_counter(), time.process_time()
    while not workspace.ontology.current().named(name):
        time.sleep(0.01)
    return time.perf_counter() - start[0], time.process_time() - start[1]


def measure(title, workspace):
    print(f"{title}: {len(workspace.ontology.current().concepts):,} concepts")
    report("open unchanged", [open_in_new_process(workspace) for _ in range(REPEATS)])
    report("saved edit to live", [follow_an_edit(workspace) for _ in range(REPEATS)])


def compare_syntaxes(folder):
    versions = defaultdict(list)
    for path in sorted(folder.iterdir()):
        ontology = compile_ontology(parse("a.owl", path.read_bytes()), {})
        versions[path.stem].append((len(ontology.concepts), ontology.version))
    for stem, found in versions.items():
        print(f"{stem}: {found[0][0]} concepts; {found.count(found[0])} of {len(found)} syntaxes agree")


def main(data):
    compare_syntaxes(data / "syntaxes")
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace.create(folder)
        measure("Bundled", workspace)
        for name in ("RiceDO.owl", "plant-disease-ontology.obo", "with-imports/agro-edit.owl"):
            print(f"{name}: {workspace.curator.import_file(data / name).entries:,} concepts imported")
        workspace.close()
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace.create(folder)
        workspace.curator.import_file(data / "agrovoc.ttl")
        measure("With AGROVOC", workspace)
        workspace.close()


if __name__ == "__main__":
    main(Path(sys.argv[1]) / "ontologies")
