"""`fit_sets`: from names that occur together to a model of their probabilities.

`SetLearner` finds the shape and the place of each box by gradient descent. Each box is then resized
so that its volume is exactly its name's frequency. `geometry.measure` has the model's formulas.
"""

import functools
import math
import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import keras
import numpy as np
import scipy
import tensorflow as tf

from box_keras.core.errors import DataWarning, InputError
from box_keras.core.messages import printable
from box_keras.core.storage import State
from box_keras.data.sets.groups import grouped, members_of_groups, miscount
from box_keras.data.sets.read import as_sets
from box_keras.geometry import measure
from box_keras.geometry.tracing import full_precision, require_tensorflow
from box_keras.graphs.hierarchy import Hierarchy, check_hierarchy
from box_keras.models import kinds
from box_keras.models.blueprint import SETS
from box_keras.space.sets import SetSpace
from box_keras.training.checkpoints import digest_of
from box_keras.training.devices import grow_memory_on_demand
from box_keras.training.driver import Learner, Training, decayed_rate, train
from box_keras.training.monitor import Monitor, Progress
from box_keras.training.set_counts import CountPenalty, as_tensor, shares_with_any
from box_keras.training.settings import CompleteSetSettings, SetSettings

MOST_CELLS = 60_000_000
"""The limit on the number of points times that of the names, or of the sets in a batch.

A step keeps several arrays of each of these sizes.
"""

_DECAY = 0.5  # the last share of the steps, over which the rate falls to zero
_USUAL_RARITY, _MOST_RATIO = 3.3, 1.65  # chosen on the training and dev baskets of Groceries
_FIRST_SPREAD = 0.3  # of the names' own shapes, chosen likewise
_UNSEEN_COUNT = 0.5  # the names that occur in no set share this count among them
_MOST_VOLUME = 1 - 1e-6  # for a name that is in every set
_FIRST_STEP, _HALVINGS = 32.0, 26  # of the bisection that resizes boxes, to float32's precision


def fit_sets(
    sets: Any,
    hierarchy: Hierarchy | None = None,
    *,
    names: Sequence[Any] | None = None,
    run_dir: str | os.PathLike[str] | None = None,
    progress: Callable[[Progress], None] | None = None,
    **settings: Any,
) -> SetSpace:
    """Learns a box for each name, whose volume is the share of the sets that have it.

    >>> baskets = [["chips", "salsa"], ["tea"], ["tea", "milk"], ["milk"], []] * 20
    >>> space = fit_sets(baskets, n_points=16, n_universes=1)
    >>> [round(space.set_probability("chips", given=seen), 1) for seen in ([], ["salsa"], ["tea"])]
    [0.2, 1.0, 0.0]

    Args:
        sets: Baskets, tags or labels: lists of names, what `read_sets` returns, a DataFrame that
            it reads, or a dense or sparse matrix with `names`. The limits are 10,000,000 sets and
            100,000 different names, with those of the hierarchy.
        hierarchy: Its first relation groups the names. Groups can then be asked about, and a rare
            name learns from its groups. A group that has an item's name is asked for as
            `"sausage (group)"`.
        names: Those of a matrix's columns. It has a row for each set, in which a number above 0
            marks a member.
        run_dir: For TensorBoard's logs and a checkpoint. If it has one, the run resumes.
        progress: Called after each epoch.
        **settings: Such as `dim` and `seed`. The help of the command `fit` lists them all.

    Raises:
        InputError: The data or a setting cannot be used, or `run_dir` holds another run.
        TrainingError: The loss stopped being finite.

    Warns:
        DataWarning: The hierarchy lacks some of the names. Or a group's probability is over .01
            from its share of the sets, and so `export` will refuse the model.
    """
    require_tensorflow("fit_sets")
    chosen = SetSettings.of(settings)
    if hierarchy is not None:
        check_hierarchy("fit_sets", hierarchy)
    sets = as_sets(sets, names)
    entities, members = grouped(sets, hierarchy)
    complete = chosen.completed(len(sets), len(sets.names))
    _check_size(complete, len(sets), entities.n_entities)
    given = complete.given() | {"model": SETS}
    # A checkpoint of release 0.2 has the hierarchy's own ids, and no `pair_weight`.
    own_ids = hierarchy.names if hierarchy else ()
    ids = *own_ids, *entities.names[len(own_ids) :]
    data = ids, entities.edges(), members.indptr, members.indices
    plan = given | ({"pair_weight": None} if chosen.pair_weight == SetSettings.pair_weight else {})
    grow_memory_on_demand()
    with Monitor(progress, run_dir) as monitor:
        training = train(
            monitor,
            lambda: plan | {"data": digest_of(sets.source or "the sets", data)},
            lambda: Training(SetLearner(members, entities, complete)),
        )
    corners, points, log_masses = training.learner.trained()
    table = _resized(corners, points, log_masses, _frequencies(members, entities))
    snapshot = kinds.Sets().snapshot({"table": table, "points": points, "log_masses": log_masses})
    metrics: dict[str, Any] = {"n_sets": len(sets), **training.losses, "seconds": monitor.seconds}
    if len(entities.edges()):
        metrics["worst_group"] = _worst_group(table, points, log_masses, members, entities)
    if fault := miscount(metrics):
        warnings.warn(printable(fault), DataWarning, stacklevel=2)
    given["pair_weight"] = training.learner.pair_weight or 0.0
    return SetSpace._of_snapshot(snapshot, entities, None, given, metrics)


