"""`fit_links`: from facts of any relations to a model that ranks new ones.

Each fact gives two questions, one for its tail and one for its head. `LinkLearner` trains on their
answers, and validation facts choose the epoch to keep. `geometry.links` has the model's formulas.
"""

import functools
import math
import os
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from box_keras.core.errors import DataWarning, InputError
from box_keras.data.links import Facts, held_out, read_links
from box_keras.geometry import links as geometry
from box_keras.geometry.tracing import full_precision, require_tensorflow
from box_keras.graphs import links
from box_keras.graphs.hierarchy import Hierarchy
from box_keras.layers.box_links import BoxLinks
from box_keras.models import kinds
from box_keras.models.blueprint import LINKS
from box_keras.scoring.links import link_metrics, link_ranks, link_scores
from box_keras.space.links import LinkSpace
from box_keras.training.checkpoints import Plan, digest_of
from box_keras.training.devices import grow_memory_on_demand
from box_keras.training.driver import Learner, Training, Validation, decayed_rate, train
from box_keras.training.monitor import Monitor, Progress
from box_keras.training.settings import CompleteLinkSettings, LinkSettings

MOST_NUMBERS = 64_000_000
"""The limit on `dim` times the number of entities, or of the questions in a batch."""

_CHECKS = 8  # how often a run is validated
_CHECKED_FACTS = 1000  # the most validation facts that are ranked each time


def fit_links(
    facts: Facts,
    valid: Facts | None = None,
    *,
    run_dir: str | os.PathLike[str] | None = None,
    progress: Callable[[Progress], None] | None = None,
    **settings: Any,
) -> LinkSpace:
    """Learns to rank the tails and heads of facts that it has not seen. It is `recipe="links"`.

    A relation is learned as symmetric, or two as each other's inverse, if over 70% of their facts
    are stated both ways round. The space's `metrics["inverses"]` lists them.

    >>> pairs = [(f"{a}{at}", "spouse", f"{b}{at}") for at in range(9) for a, b in ("xy", "yx")]
    >>> fit_links(pairs[1:]).tails("x0", "spouse", limit=1)[0].name
    'y0'

    Args:
        facts: A file or a DataFrame, read as `read_hierarchy` does but with all its relations; a
            `Hierarchy`'s stated facts; or (head, relation, tail) names. Self-loops are dropped.
        valid: Further facts, which are not trained on. The best of eight epochs on them is kept.
        run_dir: For TensorBoard's logs and a checkpoint. If it has one, the run resumes.
        progress: Called after each epoch.
        **settings: Such as `dim`, `epochs` and `seed`. The help of the command `fit` lists them.

    Raises:
        InputError: The data or a setting cannot be used, or `run_dir` holds another run.
        TrainingError: The loss stopped being finite.
    """
    require_tensorflow("fit_links")
    chosen = LinkSettings.of(settings)
    graph = read_links(facts).require_hierarchy()
    held = None if valid is None else held_out(read_links(valid), graph)
    triples = links.triples_of(graph)
    dev = triples[:0] if held is None else held.triples
    if seen := links.count_among(dev, triples):
        words = f"{seen:,} of the validation facts are training facts too."
        warnings.warn(f"{words} Leave them out of one.", DataWarning, stacklevel=2)
    complete = chosen.completed(len(triples), graph.n_entities)
    _check_size(complete, graph.n_entities)
    given = complete.given() | {"recipe": LINKS}
    stated, inverse = np.concatenate([triples, dev]), links.inverses(triples)

    def plan() -> Plan:
        data = graph.names, graph.relations, triples, dev
        return given | {"data": digest_of(graph.source or "the facts", data)}

    def begin() -> Training[LinkLearner]:
        layer = BoxLinks(graph.n_entities, len(graph.relations), complete.dim, complete.seed)
        learner = LinkLearner(layer, triples, inverse, complete)
        return Training(learner, _RankValidation(learner, dev, stated) if len(dev) else None)

    grow_memory_on_demand()
    with Monitor(progress, run_dir) as monitor:
        training = train(monitor, plan, begin)
    best, names = training.best, graph.relations
    table, maps = weights = best.weights if best else training.learner.trained()
    inverses = {names[slot]: names[other] for slot, other in sorted(inverse.items())}
    metrics = {"n_facts": len(triples), "inverses": inverses, "epoch": (best or training).epoch}
    if held is not None:
        metrics["valid"] = link_metrics(_ranks(weights, dev, stated), held, names)
    metrics |= {**training.losses, "seconds": monitor.seconds}
    snapshot = kinds.Links().snapshot({"table": table, "maps": maps})
    return LinkSpace._of_snapshot(snapshot, _with_triples(graph, stated), None, given, metrics)


