"""The usual spellings of the relations that make a hierarchy."""

import functools
import re

from box_keras.graphs.hierarchy import IS_A

PART_OF, HAS_PART = "part_of", "has_part"

_SPELLINGS = {
    (IS_A, False): """isa isan subclassof subclass hypernym hypernyms hashypernym hyponymof broader
        hasbroader broaderterm kindof isakindof typeof isatypeof subtypeof subcategoryof childof
        ischildof hasparent parent issubclassof p279""",
    (IS_A, True): """hyponym hyponyms hashyponym hypernymof narrower hasnarrower narrowerterm
        superclassof hassubclass parentof isparentof haschild subsumes""",
    (PART_OF, False): "partof ispartof isapartof partholonym meronymof bfo0000050 p361",
    (HAS_PART, False): "haspart hasparts partmeronym bfo0000051 p527",
}
_MEANINGS = {word: meaning for meaning, words in _SPELLINGS.items() for word in words.split()}


@functools.lru_cache(maxsize=4096)
def meaning(relation: str) -> tuple[str, bool] | None:
    """Returns `is_a`, `part_of` or `has_part`, and whether the fact's ends must be swapped.

    >>> meaning("_hypernym"), meaning("skos:narrower"), meaning("likes")
    (('is_a', False), ('is_a', True), None)
    """
    for text in (relation, local_name(relation.strip("<>"))):
        if found := _MEANINGS.get(re.sub(r"[\W_]+", "", text).lower()):
            return found
    return None


def local_name(iri: str) -> str:
    """Returns what follows the namespace or prefix."""
    return iri[max(map(iri.rfind, "#/:")) + 1 :] or iri
