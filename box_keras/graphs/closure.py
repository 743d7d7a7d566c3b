"""Transitive closure and transitive reduction of an edge list."""

import numpy as np
from scipy import sparse

from box_keras.errors import InputError
from box_keras.graphs.edges import (
    PairSet,
    adjacency,
    as_edges,
    distinct,
    matrix_edges,
    pair_keys,
)
from box_keras.graphs.order import condense, levels, reached

MAX_CLOSURE = 100_000_000
"""The most pairs that a stored closure may have: 150 times WordNet's."""


def reachability(edges: np.ndarray, n_nodes: int, limit: int = MAX_CLOSURE) -> sparse.csr_array:
    """Returns the boolean matrix whose row x marks x and every node that x reaches.

    Raises:
        InputError: The matrix would mark more than `limit` pairs of distinct nodes.
    """
    group, between = condense(edges, n_nodes)
    size = np.bincount(group)
    by_group = _acyclic_reachability(between, len(size), limit)
    _check_size(int(size @ (by_group @ size)) - n_nodes, limit)
    return by_group[group][:, group]


def closure(
    edges: np.ndarray, n_nodes: int, heads: np.ndarray | None = None, limit: int = MAX_CLOSURE
) -> np.ndarray:
    """Returns the sorted pairs of distinct nodes that a path joins. Cycles are allowed.

    Args:
        edges: The (head, tail) pairs, shape (m, 2).
        n_nodes: One more than the largest id.
        heads: Keep only the pairs that start at these nodes, and visit only what they reach.
        limit: Raise `InputError` rather than hold more pairs than this.
    """
    if heads is None:
        return distinct(matrix_edges(reachability(edges, n_nodes, limit)))
    visited = edges[reached(edges, n_nodes, heads)[edges[:, 0]]]
    pairs = matrix_edges(reachability(visited, n_nodes, limit)[heads])
    pairs[:, 0] = heads[pairs[:, 0]]
    return distinct(pairs)


def reduction(edges: np.ndarray, n_nodes: int) -> np.ndarray:
    """Returns the sorted edges that no longer path implies.

    The edges inside a cycle are all kept, and one edge joins any two cycles that need it.
    """
    edges = distinct(edges)
    group, between = condense(edges, n_nodes)
    n_groups = int(group.max(initial=-1)) + 1
    # Only an edge from a node with several parents can have a detour.
    forks = between[np.bincount(between[:, 0], minlength=n_groups)[between[:, 0]] > 1]
    onward = closure(between, n_groups, heads=np.unique(forks[:, 1]))
    detours = PairSet(matrix_edges(adjacency(forks, n_groups) @ adjacency(onward, n_groups)))

    grouped = group[edges]
    keep = np.zeros(len(edges), dtype=bool)
    keep[np.unique(pair_keys(grouped), return_index=True)[1]] = True
    return edges[(keep & ~detours.contains(grouped)) | (grouped[:, 0] == grouped[:, 1])]


def _acyclic_reachability(edges: np.ndarray, n_nodes: int, limit: int) -> sparse.csr_array:
    """Appends the rows level by level, each the union of its parents' finished rows."""
    by_level = levels(edges, n_nodes)
    rank = np.argsort(np.concatenate([np.empty(0, dtype=np.int64), *by_level]))
    parents = adjacency(as_edges(rank[edges]), n_nodes)
    itself = sparse.eye_array(n_nodes, dtype=bool, format="csr")
    done = sparse.csr_array((0, n_nodes), dtype=bool)
    indptr = np.zeros(n_nodes + 1, dtype=np.int32)
    indices, marks = np.empty(n_nodes, dtype=np.int32), np.ones(n_nodes, dtype=bool)
    for level in by_level:
        start, stop = done.shape[0], done.shape[0] + len(level)
        above = parents[start:stop, :start]
        # A row is at least as long as its longest parent's: refuse before building it.
        if start:
            _check_size(done.nnz - start + _longest_rows(above, indptr), limit)
        rows = above @ done + itself[start:stop]
        end = done.nnz + rows.nnz
        if end > len(indices):
            indices, marks = np.resize(indices, 2 * end), np.ones(2 * end, dtype=bool)
        indices[done.nnz : end] = rows.indices
        indptr[start + 1 : stop + 1] = done.nnz + rows.indptr[1:]
        done = sparse.csr_array(
            (marks[:end], indices[:end], indptr[: stop + 1]), shape=(stop, n_nodes)
        )
    return done[rank][:, rank]


def _longest_rows(parents: sparse.csr_array, indptr: np.ndarray) -> int:
    lengths = indptr[parents.indices + 1] - indptr[parents.indices]
    return int(np.maximum.reduceat(lengths, parents.indptr[:-1]).sum())


def _check_size(pairs: int, limit: int) -> None:
    if pairs > limit:
        raise InputError(
            f"The transitive closure has more than {limit:,} pairs, which is the limit. "
            "Look for a very long chain or a large cycle, or use a part of the hierarchy."
        )
