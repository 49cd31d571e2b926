"""Write the statements that the program adds to the ontology, as Turtle."""

import datetime
import re
from collections.abc import Iterable
from urllib.parse import quote, urlsplit

from pyoxigraph import Literal

from agrisearch.errors import InputError
from agrisearch.ontology.concept import NAMESPACE
from agrisearch.ontology.facts import SOURCE_CLASS, Fact
from agrisearch.ontology.names import name_key
from agrisearch.ontology.reading import LONGEST_NAME, OWL, RDF, RDFS, SKOS
from agrisearch.text.fingerprints import stable_hash
from agrisearch.text.folding import fold

LABEL = RDFS + "label"
OTHER_NAME = SKOS + "altLabel"
_TYPE = RDF + "type"


def tidy_name(name: str) -> str:
    name = " ".join(name.split())
    if not name_key(name) or len(name) > LONGEST_NAME or not name.isprintable():
        raise InputError(
            f"“{name[:20]}” cannot be a name. Give 1 to {LONGEST_NAME} characters of Chinese or English.",
            f"“{name[:20]}”不能用作名称。请输入 1 到 {LONGEST_NAME} 个中文或英文字符。",
        )
    return name


def is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and bool(parts.hostname) and not re.search(r"\s", url)


def new_iri(name: str) -> str:
    return NAMESPACE + re.sub(r"[^\w-]", lambda match: quote(match[0]), name.replace(" ", "_"))


def ontology(name: str) -> str:
    return link(f"{NAMESPACE.rstrip('#')}/{quote(name)}", _TYPE, OWL + "Ontology")


def link(iri: str, predicate: str, target: str) -> str:
    return f"<{iri}> <{predicate}> <{target}> .\n"


def value(iri: str, fact: Fact, text: str) -> str:
    return f"<{iri}> <{NAMESPACE}{fact}> {Literal(text)} .\n" if text else ""


def named(iri: str, predicate: str, name: str) -> str:
    language = "en" if name_key(name).isascii() else "zh"
    return f"<{iri}> <{predicate}> {Literal(name, language=language)} .\n"


def switched_off_name(iri: str, name: str) -> str:
    """Folded, so that the name in either script or case finds this statement again."""
    return named(iri, NAMESPACE + Fact.SWITCHED_OFF_NAME, fold(name).strip())


def subclass(iri: str, parent: str) -> str:
    return link(iri, RDFS + "subClassOf", parent)


def concept(name: str, parents: Iterable[str]) -> str:
    iri = new_iri(name)
    above = "".join(subclass(iri, parent) for parent in parents)
    return link(iri, _TYPE, OWL + "Class") + named(iri, LABEL, name) + above


def affects(iri: str, host: str) -> str:
    restriction = f"<{OWL}onProperty> <{NAMESPACE}affects> ; <{OWL}someValuesFrom> <{host}>"
    return f"<{iri}> <{RDFS}subClassOf> [ a <{OWL}Restriction> ; {restriction} ] .\n"


def status(iri: str, word: str, forbidden_on: str, source: str, date: datetime.date | None) -> str:
    values = {
        Fact.STATUS: word,
        Fact.FORBIDDEN_ON: forbidden_on,
        Fact.STATUS_SOURCE: source,
        Fact.STATUS_DATE: date.isoformat() if date else "",
    }
    return "".join(value(iri, fact, text) for fact, text in values.items())


def source_iri(url: str) -> str:
    return f"{NAMESPACE}source-{stable_hash(url) % 2**48:012x}"


def source(url: str, label: str, covers: Iterable[str], region: str) -> str:
    if not is_web_address(url):
        raise InputError(
            f"“{url[:80]}” is not a web address. Give one that starts with http:// or https://.",
            f"“{url[:80]}”不是网址。请输入以 http:// 或 https:// 开头的地址。",
        )
    iri = source_iri(url)
    return "".join(
        [
            link(iri, _TYPE, OWL + "NamedIndividual"),
            link(iri, _TYPE, SOURCE_CLASS),
            named(iri, LABEL, tidy_name(label or urlsplit(url).netloc)),
            value(iri, Fact.URL, url),
            value(iri, Fact.REGION, region),
            *(link(iri, NAMESPACE + Fact.COVERS, covered) for covered in covers),
        ]
    )
