"""Runs the steps of Keras's own `fit` in groups, each as one XLA program.

A call from Python costs as much as a step on a CPU, and several times as much on a GPU. Keras has
`steps_per_execution` for that, but then hides single batches from callbacks. So steps are grouped
only where no callback watches them.
"""

import contextlib
import functools
import math
from collections.abc import Iterator, Mapping
from typing import Any

import keras

from box_keras.geometry.numerics import Tensor
from box_keras.geometry.tracing import untuned
from box_keras.layers.fused_step import FusedStep, has_huge_boxes
from box_keras.layers.ids import trusted_ids

_MOST_STEPS = 32  # in a group
_WORK_A_GROUP = 2**27  # weights that its steps pass over together: a few tenths of a second
_LEAST_FUSED = 4  # steps in a group that repay the copying of `FusedStep`
_MOST_SHAPES = 4  # each shape of batch takes a second to compile, so further ones are not
_BATCH_HOOKS = ("on_batch_begin", "on_batch_end", "on_train_batch_begin", "on_train_batch_end")


class CompiledFit:
    """Stands in for a model's `train_function` during `fit`, on the TensorFlow backend.

    Keras still runs the loop, and the step is still the model's `train_step`, with its loss,
    metrics and optimizer. But batches wait until a group is full, or the metrics are read.

    Whatever XLA cannot compile, such as a loss that calls Python, is left to Keras's own function.
    The ids of a whole group are checked first, and no step is made from a bad one on.

    Args:
        model: A `ReadyModel`.
    """

    def __init__(self, model: Any) -> None:
        self._model = model
        # By the kind of group, and then the shapes of its batches. `None` if XLA has refused it.
        self._programs: dict[Any, dict[Any, Any]] = {}
        self._waiting: list[Any] = []
        self._source: Any = None  # an iterator, from which `_owed` batches are still to be taken
        self._owed = 0
        self._fetch: Any = None
        self._logs: dict[str, Any] = {}
        self._size, self._is_watched, self._is_huge = 1, False, False
        self._fused: FusedStep | None = None
        self.stock: Any = None  # Keras's own `train_function`, for which the programs stand

    def _suits(self) -> bool:
        """Says whether the model is one for which Keras would allow XLA, on a single device."""
        import tensorflow as tf

        model = self._model
        is_alone = model.distribute_strategy is tf.distribute.get_strategy()
        is_eager = model.run_eagerly or tf.config.functions_run_eagerly()
        can_train = bool(model.optimizer and model.trainable_weights)
        return can_train and is_alone and not (tf.distribute.has_strategy() or is_eager)

    @contextlib.contextmanager
    def installed(self, arguments: dict[str, Any], steps: int | None) -> Iterator[None]:
        """Surrounds one call of `fit`, with these arguments and so many steps an epoch."""
        import tensorflow as tf

        model, callbacks = self._model, arguments.get("callbacks")
        if not self._suits():
            yield
            return
        if not model.optimizer.built:
            model.optimizer.build(model.trainable_variables)
        model.make_train_function()
        if model.train_function is not self.stock:  # the user has asked for a new trace
            self._programs, self._fused, self.stock = {}, None, model.train_function
        self._logs = {}
        size = _most_steps(model)
        if steps:  # so that no group is much shorter than the others
            size = math.ceil(steps / math.ceil(steps / size))
        self._is_watched = any(map(_watches_batches, _listed(callbacks)))
        self._size = min(size, model.steps_per_execution) if self._is_watched else size
        self._is_huge = has_huge_boxes(model)
        data = arguments.get("x")
        if isinstance(data, tf.data.Dataset) and data.options().autotune.enabled is None:
            arguments["x"] = untuned(data)
        is_sized = (
            isinstance(data, tf.data.Dataset) and data.cardinality() != tf.data.UNKNOWN_CARDINALITY
        )
        is_counted = is_sized and _is_even(data) and model.steps_per_execution == 1 < self._size
        if not isinstance(callbacks, keras.callbacks.CallbackList):
            # Unless one has a hook for batches, Keras hands each step's logs to another thread.
            idle = keras.callbacks.LambdaCallback(on_train_batch_end=lambda batch, logs: None)
            arguments["callbacks"] = [*_listed(callbacks), idle]
        model.train_function = stand_in = self._count if is_counted else self._take
        try:
            yield
        finally:
            self._waiting, self._source, self._owed = [], None, 0
            if model.train_function == stand_in:  # unless a callback has compiled it again
                model.train_function = self.stock

    def catch_up(self) -> None:
        """Makes the steps that are waiting. While a program is being traced, none are."""
        import tensorflow as tf

        group, self._waiting, owed, self._owed = self._waiting, [], self._owed, 0
        if owed:  # one call takes them all, which is much quicker than a call for each
            self._fetch = self._fetch or tf.function(functools.partial(_fetched), autograph=False)
            self._run(self._fetch(self._source, owed, self._size), owed)
        elif group and all(isinstance(x, tf.Tensor | None) for x in keras.tree.flatten(group[0])):
            self._run(_stacked(group, self._size), len(group))
        else:
            self._run_by_keras(group)

    def _count(self, batches: Iterator[Any]) -> dict[str, Any]:
        """The `train_function` for a dataset of known length, whose batches have one shape."""
        if batches is not self._source:
            self.catch_up()
        self._source, self._owed = batches, self._owed + 1
        if self._owed == self._size or not self._logs:
            self.catch_up()
        return self._logs

    def _take(self, batches: Iterator[Any]) -> dict[str, Any]:
        """The `train_function` for any other data."""
        for at in range(self._model.steps_per_execution):
            if (batch := next(batches, None)) is None:
                if at:
                    break
                raise StopIteration
            if self._waiting and _shapes(batch) != _shapes(self._waiting[0]):
                self.catch_up()
            self._waiting.append(batch)
            if len(self._waiting) >= self._size:
                self.catch_up()
        if self._is_watched or not self._logs:
            self.catch_up()
        return self._logs

    def _run(self, stacked: Any, count: int) -> None:
        """Makes a step for each of the first `count` batches."""
        import tensorflow as tf

        programs = self._programs.setdefault((self._size, self._is_huge), {})
        is_new = (key := _shapes(stacked)) not in programs
        if is_new and len(programs) < _MOST_SHAPES:
            programs[key] = self._new_program(stacked)
        is_done = False
        try:
            if program := programs.get(key):
                is_done, logs = program(stacked, tf.constant(count))
        except Exception:  # Keras's own function then succeeds, or raises as it always would
            if not is_new:
                raise
            programs[key] = None
        if is_done:
            self._logs = {name: x if x.ndim else float(x) for name, x in logs.items()}
        else:
            self._run_by_keras([_batch_at(stacked, at) for at in range(count)])

    def _new_program(self, stacked: Any) -> Any:
        import tensorflow as tf

        if not (isinstance(stacked, tuple) and isinstance(stacked[0], Mapping)):
            return None
        if self._size >= _LEAST_FUSED:
            self._fused = self._fused or FusedStep.of(self._model)
        return tf.function(functools.partial(self._steps), jit_compile=True, autograph=False)

    def _steps(self, batches: Any, count: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
        import tensorflow as tf

        fused = self._fused if self._size >= _LEAST_FUSED else None

        def step(at: Tensor) -> tuple[Tensor]:
            batch = _batch_at(batches, at)
            if fused:
                fused(batch, self._is_huge)
            else:
                self._model.train_step(batch)
            return (at + 1,)

        is_good = self._model.ids_in_range(batches[0])
        last = tf.where(is_good, count, 0)
        with trusted_ids(), fused.on_copies() if fused else contextlib.nullcontext():
            tf.while_loop(lambda at: at < last, step, (0,), parallel_iterations=1)
        return is_good, self._model.get_metrics_result()

    def _run_by_keras(self, group: list[Any]) -> None:
        for batch in group:
            inputs = keras.utils.unpack_x_y_sample_weight(batch)[0]
            if isinstance(inputs, Mapping) and not self._model.ids_in_range(inputs):
                self._model(inputs)  # in eager mode, this names the bad id
            self._logs = self.stock(iter([batch]))


class GroupedFit:
    """Chooses `steps_per_execution` for one call of `fit`, on the JAX backend."""

    def __init__(self, model: keras.Model) -> None:
        self._model = model
        self._functions: dict[int, Any] = {}  # Keras's own, by the size of a group
        self.stock: Any = None  # the one for single steps

    @contextlib.contextmanager
    def installed(self, arguments: dict[str, Any], steps: int | None) -> Iterator[None]:
        """Surrounds a call with these arguments, to which it adds a callback."""
        model, callbacks = self._model, arguments.get("callbacks")
        sizes = (size for size in range(_most_steps(model), 0, -1) if (steps or 1) % size == 0)
        is_free = model.steps_per_execution == 1 and isinstance(callbacks, list | tuple | None)
        is_free &= not any(map(_watches_batches, _listed(callbacks)))
        if (size := next(sizes)) == 1 or not (is_free and _is_even(arguments.get("x"))):
            yield
            return

        def undo(_: Any = None) -> None:  # by then `fit` has read it, and validation has not
            model.steps_per_execution = 1

        first = keras.callbacks.LambdaCallback(on_train_begin=undo)
        arguments["callbacks"] = [first, *_listed(callbacks)]
        model.make_train_function()
        if model.train_function is not self.stock:  # the user has asked for a new trace
            self._functions, self.stock = {}, model.train_function
        model.steps_per_execution, model.train_function = size, self._functions.get(size)
        try:
            yield
        finally:
            undo()
            self._functions[size], model.train_function = model.train_function, self.stock


def _most_steps(model: keras.Model) -> int:
    return min(max(_WORK_A_GROUP // model.count_params(), 1), _MOST_STEPS)


def _listed(callbacks: Any) -> list[keras.callbacks.Callback]:
    return getattr(callbacks, "callbacks", None) or keras.tree.flatten(callbacks or [])


def _is_even(data: Any) -> bool:
    """Says whether a `tf.data.Dataset` has batches of one shape. Other data passes."""
    specs = keras.tree.flatten(getattr(data, "element_spec", []))
    are_dense = all(type(spec).__name__ == "TensorSpec" for spec in specs)
    return are_dense and all(spec.shape.is_fully_defined() for spec in specs)


def _shapes(batch: Any) -> tuple[Any, ...]:
    return tuple(x is not None and (tuple(x.shape), x.dtype) for x in keras.tree.flatten(batch))


def _stacked(group: list[Any], size: int) -> Any:
    """Repeats the last batch up to `size`, so that one program serves every count."""
    import tensorflow as tf

    def stack(*parts: Tensor) -> Tensor:
        if parts[0] is None:
            return None
        if len(parts) == size:
            return tf.stack(parts)
        # A stack of one tensor many times over trips TensorFlow's optimiser, which then warns.
        return tf.gather(tf.stack(parts), [min(at, len(parts) - 1) for at in range(size)])

    return keras.tree.map_structure(stack, *group)


def _fetched(batches: Iterator[Any], count: int, size: int) -> Any:
    return _stacked([next(batches) for _ in range(count)], size)


def _batch_at(stacked: Any, at: Any) -> Any:
    return keras.tree.map_structure(lambda x: None if x is None else x[at], stacked)


def _watches_batches(callback: keras.callbacks.Callback) -> bool:
    """A progress bar may lag, and Keras's savers do nothing within an epoch unless asked to."""
    if isinstance(callback, keras.callbacks.ProgbarLogger):
        return False
    savers = keras.callbacks.ModelCheckpoint, keras.callbacks.BackupAndRestore
    if type(callback) in savers and callback.save_freq == "epoch":
        return False
    hooks = (getattr(getattr(callback, name), "__func__", None) for name in _BATCH_HOOKS)
    return list(hooks) != [getattr(keras.callbacks.Callback, name) for name in _BATCH_HOOKS]
