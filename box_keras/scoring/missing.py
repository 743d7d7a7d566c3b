"""Likely missing facts: the best-scoring pairs that a hierarchy does not imply."""

import numpy as np

from box_keras.graphs.edges import PairSet
from box_keras.graphs.hierarchy import Hierarchy
from box_keras.graphs.revisions import has_facts
from box_keras.scoring.all_pairs import AllPairs
from box_keras.scoring.scorer import Scorer

_FLOORS = (0.5, 0.1, 1e-3, 1e-8, 1e-30)  # the search widens until it has found enough


def likely_missing(
    scorer: Scorer, hierarchy: Hierarchy, relation: str, heads: np.ndarray, limit: int
) -> tuple[np.ndarray, np.ndarray]:
    """Returns up to `limit` pairs of entities and their probabilities, the highest first.

    The reverse of a true fact is left out: a box always holds much of its parent's volume. So is
    an entity without facts, such as a retired one, whose box means nothing.
    """
    measure, is_live = AllPairs(scorer, hierarchy, relation, heads), has_facts(hierarchy)
    for floor in _FLOORS:
        pairs, probability = np.empty((0, 2), dtype=int), np.empty(0, dtype=np.float32)
        for wrong in measure.wrong_pairs(floor):
            bar = probability[-1] if len(pairs) == limit else 0
            fresh = np.flatnonzero(~wrong.truth & (wrong.probability > bar))
            fresh = fresh[is_live[wrong.pairs[fresh]].all(axis=1)]
            if len(fresh):
                true = PairSet(hierarchy.implied(relation, np.unique(wrong.pairs[fresh, 1])))
                fresh = fresh[~true.contains(wrong.pairs[fresh, ::-1])]
                pairs = np.concatenate([pairs, wrong.pairs[fresh]])
                probability = np.concatenate([probability, wrong.probability[fresh]])
                best = np.argsort(-probability, kind="stable")[:limit]
                pairs, probability = pairs[best], probability[best]
        if len(pairs) == limit:
            break
    return pairs, probability
