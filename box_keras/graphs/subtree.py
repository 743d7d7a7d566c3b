"""The part of a hierarchy to show, where all of it is too much."""

import numpy as np
from scipy.sparse import csgraph

from box_keras.graphs.edges import adjacency
from box_keras.graphs.hierarchy import Hierarchy


def top_down(hierarchy: Hierarchy, most: int, root: int | None = None) -> np.ndarray:
    """Returns up to `most` entities, level by level from `root`, or from all the roots."""
    edges, n = hierarchy.edges(), hierarchy.n_entities
    tops = np.setdiff1d(edges[:, 1], edges[:, 0]) if root is None else np.array([root])
    down = np.concatenate([edges[:, ::-1], np.stack([np.full(len(tops), n), tops], axis=1)])
    order = csgraph.breadth_first_order(adjacency(down, n + 1), n, return_predecessors=False)[1:]
    if root is None:  # then those that hang from a cycle, or from nothing
        order = np.concatenate([order, np.setdiff1d(np.arange(n), order)])
    return order[:most]
