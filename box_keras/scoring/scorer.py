"""`Scorer`: what every measure and every space needs of a model."""

import abc
from collections.abc import Iterator

import numpy as np


class Scorer(abc.ABC):
    """A snapshot of a model's weights, which scores nodes in bulk. Abstract."""

    @abc.abstractmethod
    def log_probability(self, pairs: np.ndarray) -> np.ndarray:
        """Returns log P(tail | head) for `(m, 2)` pairs of nodes."""

    def probability(self, pairs: np.ndarray) -> np.ndarray:
        return np.exp(self.log_probability(pairs))

    @abc.abstractmethod
    def grid(self, heads: np.ndarray, tails: range) -> np.ndarray:
        """Returns log P for each head against each tail."""

    @abc.abstractmethod
    def above(
        self, heads: np.ndarray, tails: range, least: float
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yields, in blocks, every pair of nodes whose probability is at least `least`, with it."""
