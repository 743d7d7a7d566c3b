"""Withholding direct edges, to measure prediction rather than reconstruction."""

import numpy as np

from box_keras.errors import InputError
from box_keras.graphs.hierarchy import Hierarchy
from box_keras.graphs.order import condense


def withhold_parents(hierarchy: Hierarchy, share: float, seed: int) -> tuple[Hierarchy, np.ndarray]:
    """Takes one parent from each of a share of the entities that have several.

    Returns:
        The hierarchy without those edges and without any redundant edge, which could betray
        them; and the withheld (child, parent) pairs. What is left implies none of them.
    """
    rng = np.random.default_rng(seed)
    edges = rng.permutation(hierarchy.reduction())
    group, _ = condense(edges, hierarchy.n_entities)
    children, first, parents = np.unique(edges[:, 0], return_index=True, return_counts=True)
    eligible = first[(parents > 1) & (np.bincount(group)[group[children]] == 1)]
    if not len(eligible):
        raise InputError(
            "Nothing can be withheld: no entity has two parents of which neither implies the "
            "other. Fit without `holdout`."
        )
    chosen = rng.choice(eligible, max(1, round(share * len(eligible))), replace=False)
    kept = {hierarchy.relations[0]: np.delete(edges, chosen, axis=0)}
    return hierarchy.with_edges(kept), edges[chosen]
