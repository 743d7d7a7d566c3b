"""How well a model ranks withheld parents, beside a popularity baseline."""

from typing import Any

import numpy as np

from box_keras.graphs.hierarchy import Hierarchy
from box_keras.scoring.ranks import filtered_rank, rank_summary
from box_keras.scoring.scorer import Scorer


def holdout_report(
    scorer: Scorer, whole: Hierarchy, seen: Hierarchy, withheld: np.ndarray
) -> dict[str, Any]:
    """Ranks each withheld parent among all the entities but the child and its other ancestors.

    The baseline ranks entities by their number of children among the edges that were seen.
    """
    entities = np.arange(whole.n_entities)
    popularity = np.bincount(seen.edges()[:, 1], minlength=whole.n_entities)
    true = whole.implied(heads=withheld[:, 0])
    ranks: dict[str, list[float]] = {"boxes": [], "popularity": []}
    for child, parent in withheld:
        known = np.append(true[true[:, 0] == child, 1], child)
        scores = scorer.log_probability(np.stack([np.full_like(entities, child), entities], axis=1))
        ranks["boxes"].append(filtered_rank(scores, parent, known))
        ranks["popularity"].append(filtered_rank(popularity, parent, known))
    return {"edges": len(withheld)} | {name: rank_summary(some) for name, some in ranks.items()}
