"""Which entities are in the file, and how much it says of each."""

import dataclasses
from collections.abc import Iterable

import numpy as np

from box_keras.graphs import joint
from box_keras.graphs.hierarchy import Hierarchy
from box_keras.graphs.order import reached, top_down

_MOST_CHILDREN = 8  # in one picture, as in scene.js


@dataclasses.dataclass(frozen=True)
class Selection:
    """Sorted entity numbers.

    Attributes:
        boxed: Those with their boxes, and with all that the model says of them.
        plain: Further ones that can be searched and opened, with their texts and stated facts.
        root: The entity whose branch they are.
    """

    boxed: np.ndarray
    plain: np.ndarray
    root: str | None

    @classmethod
    def of(cls, data: Hierarchy, root: str | None, most_boxed: int, most: int) -> "Selection":
        boxed = _upper(data, root, most_boxed)
        return cls(boxed, np.setdiff1d(_upper(data, root, most), boxed), root)

    @property
    def shown(self) -> np.ndarray:
        return np.concatenate([self.boxed, self.plain])

    def neighbours(self, data: Hierarchy) -> np.ndarray:
        """Returns the further entities whose boxes are in the pictures of `boxed`.

        They are the parents, and those children that have the most children themselves.
        """
        edges = data.edges()
        n_children = np.bincount(edges[:, 1], minlength=data.n_entities)
        below = edges[np.isin(edges[:, 1], self.boxed)]
        children, parents = below[np.lexsort((-n_children[below[:, 0]], below[:, 1]))].T
        rank = np.arange(len(parents)) - np.searchsorted(parents, parents)
        above = edges[np.isin(edges[:, 0], self.boxed), 1]
        return np.setdiff1d(np.union1d(children[rank < _MOST_CHILDREN], above), self.boxed)

    def named(self, data: Hierarchy, mentioned: Iterable[np.ndarray]) -> np.ndarray:
        """Returns `shown`, and then what their facts mention or pass through on the way up."""
        edges = np.concatenate([data.edges(name) for name in data.relations])
        near = edges[np.isin(edges, self.shown).any(axis=1)]
        starts = np.unique(np.concatenate([self.shown, near.ravel(), *mentioned]))
        above = np.flatnonzero(reached(data.containment_graph(), data.n_nodes, starts))
        others = np.setdiff1d(joint.entity_of(above, data.n_entities), self.shown)
        return np.concatenate([self.shown, others])


def _upper(data: Hierarchy, root: str | None, most: int) -> np.ndarray:
    """A root brings its ancestors along."""
    if root is None:
        return np.sort(top_down(data.edges(), data.n_entities, most))
    number = data.index.numbers([root])
    above = np.flatnonzero(reached(data.edges(), data.n_entities, number))
    return np.union1d(above, top_down(data.edges(), data.n_entities, most, int(number[0])))
