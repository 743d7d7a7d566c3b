"""From Turtle, N-Triples, RDF/XML or JSON-LD to a stream of triples, through Oxigraph.

Oxigraph's parsers hold no graph and have no means to fetch anything.
"""

import contextlib
import re
from collections.abc import Iterator
from typing import Any
from xml.parsers import expat

import pyoxigraph

from box_keras.data import limits
from box_keras.errors import InputError

BASE = "file:///"
"""What relative IRIs are resolved against, so that names do not depend on the file's folder."""

_SYNTAXES = {
    "turtle": pyoxigraph.RdfFormat.TRIG,  # Turtle, with named graphs allowed
    "ntriples": pyoxigraph.RdfFormat.TRIG,  # a Turtle file can begin like N-Triples
    "rdfxml": pyoxigraph.RdfFormat.RDF_XML,
    "jsonld": pyoxigraph.RdfFormat.JSON_LD,
}
_REFERENCE = re.compile(r"&([^\s&;#]+);")
_MAX_ENTITY = 10_000
_TURTLE_TOKEN = re.compile(
    r"""(<<)|(>>)|<[^<>\n]*+>|\#.*+|\\.|("{3}|'{3})(?:\\(?s:.)|(?!\3)[^\\])*+\3?"""
    r"""|"(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?"""
)


def triples(text: str, format: str) -> Iterator[Any]:
    """Yields the quads of a document in one of `_SYNTAXES`."""
    if format == "rdfxml":
        text = _checked_xml(text)
    elif format != "jsonld" and text.count("<<") > limits.MAX_NESTING:
        _check_quoted_triples(text)
    try:
        yield from pyoxigraph.parse(text, _SYNTAXES[format], base_iri=BASE, lenient=True)
    except (SyntaxError, MemoryError) as error:
        reason = str(error.args[0])[:300].rstrip(".")
        raise InputError(
            f"This is not valid {format}: {reason}. Mend it, or see --format."
        ) from None


def _check_quoted_triples(text: str) -> None:
    """Refuses `<< << << ...`, on which Oxigraph would overflow the stack."""
    depth = 0
    for token in _TURTLE_TOKEN.finditer(text):
        depth += bool(token[1]) - bool(token[2])
        limits.check(depth, limits.MAX_NESTING, "levels of nesting")


def _checked_xml(text: str) -> str:
    """Returns the document with a plain prolog, once expat has found it whole and within limits.

    Oxigraph accepts a file that is cut short, and only some forms of the prolog.
    """
    text = re.sub(r"\A(\s*)<\?xml[^>]*>", r"\1", text)
    entities = _entities(text)
    if entities:
        growth = sum(len(entities.get(match[1], "")) for match in _REFERENCE.finditer(text))
        limits.check(len(text) + growth, limits.MAX_BYTES, "characters once entities are expanded")
    parser, depth, start = expat.ParserCreate(), 0, None

    def enter(*_: Any) -> None:
        nonlocal depth, start
        depth += 1
        if start is None:
            start = parser.CurrentByteIndex
        limits.check(depth, limits.MAX_NESTING, "levels of nesting")

    def leave(_: str) -> None:
        nonlocal depth
        depth -= 1

    parser.StartElementHandler, parser.EndElementHandler = enter, leave
    _run(parser, text)
    body = text.encode()[start:].decode()
    if "http://www.w3.org/1999/02/22-rdf-syntax-ns#" not in text:
        raise InputError("This is XML, but not RDF/XML. Export it as RDF, JSON or a table.")
    if not entities:
        return body
    return _REFERENCE.sub(lambda match: entities.get(match[1], match[0]), body)


class _PrologEnd(Exception):
    pass


def _entities(text: str) -> dict[str, str]:
    """Returns the expanded text of each entity that the prolog declares."""
    entities: dict[str, str] = {}

    def declare(name: str, is_parameter: bool, value: str | None, *_: Any) -> None:
        if value is None:
            raise InputError(
                f"The XML entity {name!r} refers to another file, and no such reference is "
                "followed. Put its text in place, or remove it."
            )
        inner = [reference for reference in _REFERENCE.findall(value) if reference in entities]
        size = len(value) + sum(len(entities[reference]) for reference in inner)
        limits.check(size, _MAX_ENTITY, f"characters in the XML entity {name!r}")
        limits.check(len(entities), _MAX_ENTITY, "XML entities")
        expanded = _REFERENCE.sub(lambda match: entities.get(match[1], match[0]), value)
        entities.setdefault(name, expanded.replace('"', "&quot;").replace("'", "&apos;"))

    def stop(*_: Any) -> None:
        raise _PrologEnd

    parser = expat.ParserCreate()
    parser.EntityDeclHandler, parser.StartElementHandler = declare, stop
    with contextlib.suppress(_PrologEnd):
        _run(parser, text)
    return entities


def _run(parser: Any, text: str) -> None:
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        raise InputError(
            f"This is not well-formed XML, or is cut short: {error}. Mend it, or see --format."
        ) from None
