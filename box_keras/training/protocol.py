"""The paper's protocol: a random start, the given edges alone, and dev data to choose by."""

import math
import time
from collections.abc import Generator
from typing import Any

import keras

from box_keras.errors import TrainingError
from box_keras.evaluation.labelled import dev_thresholds, labelled_counts
from box_keras.evaluation.sampled_pairs import sampled_pairs_report
from box_keras.evaluation.scorers import scorer_for
from box_keras.graphs.hierarchy import Hierarchy
from box_keras.graphs.splits import LabelledPairs
from box_keras.settings import Settings
from box_keras.training.defaults import completed
from box_keras.training.descent import Descent
from box_keras.training.dev_check import DevCheck
from box_keras.training.monitor import Monitor
from box_keras.training.protocol_data import protocol_split
from box_keras.training.trained import Trained

_DEV_EVERY, _MOST_CHECKS = 10, 40


class Run:
    """Trains a model, and keeps the weights that had the best dev F1.

    Args:
        train: The edges that the model may see.
        dev: Each relation's dev pairs.
        settings: Complete ones.
    """

    def __init__(self, train: Hierarchy, dev: dict[str, LabelledPairs], settings: Settings) -> None:
        self._use, self._descent = settings.given(), Descent(train, settings)
        descent, by_slot = self._descent, {train.slot(name): dev[name] for name in dev}
        self._check = DevCheck(descent.step, descent.objective, by_slot, descent.n_entities)
        self.epochs_run, self.best_epoch, self.best_f1 = 0, 0, -math.inf
        self._best: tuple[int, list[Any]] = 0, []

    def epochs(self) -> Generator[dict[str, float], None, None]:
        """Yields each epoch's loss and penalty, and now and then dev F1, until it must stop."""
        last, patience = self._use["epochs"], self._use.get("patience")
        every = min(_DEV_EVERY, patience) if patience else max(_DEV_EVERY, last // _MOST_CHECKS)
        for epoch, (loss, penalty) in enumerate(self._descent.epochs(), start=1):
            self.epochs_run, scalars = epoch, {"loss": loss, "penalty": penalty}
            is_checked = epoch % every == 0 or epoch == last
            if is_checked:
                scalars["dev_f1"] = self._dev_f1()
            if not all(map(math.isfinite, scalars.values())):
                raise self._diverged()
            yield scalars
            if is_checked and patience and epoch - self.best_epoch >= patience:
                return

    def best_model(self) -> keras.Model:
        """Ends the run."""
        choice, values = self._best
        for weight, value in zip(self._descent.step.weights, values, strict=True):
            weight.assign(value)
        self._descent.objective.settle(choice, self._check.scores(choice))
        model = self._descent.model()
        if not all(keras.ops.all(keras.ops.isfinite(weight)) for weight in model.weights):
            raise self._diverged()
        return model

    def _dev_f1(self) -> float:
        f1, choice = self._check.best()
        if f1 > self.best_f1:
            self.best_f1, self.best_epoch = f1, self.epochs_run
            self._best = choice, [weight.numpy() for weight in self._descent.step.weights]
        return f1

    def _diverged(self) -> TrainingError:
        advice = {"learning_rate": "Lower", "regularization": "or lower", "temperature": "or raise"}
        remedies = [
            f"{verb} {name} (now {self._use[name]:g})"
            for name, verb in advice.items()
            if self._use.get(name)
        ]
        return TrainingError(
            f"The loss is not finite in epoch {self.epochs_run}, so there is no model. "
            f"{', '.join(remedies)}."
        )


def train_by_protocol(hierarchy: Hierarchy, settings: Settings, monitor: Monitor) -> Trained:
    """Splits the hierarchy, trains, takes the thresholds from dev, and measures test F1."""
    settings = completed(hierarchy, settings)
    split, start = protocol_split(hierarchy, settings), time.perf_counter()
    run = Run(split.train, split.dev, settings)
    for scalars in run.epochs():
        monitor.step("epochs", run.epochs_run, settings.given()["epochs"], scalars)
    model = run.best_model()
    metrics: dict[str, Any] = {"epochs_run": run.epochs_run, "best_epoch": run.best_epoch}
    metrics["training_seconds"] = time.perf_counter() - start
    metrics["training_edges"] = {name: len(split.train.edges(name)) for name in hierarchy.relations}

    scorer = scorer_for(model)
    dev = dev_thresholds(scorer, hierarchy, split.dev)
    # A relation too small to have dev pairs shares the backbone's threshold.
    thresholds = {
        name: dev.get(name, dev[hierarchy.relations[0]])[0] for name in hierarchy.relations
    }
    test = labelled_counts(scorer, hierarchy, split.test, thresholds)
    metrics["dev"] = {name: counts.as_dict() for name, (_, counts) in dev.items()}
    metrics["test"] = {name: counts.as_dict() for name, counts in test.items()}
    metrics["all_pairs"] = sampled_pairs_report(scorer, hierarchy, thresholds)
    monitor.log({f"test_f1/{name}": counts.f1 for name, counts in test.items()})
    return Trained(model, hierarchy, thresholds, settings, metrics)
