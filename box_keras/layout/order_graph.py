"""The acyclic graph that is laid out, and its split into a core and the trees that hang from it."""

import dataclasses
import functools

import numpy as np

from box_keras.graphs.closure import reachability, reduction
from box_keras.graphs.edges import as_edges
from box_keras.graphs.order import condense, levels, reached


@dataclasses.dataclass(frozen=True)
class OrderGraph:
    """An acyclic graph without redundant edges.

    Attributes:
        edges: (child, parent) pairs, sorted.
        weight: How many entities each node stands for. Only they are asked about as heads.
        stake: What one wrong answer costs with each node as the tail. Every relation's true facts
            add up to 1, so that a small relation matters as much as a large one.
    """

    edges: np.ndarray
    weight: np.ndarray
    stake: np.ndarray

    @classmethod
    def of(
        cls, edges: np.ndarray, n_nodes: int, n_entities: int
    ) -> tuple["OrderGraph", np.ndarray]:
        """Returns the order under a containment graph, and the node that each box became."""
        group, between = condense(edges, n_nodes)
        size = int(group.max()) + 1
        weight = np.bincount(group[:n_entities], minlength=size).astype(float)
        between = reduction(between, size)
        slot = np.zeros(size, dtype=int)
        slot[group] = np.arange(n_nodes) // n_entities
        facts = np.bincount(slot, cls(between, weight, weight).heads_inside())
        return cls(between, weight, 1 / np.maximum(facts, 1)[slot]), group

    @property
    def size(self) -> int:
        return len(self.weight)

    @functools.cached_property
    def is_core(self) -> np.ndarray:
        """Marks the nodes with several parents, and their ancestors. The rest form trees."""
        forks = np.flatnonzero(np.bincount(self.edges[:, 0], minlength=self.size) > 1)
        return reached(self.edges, self.size, forks)

    def tree_parents(self) -> np.ndarray:
        """Returns each tree node's parent; -1 for a root and for a node of the core."""
        parent = np.full(self.size, -1)
        parent[self.edges[:, 0]] = self.edges[:, 1]
        return np.where(self.is_core, -1, parent)

    def core(self) -> "OrderGraph":
        """Returns the core, each node weighted with the trees that hang from it.

        One more node, the last, stands for all the trees that hang from nothing.
        """
        is_core = self.is_core
        weight = self._tree_weights()
        loose = weight[~is_core & (self.tree_parents() < 0)].sum()
        edges = (np.cumsum(is_core) - 1)[self.edges[is_core[self.edges[:, 0]]]]
        return OrderGraph(
            as_edges(edges), np.append(weight[is_core], loose), np.append(self.stake[is_core], 0)
        )

    def heads_inside(self) -> np.ndarray:
        """Returns how many entities lie strictly below each node."""
        inside, core = self._tree_weights(), self.core()
        inside[self.is_core] = (core.weight @ reachability(core.edges, core.size))[:-1]
        return inside - self.weight

    def facts(self) -> float:
        """Returns the total stake of the true facts."""
        return float(self.stake @ self.heads_inside())

    def second_parent_values(self) -> np.ndarray:
        """Estimates the stake that is lost without each edge; infinite for a node's best edge."""
        core = self.core()
        above = reachability(core.edges, core.size)
        child, parent = core.edges.T
        best = np.zeros(core.size, dtype=int)
        order = np.argsort((above @ core.stake)[parent], kind="stable")
        best[child[order]] = parent[order]
        extra = (above[parent] > above[best[child]]) @ core.stake
        values = np.full(len(self.edges), np.inf)
        values[self.is_core[self.edges[:, 0]]] = np.where(
            parent == best[child], np.inf, extra * (core.weight @ above)[child]
        )
        return values

    def _tree_weights(self) -> np.ndarray:
        parent, weight = self.tree_parents(), self.weight.copy()
        for level in reversed(levels(self.edges, self.size)):
            level = level[parent[level] >= 0]
            np.add.at(weight, parent[level], weight[level])
        return weight
