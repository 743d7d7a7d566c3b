"""From how well a stated tail fits to how likely it is a mistake, by Bayes' rule.

A fact is right, or its author meant a tail t and wrote p: one near t, or any entity at all. So

    odds of a mistake = Σ_kind rate(kind) · Σ_t P(t) P(p | t, kind) / P(p)

where P(t) is the ranker's. The rates differ between hierarchies, and are estimated from each.

Even in a sound hierarchy a few facts look just like slips, since the ranker does not know what a
see saw is. So strong evidence is damped, and a score is high only where there are many more.
"""

import numpy as np

from box_keras.curation.parents.structure import Structure, among, row
from box_keras.graphs.edges import neighbours

USUAL_RATE = 0.02

# Slips near and anywhere: first to a tail that has other children, then to one that has none.
# People seldom file a thing under a leaf, so the last two have to be shown by the data.
_RATES = np.array([0.02, 0.01, 0.001, 0.001])
_PRIOR_FACTS = 50  # how many facts those rates are worth
_LEAST_RATES = np.array([5e-4, 5e-4, 3e-4, 3e-4])  # so that a lone slip in a large file is listed
_MISJUDGED = 0.003  # the share of right facts that look like a slip of each kind
_DAMPING = 0.75  # of the evidence that goes past what they show. At 1, all of those would tie
_ROUNDS = 30


def near(graph: Structure, meant: np.ndarray, written: int) -> np.ndarray:
    """Returns P(written | meant), if a slip goes to any child or grandchild of meant's parents."""
    tops = row(graph.parents, written)
    tops = np.union1d(tops, neighbours(graph.parents, tops))
    family = np.repeat(np.arange(len(meant)), graph.n_parents[meant])
    parents = neighbours(graph.parents, meant)
    is_near = np.bincount(family, among(parents, tops), len(meant)) > 0
    return is_near / np.maximum(np.bincount(family, graph.n_close[parents], len(meant)), 1)


def mistaken(chances: np.ndarray, is_only_child: np.ndarray, inner: float) -> np.ndarray:
    """Returns the probability that each fact is wrong, after fitting the rates by EM.

    Args:
        chances: For each fact, the probability of its tail as the truth, as a slip near, and as a
            slip anywhere. Shape `(m, 3)`.
        is_only_child: For each fact, whether no other has its tail.
        inner: The share of the entities that have a child.
    """
    is_only = is_only_child[:, None]
    as_slips = chances[:, 1:] / np.where(is_only, max(1 - inner, 0.5), inner)
    ratios = as_slips / (chances[:, :1] + 1e-30)
    ratios /= (1 + _MISJUDGED * ratios.sum(axis=1, keepdims=True)) ** _DAMPING
    ratios, rates = np.hstack([ratios * ~is_only, ratios * is_only]), _RATES
    for _ in range(_ROUNDS):
        counts = rates * (ratios / (1 + ratios @ rates)[:, None]).sum(axis=0)
        rates = (counts + _PRIOR_FACTS * _RATES) / (len(ratios) + _PRIOR_FACTS)
        rates = np.maximum(rates, _LEAST_RATES)
    odds = ratios @ rates
    return odds / (1 + odds)
