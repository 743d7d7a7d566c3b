"""OBO flat files.

obonet parses the lines, but the stanzas are grouped here: its `read_obo` merges stanzas that no
blank line separates, and names no line in an error.
"""

import itertools
import re
from collections.abc import Iterator

from obonet.read import parse_tag_line

from box_keras.data.draft import Draft
from box_keras.data.lines import clean, lines
from box_keras.data.ontologies.naming import entity_name, property_names
from box_keras.errors import InputError
from box_keras.graphs.hierarchy import IS_A
from box_keras.messages import quoted

_FLAGS = ("is_obsolete", "is_transitive", "is_symmetric")
_WORD_COUNTS = {"id": 1, "is_a": 1, "relationship": 2, **dict.fromkeys(_FLAGS, 1)}
_HEADING = re.compile(r"\[(\w+)\]\s*(?:!.*)?")
_QUOTED = re.compile(r'"((?:[^"\\]++|\\.)*+)"')
_TRAILER = re.compile(r"(?<!\\)[!{]")  # after an id, even with no space before it
_ESCAPES = {"n": "\n", "t": "\t", "W": " "}

_Stanza = dict[str, list[list[str]]]
"""For each tag, the words of each of its lines. A name or a definition is one word."""


def parse(text: str) -> Draft:
    """Reads the `is_a` and `relationship` lines of the terms. Imports are not followed."""
    draft = Draft("the is_a and relationship lines of its terms", directed=True)
    facts, labels, transitive, symmetric = [], {}, set(), set()
    for kind, stanza in _stanzas(text):
        name = _first(stanza, "id")
        if kind == "Typedef":
            labels[name] = _first(stanza, "name")
            transitive |= {name} if _first(stanza, "is_transitive") == "true" else set()
            symmetric |= {name} if _first(stanza, "is_symmetric") == "true" else set()
            continue
        term = entity_name(name)
        obsolete = _first(stanza, "is_obsolete") == "true"
        draft.declare(term, _first(stanza, "name"), _first(stanza, "def"), obsolete)
        facts += [(term, IS_A, parent) for (parent,) in stanza.get("is_a", ())]
        facts += [(term, relation, tail) for relation, tail in stanza.get("relationship", ())]
    names = property_names(dict.fromkeys(relation for _, relation, _ in facts), labels)
    for head, relation, tail in facts:
        draft.add(head, names[relation], entity_name(tail))
    draft.transitive = {name for relation, name in names.items() if relation in transitive}
    draft.symmetric = {name for relation, name in names.items() if relation in symmetric}
    return draft


def _stanzas(text: str) -> Iterator[tuple[str, _Stanza]]:
    """Yields the terms and typedefs."""
    kind, start = "", 0
    stanza: _Stanza = {}
    for number, line in enumerate(itertools.chain(lines(text), ["[End]"]), 1):
        line = line.strip()
        if line.startswith("[") and (heading := _HEADING.fullmatch(line)):
            if kind and len(stanza.get("id", ())) != 1:
                raise InputError(f"The [{kind}] on line {start:,} must have exactly one id line.")
            if kind:
                yield kind, stanza
            kind, start, stanza = heading[1].title(), number, {}
            kind = kind if kind in ("Term", "Typedef") else ""
        elif kind and line and not line.startswith("!"):
            tag, colon, value = line.partition(":")
            tag = tag.rstrip()
            if not colon or tag.startswith(("is_a ", "relationship ")):
                raise _malformed(number, line)
            if tag in _WORD_COUNTS or tag in ("name", "def"):
                words = _words(tag, value)
                if len(words) < _WORD_COUNTS.get(tag, 0):
                    raise _malformed(number, line)
                stanza.setdefault(tag, []).append(words)


def _words(tag: str, value: str) -> list[str]:
    if tag == "def" and (match := _QUOTED.match(value.lstrip())):
        return [_unescaped(match[1])]
    if "!" in value or "{" in value:
        # Runs of spaces would take obonet's pattern quadratic time.
        value = parse_tag_line(f"{tag}: {' '.join(value.split())}").value or ""
    if tag not in _WORD_COUNTS:
        return [_unescaped(value)]
    words = _TRAILER.split(value.lower() if tag in _FLAGS else value, maxsplit=1)[0].split()
    return list(filter(None, map(_unescaped, words)))[: _WORD_COUNTS[tag]]


def _unescaped(text: str) -> str:
    if "\\" in text:
        text = re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), text)
    return clean(text)


def _first(stanza: _Stanza, tag: str) -> str:
    return stanza[tag][0][0] if tag in stanza else ""


def _malformed(number: int, line: str) -> InputError:
    return InputError(
        f"Line {number:,} is not valid OBO: {quoted(line)}. A line is 'tag: value', as in "
        "'is_a: GO:0008150' or 'relationship: part_of GO:0008150'."
    )
