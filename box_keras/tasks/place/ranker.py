"""Weighs evidence: a softmax over the candidates, and over "none of these"."""

import numpy as np
from scipy import optimize, special

_PENALTY = 3.0  # on the squared weights, against the summed loss
_PRIOR = 1.5  # the weight of the first column, if there is nothing to learn from


class Ranker:
    """Learns from examples whose parents are known.

    Args:
        evidence: For each example, one row a candidate.
        is_parent: For each example, which candidates are right. Possibly none is.
    """

    def __init__(self, evidence: list[np.ndarray], is_parent: list[np.ndarray]) -> None:
        every = np.concatenate(evidence)
        self._mean, self._scale = every.mean(axis=0), np.maximum(every.std(axis=0), 0.1)
        rows = np.concatenate([self._rows(one) for one in evidence])
        is_right = np.concatenate([np.append(one, not one.any()) for one in is_parent])
        sizes = [len(one) + 1 for one in evidence]
        starts, prior = np.cumsum([0, *sizes[:-1]]), np.eye(rows.shape[1])[0] * _PRIOR

        def shares(scores: np.ndarray) -> tuple[np.ndarray, float]:
            top = np.maximum.reduceat(scores, starts)
            odds = np.exp(scores - np.repeat(top, sizes))
            sums = np.add.reduceat(odds, starts)
            return odds / np.repeat(sums, sizes), (top + np.log(sums)).sum()

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            scores, drift = rows @ weights, weights - prior
            said, whole = shares(scores)
            right, part = shares(np.where(is_right, scores, -np.inf))
            value = whole - part + _PENALTY * drift @ drift / 2
            return value, (said - right) @ rows + _PENALTY * drift

        self._weights = optimize.minimize(loss, prior, jac=True, method="L-BFGS-B", tol=1e-6).x

    def probabilities(self, evidence: np.ndarray) -> np.ndarray:
        """Returns one for each candidate. What they lack of 1 is for all other entities."""
        return special.softmax(self._rows(evidence) @ self._weights)[:-1]

    def _rows(self, evidence: np.ndarray) -> np.ndarray:
        """Adds a last row and a last column for "none of these"."""
        rows = np.pad((evidence - self._mean) / self._scale, (0, 1)).astype(np.float64)
        rows[-1, -1] = 3
        return rows
