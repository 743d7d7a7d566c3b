"""Gives up second parents, for a layout that has far too few dimensions."""

import dataclasses

import numpy as np

from box_keras.graphs.closure import reachability
from box_keras.layout.order_graph import OrderGraph


def with_second_parents(graph: OrderGraph, share: float) -> OrderGraph:
    """Keeps each node's best edge, and the most valuable share of the other edges."""
    values = np.full(len(graph.edges), np.inf)
    values[graph.is_core[graph.edges[:, 0]]] = _edge_values(graph.core)
    optional = np.count_nonzero(np.isfinite(values))
    kept = np.argsort(values, kind="stable")[round(optional * (1 - share)) :]
    return dataclasses.replace(graph, edges=graph.edges[np.sort(kept)])


def _edge_values(core: OrderGraph) -> np.ndarray:
    """Estimates the stake that is lost without each edge; infinite for a node's best edge."""
    child, parent = core.edges.T
    if core.is_large:  # as if no two paths met
        worth = dataclasses.replace(core, edges=core.edges[:, ::-1]).folded(np.add, core.stake)
        best, extra = _best_parents(core, worth), worth[parent]
        below = core.folded(np.add, core.weight)
    else:
        above = reachability(core.edges, core.size)
        best, below = _best_parents(core, above @ core.stake), core.weight @ above
        extra = (above[parent] > above[best[child]]) @ core.stake
    lost = np.nan_to_num(extra * below[child])  # paths can be too many to count
    return np.where(parent == best[child], np.inf, lost)


def _best_parents(core: OrderGraph, worth: np.ndarray) -> np.ndarray:
    child, parent = core.edges[np.argsort(worth[core.edges[:, 1]], kind="stable")].T
    best = np.zeros(core.size, dtype=int)
    best[child] = parent
    return best
