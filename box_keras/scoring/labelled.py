"""F1 on fixed true and false pairs, as in the paper's protocol."""

import numpy as np

from box_keras.graphs.hierarchy import Hierarchy
from box_keras.graphs.splits import LabelledPairs
from box_keras.scoring.f1 import best_gap
from box_keras.scoring.scorer import Scorer

_LEAST = 1e-30  # a threshold must be positive: the search for pairs takes its logarithm

# Compiled and plain code round differently, and many pairs may share one score, as all those of
# zero energy do. A threshold right at that score would give each kind of code its own answers.
_CLEARANCE = 1e-6


def labelled_scores(
    scorer: Scorer, hierarchy: Hierarchy, relation: str, pairs: LabelledPairs
) -> list[np.ndarray]:
    """Returns the probabilities of the true pairs, and those of the false."""
    both = hierarchy.fact_nodes(np.concatenate([pairs.true, pairs.false]), relation)
    # In one call, so that rounding cannot tell the true pairs from the false.
    return np.split(scorer.probability(both), [len(pairs.true)])


def dev_threshold(true: np.ndarray, false: np.ndarray) -> float:
    """Returns the threshold with the best F1, in the middle of its gap."""
    low, high = best_gap(true, false)
    middle = min((max(low, 0.0) + high) / 2, high * (1 - _CLEARANCE))
    return max(float(np.float32(middle)), _LEAST)
