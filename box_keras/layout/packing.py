"""Packs a forest into nested boxes with whole-number sides, from the leaves up."""

import numpy as np

from box_keras.graphs.order import levels


def pack_forest(parent: np.ndarray, dim: int) -> tuple[np.ndarray, np.ndarray]:
    """Returns each node's minimum corner relative to its parent's, and its sides.

    A leaf is a unit cube. Any other node holds its children, side by side, and one unit cube of its
    own, so that it is larger than each. No side exceeds the number of nodes.

    Args:
        parent: Each node's parent, or -1.
        dim: The number of dimensions.
    """
    offset = np.zeros((len(parent), dim), dtype=np.int32)
    sides = np.ones((len(parent), dim), dtype=np.int32)
    for level in forest_levels(parent)[:0:-1]:
        parents = np.unique(parent[level])
        items = np.concatenate([level, parents])
        family = np.concatenate([parent[level], parents])
        placed, sides[parents] = _pack_families(family, sides[items])
        offset[level] = placed[: len(level)]
    return offset, sides


def forest_levels(parent: np.ndarray) -> list[np.ndarray]:
    children = np.flatnonzero(parent >= 0)
    return levels(np.stack([children, parent[children]], axis=1), len(parent))


def _pack_families(family: np.ndarray, sides: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Joins the blocks of each family two by two, small with small, until one is left.

    Returns each item's offset, and each family's sides in the order of the families' numbers.
    """
    order = np.lexsort((np.log(sides).sum(axis=1), family))
    family, sides = family[order], sides[order]
    rank = np.arange(len(family)) - np.searchsorted(family, family)
    second = np.flatnonzero(rank % 2)
    offset = np.zeros_like(sides)
    if not len(second):
        return offset, sides
    a, b = sides[second - 1], sides[second]
    # Join along the dimension that stays shortest, which keeps blocks close to cubes.
    along, pair = (a + b).argmin(axis=1), np.arange(len(second))
    offset[second, along] = a[pair, along]
    sides[second - 1] = np.maximum(a, b + offset[second])
    leads = rank % 2 == 0
    joined_offset, family_sides = _pack_families(family[leads], sides[leads])
    offset += joined_offset[np.cumsum(leads) - 1]
    return offset[np.argsort(order)], family_sides
