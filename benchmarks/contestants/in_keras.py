"""box-keras's compiled step, and stock `model.fit` on the plain layers."""

import functools
import io
import sys
import tempfile
import threading

import numpy as np
import tensorflow as tf

import box_keras
from box_keras.graphs.joint import model_inputs
from box_keras.graphs.splits import LabelledPairs
from box_keras.training.dataset import EdgeSampler
from box_keras.training.descent import Descent
from box_keras.training.dev_check import DevCheck
from box_keras.training.methods import METHODS
from box_keras.training.monitor import Progress
from contestants.work import Work
from trainers.progress_bar import ProgressBar


class Compiled:
    """With `alone`, every epoch repeats one epoch's batches, so that no input is made."""

    def __init__(self, work: Work, alone: bool = False) -> None:
        self.descent, self._rate = Descent(work.train, work.settings), work.settings.learning_rate
        self._epochs, self._batches = self.descent.epochs(), None
        self._check: DevCheck | None = None
        if alone:
            self._batches = next(iter(self.descent.sampler.even_batches(seeds())))

    def epoch(self) -> int:
        if self._batches is None:
            next(self._epochs)
        else:
            self.descent.step.run(self._batches, 0.0, self._rate or 0.0)
        return self.descent.sampler.steps * self.descent.sampler.shape.pairs

    def log_probability(self, pairs: np.ndarray) -> np.ndarray:
        """The pairs must be the same in every call."""
        dev = {0: LabelledPairs(pairs, pairs[:0])}
        self._check = self._check or DevCheck(self.descent.step, dev, self.descent.n_entities)
        return self._check.scores(0)[0][0]


class Stock:
    def __init__(self, work: Work, jit_compile: bool | str = "auto") -> None:
        use, n, edges = work.settings.given(), work.train.n_entities, work.train.edges()
        sampler = EdgeSampler(edges, n, use["batch_size"], use["negatives"])
        self._steps, self._pairs = sampler.steps, len(edges) * (1 + use["negatives"])
        labelled = sampler.labelled_batches(seeds())
        self._data = iter(labelled.map(lambda pairs, true: (model_inputs(pairs, n, False), true)))
        self._model = METHODS["box"].build(n, 1, use)
        self._model.compile(
            METHODS["box"].optimizer(use), box_keras.BoxLoss(), jit_compile=jit_compile
        )

    def epoch(self) -> int:
        self._model.fit(self._data, steps_per_epoch=self._steps, shuffle=False, verbose=0)
        return self._pairs

    def log_probability(self, pairs: np.ndarray) -> np.ndarray:
        return np.asarray(self._model.predict_on_batch(model_inputs(pairs, 0, False)))[:, 0]


def seeds() -> tf.data.Dataset:
    return tf.data.Dataset.random(seed=1).batch(2)


class InRealFit:
    """`box_keras.fit` as the command calls it, let run for one epoch at a time.

    It has a progress bar, TensorBoard's log, checkpoints, and a dev check every ten epochs.
    """

    def __init__(self, work: Work) -> None:
        self._go, self._done = threading.Semaphore(0), threading.Semaphore(0)
        use, self._folder = work.settings.given(), tempfile.TemporaryDirectory()
        sampler = EdgeSampler(work.train.edges(), 1, use["batch_size"], use["negatives"])
        self._pairs, bar = sampler.steps * sampler.shape.pairs, ProgressBar()
        sys.stderr = io.StringIO()

        def progress(step: Progress) -> None:
            bar(step)
            self._done.release()
            self._go.acquire()

        options = use | {"patience": use["epochs"], "run_dir": self._folder.name}
        fit = functools.partial(box_keras.fit, work.train, progress=progress, **options)
        threading.Thread(target=fit, daemon=True).start()
        self._done.acquire()

    def epoch(self) -> int:
        self._go.release()
        self._done.acquire()
        return self._pairs
