"""Which boxes are *loose*, and so get a new place. Each function marks groups of a `Change`."""

import numpy as np

from box_keras.graphs.closure import closure
from box_keras.layout.growth.change import Change
from box_keras.layout.hard_boxes import is_empty, within

_SMALL_TREE = 100  # boxes


def loose_at_first(change: Change, old: np.ndarray) -> np.ndarray:
    """Marks the boxes that are new, or lie where a changed fact put them.

    Args:
        old: Each group's old box, or `EMPTY`.
    """
    newly_filled = change.is_filled & ~change.was_filled
    # If x is no longer a y, x leaves. If x no longer has the part y, "things with y" shrinks.
    heads, tails = change.lost.T
    parted = change.marks(np.where(change.is_head[tails], heads, tails))
    loose = is_empty(old) | newly_filled | parted
    return loose | change.below(_moving_to_a_new_parent(change, old, loose))


def _moving_to_a_new_parent(change: Change, old: np.ndarray, loose: np.ndarray) -> np.ndarray:
    """Marks the old entities that go to a new parent. The others stay, and it comes to them."""
    edges, size = change.edges, change.size
    has_new_parent = change.marks(edges[change.is_new_edge, 0]) & change.is_head & ~is_empty(old)
    has_old_parent = change.marks(edges[~change.is_new_edge, 0])
    descendants = closure(edges[:, ::-1], size, np.flatnonzero(has_new_parent))
    is_large = np.bincount(descendants[:, 0], minlength=size) > _SMALL_TREE
    may_move = has_new_parent & ~(is_large & has_old_parent)

    entity, ancestor = closure(edges, size, np.flatnonzero(may_move)).T
    is_outside = ~within(old[entity], old[ancestor]).all(axis=1)
    # A loose ancestor will be placed around the entity, and no large tree moves for a part.
    is_worth_it = ~loose[ancestor] & (change.is_head[ancestor] | ~is_large[entity])
    return change.marks(entity[is_outside & is_worth_it])


def loose_after(change: Change, wrong: np.ndarray, placed: np.ndarray) -> np.ndarray:
    """Marks an end of each false fact that can be placed again for free, and the entities in it.

    Args:
        wrong: The false (head, tail) pairs.
        placed: Marks the boxes that have been loose.
    """
    holds_settled_entity = change.above(change.is_head & ~placed)
    is_hull = change.is_filled & ~change.is_head  # it has no place of its own to draw
    is_free = placed & ~holds_settled_entity & ~is_hull
    heads, tails = wrong[:, 0], wrong[:, 1]
    blamed = change.marks(np.where(is_free[heads], heads, tails)) & is_free
    return blamed | (change.below(blamed) & change.is_head)
