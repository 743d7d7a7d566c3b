"""`fit_classifier`: from a taxonomy, and any examples, to a classifier of texts.

The encoder stays as it is. `prototypes` gives the head its first weights, and `HeadLearner` then
corrects them by gradient descent, as far as the examples justify.
"""

import collections
import math
import os
from collections.abc import Callable, Iterator
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from box_keras.core.errors import InputError
from box_keras.data.lists.texts import read_examples, read_texts
from box_keras.geometry.tracing import require_tensorflow
from box_keras.graphs.categories import Categories, taxonomy_of
from box_keras.graphs.hierarchy import Hierarchy, check_hierarchy
from box_keras.layers.hierarchy_head import HierarchyHead
from box_keras.models.blueprint import CLASSIFIER
from box_keras.space.classifier import Classifier
from box_keras.text.encoder import TextEncoder
from box_keras.text.features import TextFeatures
from box_keras.text.files import DEFAULT_ENCODER
from box_keras.text.graph import check_servable
from box_keras.text.wordings import Wordings
from box_keras.training.checkpoints import Plan, digest_of
from box_keras.training.devices import grow_memory_on_demand
from box_keras.training.driver import Learner, Training, decayed_rate, train
from box_keras.training.monitor import Monitor, Progress
from box_keras.training.prototypes import Evidence, Prototypes
from box_keras.training.settings import ClassifierSettings, CompleteClassifierSettings

MOST_CATEGORIES, MOST_TEXTS = 50_000, 1_000_000
_MOST_OF_A_LABEL = 10
_TEXTS_A_STEP = 4096  # of the progress of encoding


def fit_classifier(
    taxonomy: Hierarchy,
    examples: Any = (),
    unlabelled: Any = (),
    *,
    encoder: TextEncoder | str | os.PathLike[str] = DEFAULT_ENCODER,
    text_column: str | None = None,
    label_column: str | None = None,
    encoding: str | None = None,
    servable: bool = True,
    run_dir: str | os.PathLike[str] | None = None,
    progress: Callable[[Progress], None] | None = None,
    **settings: Any,
) -> Classifier:
    """Learns to put any text into a taxonomy, from few examples or none. It needs the text extra.

    >>> taxonomy = Hierarchy.from_edges([("refund", "billing"), ("login", "account")])
    >>> examples = [("I am locked out", "login")]
    >>> classifier = fit_classifier(taxonomy, examples, servable=False)
    >>> classifier.classify("I want my money back")[0].name
    'refund'

    Args:
        taxonomy: Its first relation gives the parents. Its labels, synonyms and definitions all
            describe the categories.
        examples: (text, label) rows, a DataFrame, or a table's file. A label is a category's id,
            label or path, or a list of them. An inner category means "some kind of it".
        unlabelled: Further texts of the same sort, as a list, a DataFrame or a file.
        encoder: Or what `TextEncoder` takes.
        text_column: The header of a table's texts, if it is not `text`. Several are joined.
        label_column: Likewise for `label`. Several are the levels of a path.
        encoding: Of the files, if it is guessed wrongly.
        servable: Whether to refuse, before any work, an encoder that `export` could not serve.
        run_dir: For TensorBoard's logs and a checkpoint. If it has one, the run resumes.
        progress: Called while texts are encoded, and after each epoch.
        **settings: Any field of `training.settings.ClassifierSettings`: `epochs`, `seed`...

    Raises:
        InputError: The data or a setting cannot be used, or `run_dir` holds another run.
        TrainingError: The loss stopped being finite.
    """
    require_tensorflow("fit_classifier")
    check_hierarchy("fit_classifier", taxonomy)
    chosen, whole = ClassifierSettings.of(settings), _categories_of(taxonomy)
    texts, labels = read_examples(examples, whole, text_column, label_column, encoding)
    taxonomy = taxonomy_of(taxonomy, {label for given in labels for label in given})
    categories, names = _categories_of(taxonomy), whole.hierarchy.names
    labels = [[categories.number(names[label]) for label in given] for given in labels]
    known = set(texts)
    more = [text for text in read_texts(unlabelled, text_column, encoding) if text not in known]
    texts, labels = texts + more, labels + [[]] * len(more)
    if len(texts) > MOST_TEXTS:
        raise InputError(
            f"There are {len(texts):,} texts. Give a sample of {MOST_TEXTS:,} at most."
        )
    encoder = encoder if isinstance(encoder, TextEncoder) else TextEncoder(encoder)
    if servable:
        check_servable(encoder)
    complete = chosen.completed(sum(map(len, labels)))
    given = complete.given() | {"recipe": CLASSIFIER}

    def plan() -> Plan:
        words = taxonomy.names, taxonomy.labels, taxonomy.definitions, taxonomy.synonyms
        data = *words, taxonomy.edges(), texts, labels
        return given | {"data": digest_of("the texts", data), "encoder": encoder.digest}

    with Monitor(progress, run_dir) as monitor:
        wordings = Wordings(categories, range(taxonomy.n_entities))
        features = TextFeatures.fitted(encoder, categories, wordings, _balanced(texts, labels))
        named = features.of_categories(wordings)
        evidence = Evidence.of(_encoded(features, texts, named.shape[1], progress), labels)
        prototypes = Prototypes(categories, named, evidence, encoder.width)
        sharpness = prototypes.sharpness()
        table, bias = sharpness * prototypes.directions, prototypes.offsets(sharpness)
        losses = {}

        def begin() -> Training[HeadLearner]:
            head = HierarchyHead(taxonomy, softmax=True)
            head.start_from(table.T, bias)
            return Training(HeadLearner(head, categories, evidence, complete))

        if len(evidence.labelled):
            grow_memory_on_demand()
            training = train(monitor, plan, begin)
            kernel, bias = map(np.array, training.learner.head.dense_weights())
            table, losses = kernel.T, training.losses
    n_examples = sum(map(bool, labels))
    metrics = {"n_examples": n_examples, "n_unlabelled": len(texts) - n_examples}
    about = given, {**metrics, **losses, "seconds": monitor.seconds}
    return Classifier._of_weights(taxonomy, features, table, bias, sharpness, *about)


