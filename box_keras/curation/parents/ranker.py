"""Weighs named evidence: a small network, and a softmax over a term's candidates."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import threadpoolctl
from scipy import special

from box_keras.curation.parents.structure import Columns

_HIDDEN, _BATCH, _EPOCHS, _STEPS = 48, 32, 12, (150, 1200)
_RATE, _PENALTY = 1e-2, 25.0  # the penalty is on the squared weights, against the summed loss
_ALWAYS = "always"  # the name of the constant among the weights

in_one_thread = threadpoolctl.threadpool_limits.wrap(limits=1, user_api="blas")
"""Decorates the work of `audit` and `place`.

How BLAS rounds depends on its number of threads, and training magnifies that into another order of
findings. Most products are too small to gain from threads, too.
"""


class Choice(NamedTuple):
    """Options of which one is to be chosen.

    Attributes:
        rows: The evidence for each option, as `table` returns it.
        stands_for: How many options like it there are.
        is_stated: Whether it is the hierarchy's own choice.
    """

    rows: np.ndarray
    stands_for: np.ndarray
    is_stated: np.ndarray


def table(columns: Columns) -> np.ndarray:
    return np.array(list(columns.values()), np.float32).T


class Lesson(NamedTuple):
    """Choices that a hierarchy has made, and the names of their columns.

    Attributes:
        each: Whether each option is true or false on its own, so that a score is its log odds.
            Otherwise every choice has a stated option.
    """

    names: list[str]
    examples: list[Choice]
    each: bool = False


class Ranker:
    """Starts from a weighted sum of the evidence, and learns what to add to it.

    Args:
        lesson: What to learn from. It may have no example.
        prior: The starting weights, by name. The fewer the examples, the more they count.
        seed: Picks the first weights and the batches.
        slip: The chance that a given option is stated by mistake. An example that is far less
            likely than that is taken for a mistake, and teaches nothing.
        hidden: The width of the network.
    """

    def __init__(
        self,
        lesson: Lesson,
        prior: Mapping[str, float],
        seed: int,
        slip: float = 0.0,
        hidden: int = _HIDDEN,
    ) -> None:
        self._names, examples, self._each = lesson
        rng, width = np.random.default_rng(seed), len(self._names)
        some = np.concatenate([np.zeros((1, width)), *(one.rows for one in examples[:500])])
        self._mean = some.mean(axis=0).astype(np.float32)
        self._scale = np.maximum(some.std(axis=0), 0.15).astype(np.float32)
        weights = np.array([prior.get(name, 0) for name in self._names])
        linear = weights * self._scale, np.array([prior.get(_ALWAYS, 0) + weights @ self._mean])
        start = rng.normal(0, width**-0.5, (width, hidden)), *np.zeros((2, hidden)), *linear
        self._all = np.concatenate([one.ravel() for one in start], dtype=np.float32)
        kernel, self._bias, self._outer, self._direct, self._shift = np.split(
            self._all, np.cumsum([one.size for one in start[:-1]])
        )
        self._kernel = kernel.reshape(width, hidden)
        if examples:
            aim = np.pad(np.concatenate(linear), (len(self._all) - width - 1, 0))
            self._learn(examples, aim, slip, rng)

    def scores(self, rows: np.ndarray) -> np.ndarray:
        """Returns each option's log odds, up to a constant that a choice's options share."""
        return self._forward((rows - self._mean) / self._scale)[1].astype(float)

    def weights(self) -> dict[str, float]:
        """Returns the weighted sum that goes past the network, in the form of a `prior`."""
        weights = self._direct / self._scale
        constant = {_ALWAYS: float(self._shift[0] - weights @ self._mean)} if self._each else {}
        return dict(zip(self._names, weights.tolist(), strict=True)) | constant

    def _forward(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        hidden = np.maximum(rows @ self._kernel + self._bias, 0)
        return hidden, hidden @ self._outer + rows @ self._direct + self._shift

    def _learn(
        self, examples: Sequence[Choice], prior: np.ndarray, slip: float, rng: np.random.Generator
    ) -> None:
        """Adam, with a rate that falls to zero."""
        parts = np.array_split(rng.permutation(len(examples)), -(-len(examples) // _BATCH))
        batches = [self._batch([examples[at] for at in part]) for part in parts]
        steps = int(np.clip(_EPOCHS * len(batches), *_STEPS))
        first, second = np.zeros((2, len(prior)))
        for step in range(1, steps + 1):
            slope = self._slope(*batches[step % len(batches)], slip * (step > steps // 4))
            slope += _PENALTY / len(examples) * (self._all - prior)
            first += 0.1 * (slope - first)
            second += 0.01 * (slope**2 - second)
            spread = np.sqrt(second / (1 - 0.99**step)) + 1e-6
            self._all -= _RATE * (1 - step / steps) * first / (1 - 0.9**step) / spread

    def _batch(self, examples: list[Choice]) -> tuple[Choice, np.ndarray]:
        rows, stands_for, is_stated = map(np.concatenate, zip(*examples, strict=True))
        sizes = np.array([len(one.rows) for one in examples])
        rows = np.ascontiguousarray((rows - self._mean) / self._scale)
        return Choice(rows, stands_for, is_stated), sizes

    def _slope(self, batch: Choice, sizes: np.ndarray, slip: float) -> np.ndarray:
        """Returns the gradient of the mean loss of the batch's choices."""
        hidden, scores = self._forward(batch.rows)
        if self._each:
            error = special.expit(scores) - batch.is_stated
        else:
            error = _softmax_error(scores + np.log(batch.stands_for), batch.is_stated, sizes, slip)
        error = (error / len(sizes)).astype(np.float32)
        inner = (hidden > 0) * error[:, None]
        kernel, bias = batch.rows.T @ inner * self._outer, inner.sum(axis=0) * self._outer
        return np.concatenate(
            [kernel.ravel(), bias, error @ hidden, error @ batch.rows, [error.sum()]]
        )


def _softmax_error(
    scores: np.ndarray, is_stated: np.ndarray, sizes: np.ndarray, slip: float
) -> np.ndarray:
    """Returns the gradient of -log(P(a stated option) + slip), for choices of these sizes."""
    starts = np.cumsum(sizes) - sizes
    odds = np.exp(np.maximum(scores - np.maximum.reduceat(scores, starts).repeat(sizes), -99))
    said = odds / np.add.reduceat(odds, starts).repeat(sizes)
    right = np.add.reduceat(said * is_stated, starts).repeat(sizes)
    return said * (right - is_stated) / (right + slip)


def probabilities(scores: np.ndarray, stands_for: np.ndarray) -> np.ndarray:
    """Returns each option's own probability. Weighted by `stands_for`, they add up to 1."""
    return special.softmax(scores + np.log(stands_for)) / stands_for if len(scores) else scores


PRIORS = Path(__file__).with_name("priors.json")
"""The weights from which every ranker starts. `scripts/fit_priors.py` writes them."""


def prior_weights(kind: str) -> dict[str, float]:
    """Returns the log odds that a unit of each named feature adds."""
    return json.loads(PRIORS.read_text())[kind]