class LinkLearner(Learner):
    """A `BoxLinks` at its random start, which learns from answers and from random wrong ones.

    The loss is the sigmoid cross-entropy of the right answer and of the wrong ones. For a symmetric
    relation, the softmax cross-entropy over those answers is added. If its questions have many
    right answers, the softmax is used alone.

    Questions that ask the same, such as for the tails of a relation and for the heads of its
    inverse, share one map. The class's constants were chosen on the benchmark's validation files.

    Args:
        triples: Rows of head, relation and tail numbers.
        inverse: See `graphs.links.inverses`.
    """

    GROUP = 100  # questions that share their wrong answers
    WRONG_WEIGHT = 20.0  # of all wrong answers together, against 1 for the right one
    SOFTMAX_WEIGHT = 3.0
    MANY_ANSWERS = 8  # for each question of a relation, on average
    MAP_RATE = 0.4  # the maps' share of the learning rate
    DECAY = 0.4  # the last share of the steps, over which the rate falls to zero

    def __init__(
        self,
        layer: BoxLinks,
        triples: np.ndarray,
        inverse: dict[int, int],
        settings: CompleteLinkSettings,
    ) -> None:
        self._layer, self.settings = layer, settings
        self._shared_map = links.stand_ins(inverse, layer.n_relations)
        rows = links.asked(triples)
        rows[:, 1] = self._shared_map[rows[:, 1]]
        self._rows = np.unique(rows, axis=0)
        self.steps = math.ceil(len(self._rows) / settings.batch_size)
        self._loss_weights = self._weigh_losses(inverse)
        self._optimizers = [keras.optimizers.Adam(epsilon=1e-9) for _ in layer.weights]
        for optimizer, weight in zip(self._optimizers, layer.weights, strict=True):
            optimizer.build([weight])
        self._step = tf.function(self._update, jit_compile=True, autograph=False)

    def batches(self, first_epoch: int) -> Iterator[list[tuple[np.ndarray, np.ndarray]]]:
        """A batch is some groups of questions, and each group's wrong answers."""
        n_rows, negatives = len(self._rows), self.settings.negatives
        groups = math.ceil(n_rows / self.steps / self.GROUP)
        shape = self.steps, groups, math.ceil(n_rows / self.steps / groups)
        for epoch in range(first_epoch, self.settings.epochs):
            random = np.random.default_rng([self.settings.seed, epoch])
            order = np.resize(random.permutation(n_rows), shape)
            wrong = random.integers(self._layer.n_entities, size=(self.steps, groups, negatives))
            yield list(zip(order, wrong.astype(np.int32), strict=True))

    def learn(
        self, batches: list[tuple[np.ndarray, np.ndarray]], epoch: int, step: int
    ) -> tf.Tensor:
        ((rows, wrong),), total = batches, self.settings.epochs * self.steps
        done = epoch * self.steps + step
        rate = decayed_rate(self.settings.learning_rate, done, total, self.DECAY)
        with full_precision():
            return self._step(self._rows[rows], wrong, tf.constant(rate))

    def trained(self) -> list[np.ndarray]:
        """Returns the table, and a map for every question."""
        return [np.array(self._layer.table), np.array(self._layer.maps)[self._shared_map]]

    def scores(
        self, given: tf.Tensor, maps: tf.Tensor, right: tf.Tensor, wrong: tf.Tensor
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """Takes rows of the weights, and scores the right answers and the wrong ones."""
        cubes = geometry.moved(given, maps)
        return geometry.overlaps(cubes, right, is_paired=True), geometry.overlaps(cubes, wrong)

    def variables(self) -> list[keras.Variable]:
        moments = [variable for adam in self._optimizers for variable in adam.variables]
        return [*self._layer.weights, *moments]

    def _weigh_losses(self, inverse: dict[int, int]) -> np.ndarray:
        """Returns the weights of the sigmoid and of the softmax in each question's loss."""
        weights = np.array([[1, 0]] * len(self._shared_map), np.float32)
        symmetric = [slot for slot, other in inverse.items() if slot == other]
        for slot in symmetric:
            code = links.question(slot, links.TAILS)
            given = self._rows[self._rows[:, 1] == code, 0]
            has_few = len(given) <= self.MANY_ANSWERS * len(np.unique(given))
            weights[code] = has_few, self.SOFTMAX_WEIGHT
        return weights

    def _update(self, rows: tf.Tensor, wrong: tf.Tensor, rate: tf.Tensor) -> tf.Tensor:
        """Makes one step on groups of (entity, question, answer) rows, and their wrong answers."""
        table, maps = weights = [
            tf.convert_to_tensor(weight.value) for weight in self._layer.weights
        ]
        given, code, answer = tf.unstack(rows, axis=-1)
        cubes = [tf.gather(table, ids) for ids in (given, answer, wrong)]
        right, rivals = self.scores(cubes[0], tf.gather(maps, code), *cubes[1:])
        # A draw of the given entity, or of the right answer, is no wrong answer.
        is_own = (wrong[:, None] == given[..., None]) | (wrong[:, None] == answer[..., None])
        rivals = tf.where(is_own, -1e4, rivals)
        sigmoid = tf.nn.softplus(-right)
        sigmoid += self.WRONG_WEIGHT * tf.reduce_mean(tf.nn.softplus(rivals), axis=-1)
        softmax = tf.nn.softplus(tf.reduce_logsumexp(rivals, axis=-1) - right)
        both = tf.stack([sigmoid, softmax], axis=-1) * tf.gather(self._loss_weights, code)
        loss = tf.reduce_mean(tf.reduce_sum(both, axis=-1))
        gradients = map(tf.convert_to_tensor, tf.gradients(loss, weights))
        parts = self._optimizers, (1, self.MAP_RATE), gradients, self._layer.weights
        for optimizer, share, gradient, weight in zip(*parts, strict=True):
            optimizer.learning_rate.assign(share * rate)
            optimizer.apply([gradient], [weight])
        return loss


class _RankValidation(Validation):
    """The mean reciprocal rank of a sample of the validation facts, eight times in a run."""

    name, prefers_later = "valid_mrr", True

    def __init__(self, learner: LinkLearner, dev: np.ndarray, stated: np.ndarray) -> None:
        self._learner, self._stated = learner, stated
        self._sample = np.random.default_rng(0).permutation(dev)[:_CHECKED_FACTS]
        self._epochs = {learner.settings.epochs * at // _CHECKS for at in range(1, _CHECKS + 1)}

    def is_due(self, epoch: int) -> bool:
        return epoch in self._epochs

    def score(self) -> float:
        return float(np.mean(1 / _ranks(self.weights(), self._sample, self._stated)))

    def weights(self) -> list[np.ndarray]:
        return self._learner.trained()


def _ranks(weights: list[np.ndarray], triples: np.ndarray, stated: np.ndarray) -> np.ndarray:
    """Ranks the tail and the head of each triple, among the answers that are not `stated`."""
    return link_ranks(functools.partial(link_scores, *weights), len(weights[0]), triples, stated)


def _with_triples(graph: Hierarchy, triples: np.ndarray) -> Hierarchy:
    """Returns the graph's entities and relations, with these triples as their facts."""
    relations = enumerate(graph.relations)
    return graph.with_edges({name: triples[triples[:, 1] == slot, ::2] for slot, name in relations})


def _check_size(settings: CompleteLinkSettings, n_entities: int) -> None:
    batch_size = settings.batch_size
    counts = {f"{n_entities:,} entities": n_entities, f"batch_size {batch_size:,}": batch_size}
    for what, count in counts.items():
        if count * settings.dim > MOST_NUMBERS:
            raise InputError(
                f"{what} times dim {settings.dim} is more than the limit of {MOST_NUMBERS:,}. "
                "Lower `dim`."
            )
