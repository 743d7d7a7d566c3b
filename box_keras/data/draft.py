"""`Draft`: all that a file states, before any relation is chosen. Every format fills one."""

import collections
import dataclasses
import enum
from array import array
from typing import NamedTuple

import numpy as np

from box_keras.core.messages import listed, quoted
from box_keras.data import limits
from box_keras.graphs.edges import as_edges
from box_keras.graphs.hierarchy import Hierarchy


class Text(NamedTuple):
    """`rank` is that of the property that gives it, 0 the best. `language` is a tag, or `""`."""

    rank: int
    language: str
    text: str


_Texts = dict[int, list[Text]]


def _by_entity() -> _Texts:
    return collections.defaultdict(list)


@dataclasses.dataclass
class Wording:
    """Texts by entity number. A stand-in labels an entity that has no label, if no other has it."""

    labels: _Texts = dataclasses.field(default_factory=_by_entity)
    definitions: _Texts = dataclasses.field(default_factory=_by_entity)
    synonyms: _Texts = dataclasses.field(default_factory=_by_entity)
    stand_ins: dict[int, str] = dataclasses.field(default_factory=dict)
    titles: list[Text] = dataclasses.field(default_factory=list)


class Direction(enum.Enum):
    """What says which end of an edge is the parent."""

    CERTAIN = "the format"
    NAMED = "a header or a key, such as `parent`"
    USUAL = "only the custom that the child comes first"
    UNKNOWN = "nothing, as under `source` and `target`"


class Draft:
    """Entities by name and facts by relation, with repeats, self-loops and obsolete terms.

    Attributes:
        numbers: Each entity's number, in order of appearance.
        declared: The entities that have an entry of their own, and so stay without any edge.
        successors: For an obsolete entity, the ids that the file names in its place.
        transitive: The relations that the file declares so. Likewise `symmetric`.
        layout: How the file was understood, as a phrase for people.
        second_labels: For each entity whose entries disagree, the first label that is not kept.
        wording: The texts that come in several languages, until one is chosen.
        dropped: How many things of each kind were passed over.
        unread: How many values there are in each column or key that has no role.
        warnings: What the user should check.
        origin: For a file that can be edited, where in it each fact stands.
    """

    def __init__(self, layout: str = "", *, directed: bool = False) -> None:
        self.layout = layout
        self.direction = Direction.CERTAIN if directed else Direction.NAMED
        self.numbers: dict[str, int] = {}
        self.labels: dict[int, str] = {}
        self.second_labels: dict[str, str] = {}
        self.definitions: dict[int, str] = {}
        self.synonyms: dict[int, list[str]] = {}
        self.alternative_ids: dict[int, list[str]] = {}
        self.title = self.version = ""
        self.wording = Wording()
        self.declared: set[int] = set()
        self.obsolete: set[int] = set()
        self.successors: dict[int, list[str]] = {}
        self.transitive: set[str] = set()
        self.symmetric: set[str] = set()
        self.dropped: collections.Counter[str] = collections.Counter()
        self.unread: collections.Counter[str] = collections.Counter()
        self.warnings: list[str] = []
        self.origin: object = None
        self._ends: dict[str, array[int]] = {}
        self._n_facts = 0

    @classmethod
    def of(cls, hierarchy: Hierarchy) -> "Draft":
        """Returns the draft of a hierarchy that needed no parsing."""
        draft = cls(directed=True)
        for entry in zip(hierarchy.names, hierarchy.labels, hierarchy.definitions, strict=True):
            draft.declare(*entry)
        for relation in hierarchy.relations:
            draft._ends[relation] = array("i", hierarchy.edges(relation).tobytes())
        draft.transitive.update(hierarchy.transitive)
        draft.synonyms, draft.alternative_ids = (
            {at: list(texts) for at, texts in enumerate(column) if texts}
            for column in (hierarchy.synonyms, hierarchy.alternative_ids)
        )
        draft.title, draft.version = hierarchy.title, hierarchy.version
        return draft

    def number(self, name: str) -> int:
        """Returns an entity's number, which is new if its name is."""
        number = self.numbers.setdefault(name, len(self.numbers))
        if number >= limits.MAX_ROWS:
            raise limits.too_large(limits.MAX_ROWS, "entities")
        return number

    def annotate(self, name: str, label: str = "", definition: str = "") -> int:
        """Gives an entity its label and definition, unless it has them, and returns its number."""
        number = self.number(name)
        if label:
            self.labels.setdefault(number, label)
        if definition:
            self.definitions.setdefault(number, definition)
        return number

    def declare(
        self, name: str, label: str = "", definition: str = "", obsolete: bool = False
    ) -> None:
        """Records an entity's own entry."""
        number = self.annotate(name, label, definition)
        (self.obsolete if obsolete else self.declared).add(number)
        if label and label != self.labels[number]:
            self.second_labels.setdefault(name, label)

    def add_synonym(self, name: str, synonym: str) -> None:
        self.synonyms.setdefault(self.number(name), []).append(synonym)

    def add_alternative_id(self, name: str, id: str) -> None:
        self.alternative_ids.setdefault(self.number(name), []).append(id)

    def add_successor(self, name: str, id: str) -> None:
        self.successors.setdefault(self.number(name), []).append(id)

    def warn_of_labels(self) -> None:
        """Warns of the ids that came with a second label, and so may stand for two things."""
        for name, label in list(self.second_labels.items())[:1]:
            self.warnings.append(
                f"Some ids have more than one label, and each is read as one entity: "
                f"{listed(self.second_labels, 5)}. {quoted(name)} is both "
                f"{quoted(self.labels[self.numbers[name]])} and {quoted(label)}. "
                "Give each entity an id of its own, or name another id in `columns`."
            )

    def add(self, head: str, relation: str, tail: str) -> None:
        """Records one fact."""
        if relation not in self._ends:
            limits.check(len(self._ends) + 1, limits.MAX_RELATIONS, "relations")
            self._ends[relation] = array("i")
        self._n_facts += 1
        if self._n_facts > limits.MAX_ROWS:
            raise limits.too_large(limits.MAX_ROWS, "facts")
        self._ends[relation].extend((self.number(head), self.number(tail)))

    def edges(self) -> dict[str, np.ndarray]:
        """Returns each relation's (head, tail) numbers, as stated."""
        return {relation: as_edges(ends) for relation, ends in self._ends.items()}
