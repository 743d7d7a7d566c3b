"""Turns scores into probabilities by a logistic curve, fitted to labelled pairs (Platt 1999)."""

import numpy as np
from scipy import optimize, special

_LEAST_SLOPE = 1e-3  # in standard deviations: even a useless model keeps its order of facts


def logistic_fit(true_scores: np.ndarray, false_scores: np.ndarray) -> tuple[float, float]:
    """Returns the slope and the intercept for which `sigmoid(slope * score + intercept)` fits best.

    The labels are drawn in from 0 and 1 by one count, so scores that separate perfectly still give
    a finite slope.
    """
    counts = len(true_scores), len(false_scores)
    labels = np.repeat([(counts[0] + 1) / (counts[0] + 2), 1 / (counts[1] + 2)], counts)
    scores = np.concatenate([true_scores, false_scores], dtype=np.float64)
    centre, scale = np.median(true_scores), scores.std() or 1.0
    scores = (scores - centre) / scale

    def loss(line: np.ndarray) -> tuple[float, np.ndarray]:
        logits = line[0] * scores + line[1]
        error = special.expit(logits) - labels
        value = -np.mean(special.log_expit(-logits) + labels * logits)
        return value, np.array([np.mean(error * scores), np.mean(error)])

    bounds = [(_LEAST_SLOPE, None), (None, None)]
    slope, intercept = optimize.minimize(loss, [1.0, 0.0], jac=True, bounds=bounds, tol=1e-10).x
    return float(slope / scale), float(intercept - slope * centre / scale)