class SetLearner(Learner):
    """The weights of `geometry.measure`, and the step that trains each universe by itself.

    A box starts as a cube, whose size is one weight in each universe. Its faces are then moved by
    the sum of several learned shapes: its own, one for each of its groups, and one that all boxes
    share. So a rare name learns from its groups.

    Moving a face multiplies log P, which is far below zero for a rare name. The rarer a name, the
    more its moves are therefore scaled down.

    The loss is the mean of -log P(set), over the sets and the universes. `CountPenalty` is added
    to it.

    Args:
        members: A row for each set, and a column for each entity.

    Attributes:
        pair_weight: As in the settings. It is `None` in a run that release 0.2 began, which goes
            on without a `CountPenalty`.
    """

    def __init__(
        self, members: "scipy.sparse.csr_array", hierarchy: Hierarchy, settings: CompleteSetSettings
    ) -> None:
        self.settings = settings
        self.pair_weight: float | None = settings.pair_weight
        self._n_sets, n_entities = members.shape
        self.steps = math.ceil(self._n_sets / settings.batch_size)
        counts = np.bincount(members.indices, minlength=n_entities)
        self._seen = np.flatnonzero(counts)
        self._members = members[:, self._seen]
        below = members_of_groups(hierarchy)
        self._count_penalty = CountPenalty(self._members, below[:, self._seen])
        rarity = -np.log((counts[:, None] + 0.5) / (self._n_sets + 1))
        usual = max(np.average(rarity[:, 0], weights=counts), _USUAL_RARITY)
        move_scale = np.minimum(usual / rarity, _MOST_RATIO) ** 2
        # A row for each entity, and a column for each shape that moves it. The last moves all.
        moved_by = scipy.sparse.hstack([below.T, np.ones((n_entities, 1), bool)])
        self._moves = scipy.sparse.csr_array(moved_by.multiply(move_scale), dtype=np.float32)

        random, n_faces = np.random.default_rng(settings.seed), 2 * settings.dim
        universes = settings.n_universes, settings.n_points
        shapes = np.zeros((n_entities + 1, settings.n_universes * n_faces))
        shapes[self._seen] = random.normal(0, _FIRST_SPREAD, shapes[self._seen].shape)
        shrinks = np.log(rarity[self._seen] / n_faces).repeat(settings.n_universes, axis=1) - 0.5
        points, log_masses = random.normal(size=(*universes, settings.dim)), np.zeros(universes)
        self._weights = [
            keras.Variable(start, dtype="float32")
            for start in (shapes, shrinks, points, log_masses)
        ]
        self._optimizer = keras.optimizers.Adam(settings.learning_rate)
        self._optimizer.build(self._weights)
        pairs, count = tf.TensorSpec([None, 2], tf.int64), tf.TensorSpec([], tf.int64)
        self._step = tf.function(self._update, [pairs, count, tf.TensorSpec([])], autograph=False)

    def batches(self, first_epoch: int) -> Iterator[list[np.ndarray]]:
        for epoch in range(first_epoch, self.settings.epochs):
            order = np.random.default_rng([self.settings.seed, epoch]).permutation(self._n_sets)
            yield np.array_split(order, self.steps)

    def learn(self, batches: list[np.ndarray], epoch: int, step: int) -> tf.Tensor:
        (rows,), total = batches, self.settings.epochs * self.steps
        pairs = np.transpose(self._members[rows].tocoo().coords)
        rate = decayed_rate(self.settings.learning_rate, epoch * self.steps + step, total, _DECAY)
        with full_precision():
            return self._step(pairs, np.int64(len(rows)), np.float32(rate))

    def trained(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Returns each entity's corners, which are yet to be resized, the points and log masses."""
        shapes, _, points, log_masses = map(np.asarray, self._weights)
        shrinks = np.zeros((self._moves.shape[0], len(points)), np.float32)
        return _corners(self._moves @ shapes, shrinks).numpy(), points, log_masses

    def variables(self) -> list[keras.Variable]:
        return [*self._weights, *self._optimizer.variables]

    def state(self) -> State:
        return super().state() | {"pair_weight": self.pair_weight}

    def restore(self, state: State) -> None:
        super().restore(state)
        self.pair_weight = state.get("pair_weight")

    def _update(self, pairs: tf.Tensor, n_sets: tf.Tensor, rate: tf.Tensor) -> tf.Tensor:
        """Makes one step on a batch, which is given as its (set, member) pairs."""
        weights = [tf.convert_to_tensor(weight.value) for weight in self._weights]
        shapes, shrinks, points, log_masses = weights
        moves = as_tensor(self._moves[self._seen])
        size = tf.stack([n_sets, len(self._seen)])
        batch = tf.SparseTensor(pairs, tf.ones_like(pairs[:, 0], tf.float32), size)

        times = tf.sparse.sparse_dense_matmul
        log_in = measure.log_inside(_corners(times(moves, shapes), shrinks), points)
        exactly = measure.log_exactly(log_in, functools.partial(times, batch))
        universes = tf.split(exactly, self.settings.n_universes, 1), tf.unstack(log_masses)
        loss = -sum(
            tf.reduce_mean(measure.log_volume(log_at_points, masses[None]))
            for log_at_points, masses in zip(*universes, strict=True)
        )
        penalty = self.settings.regularization * tf.nn.l2_loss(shapes) / self._n_sets
        if self.pair_weight is not None:
            missed = self._count_penalty(log_in, log_masses, self.pair_weight)
            penalty += self.settings.n_universes * missed
        self._optimizer.learning_rate.assign(rate)
        self._optimizer.apply(tf.gradients(loss + penalty, weights), self._weights)
        return loss / self.settings.n_universes


def _check_size(settings: CompleteSetSettings, n_sets: int, n_names: int) -> None:
    for what, count in {"names": n_names, "sets a batch": min(settings.batch_size, n_sets)}.items():
        if count * settings.n_points * settings.n_universes > MOST_CELLS:
            raise InputError(
                f"{count:,} {what} times {settings.n_universes} universes of "
                f"{settings.n_points:,} points is more than {MOST_CELLS:,}, which is the limit. "
                "Lower `n_points` or `n_universes`."
            )


def _corners(moves: tf.Tensor, shrinks: tf.Tensor) -> tf.Tensor:
    """Returns boxes `(n, universes, 2, dim)` whose faces have moved inwards from the origin.

    Args:
        moves: How far each face moves, with a row for each box.
        shrinks: How much further all faces of a box move, `(n, universes)`.
    """
    inwards = tf.reshape(moves, (*shrinks.shape, 2, -1)) + shrinks[..., None, None]
    return inwards * [[1.0], [-1.0]]


def _frequencies(members: "scipy.sparse.csr_array", hierarchy: Hierarchy) -> np.ndarray:
    """Returns the volume that each entity's own box is to have. A group in no set gets 0."""
    counts = np.bincount(members.indices, minlength=hierarchy.n_entities).astype(float)
    is_unseen = counts == 0
    is_unseen[hierarchy.edges()[:, 1]] = False
    counts[is_unseen] = _UNSEEN_COUNT / max(is_unseen.sum(), 1)
    return np.minimum(counts / members.shape[0], _MOST_VOLUME)


def _worst_group(
    corners: np.ndarray,
    points: np.ndarray,
    log_masses: np.ndarray,
    members: "scipy.sparse.csr_array",
    hierarchy: Hierarchy,
) -> dict[str, Any]:
    """Returns the group whose probability is furthest from the share of the sets that have it."""
    groups = np.unique(hierarchy.edges()[:, 1])
    below = members_of_groups(hierarchy)[groups]
    with np.errstate(divide="ignore"):
        log_out = measure.log_outside(measure.log_inside(corners, points))
    said = -np.expm1(below @ log_out) @ np.exp(measure.log_shares(log_masses))
    shares = shares_with_any(members, below)
    at = np.abs(said - shares).argmax()
    name = hierarchy.names[groups[at]]
    return {"name": name, "probability": float(said[at]), "share": float(shares[at])}


def _resized(
    corners: np.ndarray, points: np.ndarray, log_masses: np.ndarray, volumes: np.ndarray
) -> np.ndarray:
    """Moves all faces of each box inwards by one amount, until it has its volume in its universe.

    Such a move multiplies the box's log P at every point by exp(amount), so the amount is found by
    bisection, without computing the boxes again.
    """
    moved = corners.astype(float)
    for universe in range(len(points)):
        log_in = measure.log_inside(moved[:, [universe]], points[[universe]].astype(float))
        shares = np.exp(measure.log_shares(log_masses[[universe]].astype(float)))
        inwards = np.zeros((len(corners), 1))
        for step in _FIRST_STEP / 2 ** np.arange(_HALVINGS):
            is_large = np.exp(log_in * np.exp(inwards)) @ shares > volumes
            inwards += np.where(is_large, step, -step)[:, None]
        moved[:, universe] += np.stack([inwards, -inwards], axis=1)
    moved[volumes == 0] = np.array(measure.EMPTY)[:, None]
    return moved.astype(np.float32)
