"""Run HermiT, through owlready2, on the local files merged into one graph."""

import io
import shutil
from collections.abc import Iterable

import pyoxigraph

from agrisearch.errors import OntologyError
from agrisearch.ontology.reading import OWL


class Inconsistent(Exception):
    """The axioms contradict each other, so that no one class is to blame."""


def has_java() -> bool:
    return shutil.which("java") is not None


def unsatisfiable(triples: Iterable[pyoxigraph.Quad]) -> list[str]:
    """The classes that can have no member, such as a crop that is also a disease."""
    import owlready2

    # owlready2 would fetch the imports.
    axioms = (
        it
        for it in triples
        if it.predicate.value != OWL + "imports" and it.object.value != OWL + "Ontology"  # type: ignore[union-attr]
    )
    merged = pyoxigraph.serialize(axioms, format=pyoxigraph.RdfFormat.N_TRIPLES) or b""
    world = owlready2.World()
    try:
        ontology = world.get_ontology("https://agrisearch.example/merged#")
        ontology.load(fileobj=io.BytesIO(merged), format="ntriples", only_local=True)
        owlready2.sync_reasoner_hermit(world, debug=0, ignore_unsupported_datatypes=True)
        return sorted(it.iri for it in world.inconsistent_classes() if it is not owlready2.Nothing)
    except owlready2.OwlReadyInconsistentOntologyError as error:
        raise Inconsistent from error
    except (owlready2.OwlReadyError, TypeError) as error:
        cause = " ".join(str(error).split())[:200]
        raise OntologyError(
            f"The reasoner stopped ({cause}). Run HermiT in Protégé to see why.",
            f"推理机中止（{cause}）。请在 Protégé 中运行 HermiT 查看原因。",
        ) from error
    finally:
        world.close()
