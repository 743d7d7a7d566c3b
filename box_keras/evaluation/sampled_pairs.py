"""All-pairs F1 by trying every tail for a sample of heads.

This is for models trained under the paper's protocol. Their thresholds are low, or they have no
boxes, so the search that `AllPairs` uses would leave out almost nothing.
"""

import numpy as np

from box_keras.evaluation.f1 import Counts, best_gap
from box_keras.evaluation.scorers import AnyScorer
from box_keras.graphs.hierarchy import Hierarchy

_PAIRS, _FEWEST_HEADS = 40_000_000, 20


def sampled_pairs_report(
    scorer: AnyScorer, hierarchy: Hierarchy, thresholds: dict[str, float]
) -> dict[str, dict[str, float]]:
    """Returns what `all_pairs_report` does, and `best_f1`.

    That is F1 on the same heads at the threshold that is best on a second sample. Every model of a
    hierarchy gets the same two samples. They are disjoint, unless a sample is over half of it.
    """
    n = hierarchy.n_entities
    order, size = np.random.default_rng(0).permutation(n), max(_PAIRS // n, _FEWEST_HEADS)
    heads, others = np.sort(order[:size]), np.sort(order[-size:])
    report = {}
    for relation, threshold in thresholds.items():
        true, false = _probabilities(scorer, hierarchy, relation, others)
        best = best_gap(true, false)[1] if len(true) else threshold
        if size < n:
            true, false = _probabilities(scorer, hierarchy, relation, heads)
        more = {"heads": len(heads), "best_f1": Counts.at(best, true, false).f1}
        report[relation] = Counts.at(threshold, true, false).as_dict() | more
    return report


def _probabilities(
    scorer: AnyScorer, hierarchy: Hierarchy, relation: str, heads: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Returns those of the true pairs and of the false pairs, for sorted heads."""
    grid, facts = (
        scorer.grid(heads, hierarchy.tail_nodes(relation)),
        hierarchy.implied(relation, heads),
    )
    np.exp(grid, out=grid)
    places = np.searchsorted(heads, facts[:, 0]), facts[:, 1]
    is_false = np.ones(grid.shape, dtype=bool)
    is_false[places] = is_false[np.arange(len(heads)), heads] = False
    return grid[places], grid[is_false]
