"""Filtered ranks of withheld parents, for the boxes and for a popularity baseline."""

from typing import Any

import numpy as np

from box_keras.graphs.hierarchy import Hierarchy
from box_keras.scoring.scorer import Scorer


def filtered_rank(scores: np.ndarray, target: int, excluded: np.ndarray) -> float:
    """Returns the target's rank from 1 among the others not excluded. Ties share the mean rank."""
    rivals = np.delete(scores, np.append(excluded, target))
    return (
        1
        + np.count_nonzero(rivals > scores[target])
        + np.count_nonzero(rivals == scores[target]) / 2
    )


def holdout_report(
    scorer: Scorer, whole: Hierarchy, seen: Hierarchy, withheld: np.ndarray
) -> dict[str, Any]:
    """Ranks each withheld parent among all the entities but the child and its other ancestors.

    The baseline ranks entities by their number of children among the edges that were seen.
    """
    entities = np.arange(whole.n_entities)
    popularity = np.bincount(seen.edges()[:, 1], minlength=whole.n_entities)
    true = whole.implied(heads=withheld[:, 0])
    by_boxes, by_popularity = [], []
    for child, parent in withheld:
        excluded = np.append(true[true[:, 0] == child, 1], child)
        scores = scorer.log_probability(np.stack([np.full_like(entities, child), entities], axis=1))
        by_boxes.append(filtered_rank(scores, parent, excluded))
        by_popularity.append(filtered_rank(popularity, parent, excluded))
    return {
        "edges": len(withheld),
        "boxes": _summary(np.array(by_boxes)),
        "popularity": _summary(np.array(by_popularity)),
    }


def _summary(ranks: np.ndarray) -> dict[str, float]:
    return {
        "mrr": float(np.mean(1 / ranks)),
        "hits_at_10": float(100 * np.mean(ranks <= 10)),
        "median_rank": float(np.median(ranks)),
    }
