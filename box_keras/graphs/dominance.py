"""Finds the pairs of vectors in which one is at least the other in every coordinate.

Containment, overlap and "could reach this probability" are all questions of this form.
"""

from collections.abc import Iterator

import numpy as np

from box_keras.graphs.edges import as_edges

_WORD = 64
_BLOCK_BITS = 2**24  # of the queries-by-targets table that is held at once


def dominated(queries: np.ndarray, targets: np.ndarray) -> Iterator[np.ndarray]:
    """Yields, a block at a time, the (i, j) with `targets[:, j] <= queries[:, i]` throughout.

    Each target holds one bit for each query of the block. One coordinate clears the bits of all
    the queries below the target at once, and targets with no bit left drop out.

    Args:
        queries: Shape `(k, m)`.
        targets: Shape `(k, n)`.
    """
    size = int(np.clip(_BLOCK_BITS // max(targets.shape[1], 1), _WORD, 1024)) // _WORD * _WORD
    order = np.argsort(queries[0], kind="stable")  # alike queries share their few targets
    for start in range(0, len(order), size):
        block = order[start : start + size]
        query, target = _block(queries[:, block], targets)
        yield as_edges(np.stack([block[query], target], axis=1))


def _block(queries: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    count = queries.shape[1]
    if count == 1:  # plain comparisons are quicker
        alive = np.flatnonzero((targets[:2] <= queries[:2]).all(axis=0))
        for value, column in zip(queries[2:, 0], targets[2:], strict=True):
            alive = alive[column[alive] <= value]
        return np.zeros_like(alive), alive
    single = np.packbits(np.eye(count + 1, count + -count % _WORD, dtype=bool), axis=1)
    single = single.view(np.uint64)
    single[count] = 0
    alive = np.flatnonzero((targets[:2] <= queries[:2].max(axis=1, keepdims=True)).all(axis=0))
    bits = np.full((len(alive), single.shape[1]), np.iinfo(np.uint64).max, dtype=np.uint64)
    for step, (values, column) in enumerate(zip(queries, targets, strict=True)):
        order = np.argsort(values)
        from_here = np.bitwise_or.accumulate(single[np.append(order, count)][::-1])[::-1]
        bits &= np.take(from_here, np.searchsorted(values[order], column[alive]), axis=0)
        if step % 2:
            kept = bits.any(axis=1)
            alive, bits = alive[kept], bits[kept]
    row, byte = np.nonzero(bits.view(np.uint8))
    hit, bit = np.nonzero(np.unpackbits(bits.view(np.uint8)[row, byte, None], axis=1))
    return byte[hit] * 8 + bit, alive[row[hit]]
