"""`Ids`: which ids a hierarchy has taken, and what the id of a new term must be like."""

import collections
import functools
import itertools
import re

import numpy as np

from box_keras.core.messages import quoted
from box_keras.graphs.hierarchy import Hierarchy
from box_keras.text.terms import spoken

_ONTOLOGIES = ("obo", "turtle", "ntriples", "rdfxml")
_NUMBERED = re.compile(r"(.*?)([0-9]{1,30})")


class Ids:
    """Texts count as one if they differ only in case, or in spaces, underscores and colons."""

    def __init__(self, data: Hierarchy) -> None:
        self._data = data

    def holders(self, text: str) -> list[str]:
        """Returns the entities and obsolete ids that have this text as an id or a label."""
        return list(self._holders.get(_folded(text), ()))

    def entity_of(self, term: str, id: str) -> str | None:
        """Returns the one entity that a term with this id is already. The id may be the term."""
        found = [name for name in self.holders(id) if name not in self._data.obsolete]
        found = [name for name in found if id == term or self.is_called(name, term)]
        return id if id in found else found[0] if len(found) == 1 else None

    def is_called(self, entity: str, text: str) -> bool:
        label = self._data.labels[self._data.index.own[entity]]
        return _folded(text) in map(_folded, (entity, label or spoken(entity)))

    def clash(self, term: str, id: str) -> str | None:
        """Says so, if a term's own id belongs to something else."""
        if id == term or not self.holders(id) or self.entity_of(term, id):
            return None
        holder, data = self.holders(id)[0], self._data
        if holder in data.obsolete:
            return f"The id {quoted(id)} is taken by an obsolete term."
        label = data.labels[data.index.own[holder]] or holder
        return f"The id {quoted(id)} is taken by {quoted(label)}."

    def are_codes(self) -> bool:
        """Where ids have digits and entities have labels, a bare word is a name and no id."""
        pairs = zip(self._data.names, self._data.labels, strict=True)
        return bool(np.mean([bool(label and re.search(r"\d", id)) for id, label in pairs]) > 0.9)

    def are_paths(self) -> bool:
        """Says whether this is a list of paths without ids."""
        data = self._data
        return data.format == "paths" and all(map(str.endswith, data.names, data.labels))

    def are_needed(self) -> bool:
        """Says whether `apply` wants an id for a new term, besides its name."""
        has_ids = self._data.format in (*_ONTOLOGIES, "paths") or self.are_codes()
        return has_ids and not self.are_paths()

    def highest_like(self, id: str) -> tuple[str, str] | None:
        """Returns the prefix of an id that ends in a number, and the highest number with it."""
        match = _NUMBERED.fullmatch(id)
        return match and (match[1], self._highest[match[1]])

    @functools.cached_property
    def _holders(self) -> dict[str, dict[str, None]]:
        data, holders = self._data, collections.defaultdict[str, dict[str, None]](dict)
        for name, label, others in zip(data.names, data.labels, data.alternative_ids, strict=True):
            for text in filter(None, (name, label, *others)):
                holders[_folded(text)][name] = None
        for id in data.obsolete:
            holders[_folded(id)].setdefault(id)
        return holders

    @functools.cached_property
    def _highest(self) -> dict[str, str]:
        data = self._data
        taken = itertools.chain(data.names, data.obsolete, *data.alternative_ids)
        matches = filter(None, map(_NUMBERED.fullmatch, taken))
        return {match[1]: match[2] for match in sorted(matches, key=lambda one: int(one[2]))}


def _folded(name: str) -> str:
    return re.sub(r"[\s_:]+", " ", name.casefold())
