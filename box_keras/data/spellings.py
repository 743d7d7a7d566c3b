"""The usual spellings of the relations that make a hierarchy."""

import functools
import re

from box_keras.graphs.hierarchy import IS_A

PART_OF, HAS_PART = "part_of", "has_part"

_SURE = {
    (IS_A, False): """isa isan subclassof issubclassof hypernym hypernyms hashypernym hyponymof
        broader hasbroader broaderterm kindof isakindof subtypeof subcategoryof p279""",
    (IS_A, True): "narrower hasnarrower narrowerterm superclassof hassubclass hypernymof",
    (PART_OF, False): "partof ispartof isapartof partholonym meronymof bfo0000050 p361",
    (HAS_PART, False): "haspart hasparts partmeronym bfo0000051 p527",
}
_LOOSE = {
    (IS_A, False): "subclass typeof isatypeof childof ischildof hasparent parent",
    (IS_A, True): "hyponym hyponyms hashyponym parentof isparentof haschild subsumes",
}
_MEANINGS, _LOOSE_MEANINGS = (
    {word: found for found, words in table.items() for word in words.split()}
    for table in (_SURE, _LOOSE)
)


@functools.lru_cache(maxsize=4096)
def meaning(relation: str, loose: bool = False) -> tuple[str, bool] | None:
    """Returns `is_a`, `part_of` or `has_part`, and whether the fact's ends must be swapped.

    >>> meaning("_hypernym"), meaning("skos:narrower"), meaning("likes")
    (('is_a', False), ('is_a', True), None)

    Args:
        relation: A name, a prefixed name or an IRI.
        loose: Also take names such as `has_parent`, which beside `is_a` mean something else.
    """
    whole, local = (
        re.sub(r"[\W_]+", "", text).lower() for text in (relation, local_name(relation.strip("<>")))
    )
    found = _MEANINGS.get(whole) or _MEANINGS.get(local)
    return found or (_LOOSE_MEANINGS.get(whole) if loose else None)


def local_name(iri: str) -> str:
    """Returns what follows the namespace or prefix."""
    return iri[max(map(iri.rfind, "#/:")) + 1 :] or iri
