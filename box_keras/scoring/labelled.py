"""F1 on fixed true and false pairs, as in the paper's protocol."""

import numpy as np

from box_keras.graphs.hierarchy import Hierarchy
from box_keras.graphs.splits import LabelledPairs
from box_keras.scoring.f1 import Counts, best_gap
from box_keras.scoring.scorer import Scorer

_LEAST = 1e-30  # a threshold must be positive: the search for pairs takes its logarithm

# Compiled and plain code round differently, and many pairs may share one score, as all those of
# zero energy do. A threshold right at that score would give each kind of code its own answers.
_CLEARANCE = 1e-6


def dev_thresholds(
    scorer: Scorer, hierarchy: Hierarchy, dev: dict[str, LabelledPairs]
) -> dict[str, tuple[float, Counts]]:
    """Returns each relation's best threshold on its pairs, and the counts at that threshold."""
    result = {}
    for relation, pairs in dev.items():
        true, false = _probabilities(scorer, hierarchy, relation, pairs)
        low, high = best_gap(true, false)
        middle = min((max(low, 0.0) + high) / 2, high * (1 - _CLEARANCE))
        threshold = max(float(np.float32(middle)), _LEAST)
        result[relation] = threshold, Counts.at(threshold, true, false)
    return result


def labelled_counts(
    scorer: Scorer,
    hierarchy: Hierarchy,
    test: dict[str, LabelledPairs],
    thresholds: dict[str, float],
) -> dict[str, Counts]:
    return {
        relation: Counts.at(
            thresholds[relation], *_probabilities(scorer, hierarchy, relation, pairs)
        )
        for relation, pairs in test.items()
    }


def _probabilities(
    scorer: Scorer, hierarchy: Hierarchy, relation: str, pairs: LabelledPairs
) -> list[np.ndarray]:
    both = hierarchy.fact_nodes(np.concatenate([pairs.true, pairs.false]), relation)
    # In one call, so that rounding cannot tell the true pairs from the false.
    return np.split(scorer.probability(both), [len(pairs.true)])