class HeadLearner(Learner):
    """Trains a `HierarchyHead` on -log P(label), while a penalty holds it near its first weights.

    No example says what belongs nowhere, so P is taken among the categories alone.
    """

    def __init__(
        self,
        head: HierarchyHead,
        categories: Categories,
        evidence: Evidence,
        settings: CompleteClassifierSettings,
    ) -> None:
        self.head, self.settings = head, settings
        self._below, self._evidence = categories.below, evidence
        self._rows = evidence.labelled
        self.steps = math.ceil(len(self._rows) / settings.batch_size)
        self._first = [tf.Variable(weight) for weight in head.dense_weights()]
        self._optimizer = keras.optimizers.Adam()
        self._optimizer.build(head.trainable_weights)
        self._step = tf.function(self._update, autograph=False)

    def batches(self, first_epoch: int) -> Iterator[list[np.ndarray]]:
        shape = self.steps, math.ceil(len(self._rows) / self.steps)
        for epoch in range(first_epoch, self.settings.epochs):
            random = np.random.default_rng([self.settings.seed, epoch])
            yield list(np.resize(random.permutation(self._rows), shape))

    def learn(self, batches: list[np.ndarray], epoch: int, step: int) -> tf.Tensor:
        (rows,), evidence = batches, self._evidence
        done, total = epoch * self.steps + step, self.settings.epochs * self.steps
        self._optimizer.learning_rate.assign(
            decayed_rate(self.settings.learning_rate, done, total, 1)
        )
        allowed = self._below[evidence.label[rows]].toarray()
        features = evidence.features[evidence.text[rows]]
        return self._step(features, allowed, evidence.weight[rows])

    def variables(self) -> list[keras.Variable]:
        return [*self.head.weights, *self._optimizer.variables]

    def _update(self, features: tf.Tensor, allowed: tf.Tensor, weight: tf.Tensor) -> tf.Tensor:
        """`allowed` marks each label's own cell and those of its descendants."""
        with tf.GradientTape() as tape:
            scores = self.head.scores(features)
            within = tf.reduce_logsumexp(tf.where(allowed, scores, -1e4), axis=1)
            loss = tf.reduce_mean(weight * (tf.reduce_logsumexp(scores, axis=1) - within))
            pairs = zip(self.head.dense_weights(), self._first, strict=True)
            drift = tf.add_n([tf.nn.l2_loss(now - first) for now, first in pairs])
            total = loss + self.settings.regularization * drift / len(self._rows)
        weights = self.head.trainable_weights
        self._optimizer.apply(tape.gradient(total, weights), weights)
        return loss


def _categories_of(taxonomy: Hierarchy) -> Categories:
    if taxonomy.n_entities > MOST_CATEGORIES:
        raise InputError(
            f"There are {taxonomy.n_entities:,} categories, and the limit is {MOST_CATEGORIES:,}. "
            "Give a branch, as from `Hierarchy.below`."
        )
    categories = Categories(taxonomy)
    if len(categories.leaves) < 2:
        raise InputError("The taxonomy has one leaf, so there is nothing to choose. Add another.")
    return categories


def _balanced(texts: list[str], labels: list[list[int]]) -> list[str]:
    """Keeps only a few texts of each label, so that a common one is not taken for the middle."""
    seen, kept = collections.Counter[tuple[int, ...]](), []
    for text, given in zip(texts, map(tuple, labels), strict=True):
        seen[given] += 1
        if not given or seen[given] <= _MOST_OF_A_LABEL:
            kept.append(text)
    return kept


def _encoded(
    features: TextFeatures,
    texts: list[str],
    width: int,
    progress: Callable[[Progress], None] | None,
) -> np.ndarray:
    rows = np.empty((len(texts), width), np.float32)
    for start in range(0, len(texts), _TEXTS_A_STEP):
        end = min(start + _TEXTS_A_STEP, len(texts))
        rows[start:end] = features.of_texts(texts[start:end])
        if progress:
            progress(Progress("texts", end, len(texts), {}))
    return rows
