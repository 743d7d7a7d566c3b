"""`Classifier`: puts any text into a taxonomy. It answers in NumPy, without TensorFlow."""

import functools
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from box_keras.core import checks
from box_keras.core.errors import InputError
from box_keras.core.messages import listed
from box_keras.data.lists.texts import as_text, read_examples
from box_keras.geometry import regions
from box_keras.graphs.categories import Categories, taxonomy_of
from box_keras.graphs.hierarchy import Hierarchy, check_hierarchy
from box_keras.graphs.revisions import with_additions
from box_keras.models import kinds
from box_keras.models.blueprint import CLASSIFIER
from box_keras.scoring.classifier import classifier_metrics, deepest
from box_keras.space.named import NamedSpace, as_list
from box_keras.text.encoder import TextEncoder
from box_keras.text.features import TextFeatures
from box_keras.text.wordings import Wordings

if TYPE_CHECKING:
    import keras

_MOST_TEXTS, _MOST_CELLS = 4096, 1 << 23  # at once


class Category(NamedTuple):
    """An answer: a category's id and label, and the probability that the text belongs in it."""

    name: str
    label: str
    probability: float


class Classifier(NamedSpace):
    """Gives any text a probability for each category. `fit_classifier` and `load` return one.

    No category is likelier than any of its parents. A category is named by its id, its label or
    its path. A method that takes a list of texts also takes one text, and then gives one answer.

    >>> taxonomy = Hierarchy.from_edges([("refund", "billing"), ("login", "account")])
    >>> classifier = fit_classifier(taxonomy, servable=False)
    >>> classifier.probability("I want my money back", "billing") > 0.9
    True
    >>> classifier.decide(["I want my money back", ""])
    [Category(name='refund', label='refund', probability=...), None]
    """

    DESCRIPTION = "a classifier of texts, which the command classify asks"
    KIND, _DERIVED = CLASSIFIER, ("model", "_categories")
    encoder: TextEncoder

    def classify(self, texts: Any, limit: int = 5) -> Any:
        """Returns for each text a list of its likeliest most specific categories, the best first.

        The list is empty for a blank text.
        """
        limit, leaves = checks.whole("limit", limit), self._categories.leaves
        found = []
        for p in self._blocks(texts, leaves):
            best = np.argpartition(-p, min(limit, len(leaves)) - 1, axis=1)[:, :limit]
            for row, columns in zip(p, np.sort(best), strict=True):
                ranked = columns[np.argsort(-row[columns], kind="stable")]
                found.append([self._answer(leaves[at], row[at]) for at in ranked if row.any()])
        return found[0] if isinstance(texts, str) else found

    def decide(self, texts: Any, confidence: float = 0.9) -> Any:
        """Returns for each text the deepest category that is at least so likely, or `None`.

        Where it is unsure of the leaf, it answers with an ancestor. A text that is blank, or that
        is like no category, gets `None`.
        """
        checks.positive("confidence", confidence, most=1)
        found = [
            self._answer(at, row[at]) if at >= 0 else None
            for p in self._blocks(texts)
            for row, at in zip(p, deepest(p, self._categories.depth, confidence), strict=True)
        ]
        return found[0] if isinstance(texts, str) else found

    def probability(self, texts: Any, categories: Any = None) -> Any:
        """Returns the probability that a text belongs in a category, which may be an inner one.

        Args:
            texts: One, or a list. Likewise `categories`, of which one may go with many texts, or
                many with one. Without `categories`, each text gets a row in the order of `names`.
        """
        if categories is None:
            p = np.concatenate([np.zeros((0, len(self.names)), np.float32), *self._blocks(texts)])
            return p[0] if isinstance(texts, str) else p
        given, numbers = as_list(texts), list(map(self._categories.number, as_list(categories)))
        if 1 not in (len(given), len(numbers)) and len(given) != len(numbers):
            raise InputError(
                f"There are {len(given)} texts and {len(numbers)} categories. Give as many of "
                "each, or only one of either."
            )
        asked, column = np.unique(np.array(numbers, int), return_inverse=True)
        p = np.concatenate([np.zeros((0, len(asked)), np.float32), *self._blocks(given, asked)])
        found = p[np.arange(len(given)), column]
        return float(found[0]) if isinstance(texts, str) and np.ndim(categories) == 0 else found

    def evaluate(self, examples: Any, confidence: float = 0.9, **reading: Any) -> dict[str, Any]:
        """Measures the classifier on examples that it was not trained on.

        Args:
            examples: As `fit_classifier` takes them, like the keywords `text_column`,
                `label_column` and `encoding`.

        Returns:
            The `accuracy`, `accuracy_by_level` and `hierarchical_f1` of the best leaf, from 0 to 1;
            its `calibration`, whose `gap` is its mean probability less its accuracy; how much
            `decide` answers, how rightly and how deeply; and the pairs most often `confused`.
        """
        checks.positive("confidence", confidence, most=1)
        read = read_examples(examples, self._categories, **reading)
        if not (rows := [row for row in zip(*read, strict=True) if row[1]]):
            raise InputError("No example has a label. Give rows with a text and a label.")
        texts, labels = zip(*rows, strict=True)
        return classifier_metrics(self._blocks(texts), labels, self._categories, confidence)

    def extended(self, more: Hierarchy) -> Self:
        """Returns a classifier with further categories, which work at once from their names.

        Args:
            more: Further facts, as from `Hierarchy.from_edges([("air fryer", "Kitchen")])`.
        """
        check_hierarchy("extended", more)
        taxonomy = with_additions(self.hierarchy, taxonomy_of(more))
        categories, n_old = Categories(taxonomy), len(self.names)
        wordings = Wordings(categories, range(n_old, taxonomy.n_entities))
        features, weights = self._features.with_words_of(wordings), self.snapshot.small_weights
        sharpness = float(weights["sharpness"])
        rows = sharpness * features.of_categories(wordings)
        table = np.vstack(
            [np.pad(self.snapshot.table, ((0, 0), (0, rows.shape[1] - self.dim))), rows]
        )
        bias, before = (
            regions.offsets(one.is_leaf, one.above, sharpness)
            for one in (categories, self._categories)
        )
        bias[:n_old] += weights["bias"] - before
        return self._of_weights(taxonomy, features, table, bias, sharpness, self.settings, {})

    def features(self, texts: Sequence[str]) -> np.ndarray:
        """Returns the input of `model`: a row for each text."""
        return self._features.of_texts([as_text(text) for text in as_list(texts)], cache=False)

    @functools.cached_property
    def model(self) -> "keras.Model":
        """A Keras model from `features` to each category's P, with a copy of the weights."""
        import keras

        from box_keras.layers.hierarchy_head import HierarchyHead

        head = HierarchyHead(self.hierarchy, softmax=True, name="probability")
        head.start_from(self.snapshot.table.T, self.snapshot.small_weights["bias"])
        features = keras.Input((self.dim,), name="features")
        return keras.Model(features, head(features), name=CLASSIFIER)

    def __repr__(self) -> str:
        return f"<Classifier of texts into {len(self.names):,} categories>"

    @classmethod
    def _of_weights(
        cls,
        taxonomy: Hierarchy,
        features: TextFeatures,
        table: np.ndarray,
        bias: np.ndarray,
        sharpness: float,
        *settings_and_metrics: dict[str, Any],
    ) -> Self:
        others = features.weights() | {"bias": bias, "sharpness": sharpness}
        snapshot = kinds.Texts().snapshot(table, others)
        classifier = cls._of_snapshot(snapshot, taxonomy, None, *settings_and_metrics)
        classifier.encoder = features.encoder
        return classifier

    @functools.cached_property
    def _categories(self) -> Categories:
        return Categories(self.hierarchy)

    @property
    def _features(self) -> TextFeatures:
        return TextFeatures.of_weights(self.encoder, self.snapshot.small_weights)

    def _blocks(self, texts: Any, asked: np.ndarray | None = None) -> Iterator[np.ndarray]:
        """Yields P for some texts at a time, of the `asked` categories or else of all."""
        if hasattr(texts, "columns"):
            raise InputError(
                f"Give one column of texts, and not a table of {listed(texts.columns)}."
            )
        texts, below = as_list(texts), self._categories.below
        below = below if asked is None else below[asked]
        size = max(_MOST_CELLS // len(self.names), 1)
        for start in range(0, len(texts), _MOST_TEXTS):
            features = self.features(texts[start : start + _MOST_TEXTS])
            for rows in np.split(features, range(size, len(features), size)):
                scores = rows @ self.snapshot.table.T + self.snapshot.small_weights["bias"]
                yield regions.probabilities(scores, below) * rows.any(axis=1, keepdims=True)

    def _answer(self, category: int, probability: float) -> Category:
        name = self.names[category]
        return Category(name, self.hierarchy.labels[category] or name, float(probability))
