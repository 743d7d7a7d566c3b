"""A classifier's first weights, in closed form.

Each category points to the sum of its own wording and of the texts that belong in it. With a few
examples for each of many categories, that does better than gradient descent alone.
"""

import dataclasses
from typing import Self

import numpy as np
import scipy

from box_keras.geometry import regions
from box_keras.graphs.categories import Categories
from box_keras.text.features import share_of_texts
from box_keras.text.spelling import unit

# These were chosen on the pools of the benchmark's tasks.
_NAME_WEIGHT = 1.0  # a category's wording counts as so many examples
_LEAST_NAME_SHARE = 0.15  # or as this share of its texts, since they may all be of one narrow kind
_MOST_GUESSED = 3.0  # all its unlabelled texts together count as this many at most
_FEW_GUESSES = 6.0  # so many of them count as half of that, and one alone as almost nothing
_BRANCH_WEIGHT = 0.3  # of the ancestors' whole branches, so that relatives rise and fall together
_ROUNDS = 2
_TRUST_IN_SHARPNESS = 40.0  # in the usual one, since a few examples may all be easy
_SHARPNESS_AMONG_TEXTS = 14.0  # cosines are larger once they are measured from the texts' middle
_BOLDNESS = 1.08  # the likeliest scale is too timid, since a few very odd labels hold it down
_MOST_MEASURED, _MOST_CELLS = 2000, 1 << 23

UNLABELLED = -1


@dataclasses.dataclass(frozen=True)
class Evidence:
    """A row for each text and label. A text with several labels counts as a share of each.

    Attributes:
        features: Of the texts.
        text: The row in `features`.
        label: A category, or `UNLABELLED`.
    """

    features: np.ndarray
    text: np.ndarray
    label: np.ndarray
    weight: np.ndarray

    @classmethod
    def of(cls, features: np.ndarray, labels: list[list[int]]) -> Self:
        rows = [(at, label) for at, given in enumerate(labels) for label in given or [UNLABELLED]]
        text, label = np.array(rows, np.int64).reshape(-1, 2).T
        return cls(features, text, label, (1 / np.bincount(text)[text]).astype(np.float32))

    @property
    def labelled(self) -> np.ndarray:
        return np.flatnonzero(self.label != UNLABELLED)


class Prototypes:
    """Moves each category's direction towards its texts.

    A text with an inner label, or with none, goes to the likeliest category that it could be in.

    Args:
        named: Each category's features, from its wording.
        width: How many of the features are the encoder's. The others, for words, stay as named.

    Attributes:
        directions: A row for each category, whose product with a text's features is their likeness.
    """

    def __init__(
        self, categories: Categories, named: np.ndarray, evidence: Evidence, width: int
    ) -> None:
        self._categories, self._named, self._evidence = categories, named, evidence
        self._width, self.directions, self._home = width, named.copy(), evidence.label.copy()
        share = share_of_texts(len(evidence.features))
        self._usual_sharpness = share * _SHARPNESS_AMONG_TEXTS + (1 - share) * regions.SHARPNESS
        is_sure = (evidence.label != UNLABELLED) & categories.is_leaf[evidence.label]
        self._pull = np.where(is_sure, evidence.weight, 0)
        self._move()
        for _ in range(0 if is_sure.all() else _ROUNDS):
            self._guess(np.flatnonzero(~is_sure))
            self._move()

    def sharpness(self) -> float:
        """Returns the scale of likenesses at which the examples' labels are the most probable.

        Each example is scored without its own pull, as a new text would be.
        """
        evidence, rows = self._evidence, self._evidence.labelled
        most = min(_MOST_MEASURED, _MOST_CELLS // len(self._named))
        rows = np.random.default_rng(0).permutation(rows)[:most]
        if not len(rows):
            return self._usual_sharpness
        likeness, allowed = (
            self._likeness(rows),
            self._categories.below[evidence.label[rows]].toarray(),
        )
        likeness[np.arange(len(rows)), self._home[rows]] -= self._self_help(rows)
        offsets = self.offsets(0)

        def loss(log_ratio: float) -> float:
            scores = self._usual_sharpness * np.exp(log_ratio) * likeness + offsets
            p = scipy.special.softmax(scores, axis=1).sum(axis=1, where=allowed)
            return _TRUST_IN_SHARPNESS * log_ratio**2 - evidence.weight[rows] @ np.log(p + 1e-12)

        best = scipy.optimize.minimize_scalar(loss, bounds=(-1.5, 1.0), options={"xatol": 0.01})
        return _BOLDNESS * self._usual_sharpness * float(np.exp(best.x))

    def offsets(self, sharpness: float) -> np.ndarray:
        return regions.offsets(self._categories.is_leaf, self._categories.above, sharpness)

    def _likeness(self, rows: np.ndarray) -> np.ndarray:
        return self._evidence.features[self._evidence.text[rows]] @ self.directions.T

    def _move(self) -> None:
        evidence, width = self._evidence, self._width
        places = np.maximum(self._home, 0), evidence.text
        shape = len(self._named), len(evidence.features)
        pulls = scipy.sparse.csr_array((self._pull.astype(np.float32), places), shape)
        trust = np.maximum(_NAME_WEIGHT, _LEAST_NAME_SHARE * pulls.sum(axis=1))[:, None]
        self._sums = trust * self._named[:, :width] + pulls @ evidence.features[:, :width]
        branches = unit(self._categories.below @ self._sums)
        higher = self._categories.above > self._categories.below
        shared = (higher @ branches) / np.maximum(higher.sum(axis=1), 1)[:, None]
        self.directions[:, :width] = unit(self._sums) + _BRANCH_WEIGHT * shared

    def _guess(self, rows: np.ndarray) -> None:
        evidence, categories = self._evidence, self._categories
        offsets = self.offsets(self._usual_sharpness)
        size = max(_MOST_CELLS // len(self._named), 1)
        for block in np.split(rows, range(size, len(rows), size)):
            shares = regions.shares(self._usual_sharpness * self._likeness(block) + offsets)
            has_label = evidence.label[block] != UNLABELLED
            allowed = categories.below[evidence.label[block[has_label]]].toarray()
            within = (shares[has_label] + 1e-30) * allowed
            shares[has_label] = within / within.sum(axis=1, keepdims=True)
            self._home[block] = shares.argmax(axis=1)
            self._pull[block] = shares.max(axis=1) * evidence.weight[block]
        guessed = rows[evidence.label[rows] == UNLABELLED]
        totals = np.bincount(self._home[guessed], self._pull[guessed])[self._home[guessed]]
        self._pull[guessed] *= _MOST_GUESSED * totals / (totals**2 + _FEW_GUESSES**2)

    def _self_help(self, rows: np.ndarray) -> np.ndarray:
        """Returns how much of a row's likeness to the category that it moved is its own doing."""
        vectors = self._evidence.features[self._evidence.text[rows], : self._width]
        sums = self._sums[self._home[rows]]
        without = unit(sums - self._pull[rows, None] * vectors)
        return np.einsum("ij,ij->i", vectors, unit(sums) - without)
