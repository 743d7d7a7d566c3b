"""The paper's recipe: from a random start, on the given edges alone, stopped by dev F1."""

import math
from collections.abc import Callable
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from box_keras.errors import TrainingError
from box_keras.evaluation.labelled import dev_thresholds, labelled_counts
from box_keras.evaluation.scorer import Scorer
from box_keras.graphs.hierarchy import Hierarchy
from box_keras.layers.initializers import UniformBoxes
from box_keras.layers.regularizers import VolumeRegularizer
from box_keras.models import build_for
from box_keras.settings import Settings
from box_keras.training.dataset import EdgeSampler
from box_keras.training.monitor import Monitor
from box_keras.training.paper_settings import paper_data, paper_settings
from box_keras.training.step import CompiledStep
from box_keras.training.trained import Trained

_DEV_EVERY = 10  # epochs


def train_paper(hierarchy: Hierarchy, settings: Settings, monitor: Monitor) -> Trained:
    """Splits the hierarchy, trains, takes the thresholds from dev, and measures test F1."""
    settings = paper_settings(hierarchy, settings)
    hierarchy, split = paper_data(hierarchy, settings)
    model = paper_model(hierarchy, settings.given())
    scorer = Scorer(model)
    # A joint model is for its further relations, so those decide when to stop.
    watched = {name: split.dev[name] for name in list(split.dev)[1:] or split.dev}

    def dev_f1() -> float:
        scorer.refresh()
        if not np.isfinite(scorer.boxes).all():
            return math.nan
        return float(
            np.mean([c.f1 for _, c in dev_thresholds(scorer, hierarchy, watched).values()])
        )

    metrics = _train(model, split.train, settings.given(), dev_f1, monitor)
    scorer.refresh()
    dev = dev_thresholds(scorer, hierarchy, split.dev)
    # A relation too small to have dev pairs shares the backbone's threshold.
    thresholds = {
        name: dev.get(name, dev[hierarchy.relations[0]])[0] for name in hierarchy.relations
    }
    test = labelled_counts(scorer, hierarchy, split.test, thresholds)
    metrics["dev"] = {name: counts.as_dict() for name, (_, counts) in dev.items()}
    metrics["test"] = {name: counts.as_dict() for name, counts in test.items()}
    monitor.log({f"test_f1/{name}": counts.f1 for name, counts in test.items()})
    return Trained(model, hierarchy, thresholds, settings, metrics)


def paper_model(hierarchy: Hierarchy, use: dict[str, Any]) -> keras.Model:
    """Builds the untrained model for a complete set of the paper's settings."""
    geometry = {"temperature": use["temperature"], "beta": use["beta"]}
    regularizer = VolumeRegularizer(
        use["regularization"], use["volume_threshold"], use["volume_bound"], **geometry
    )
    return build_for(
        hierarchy.n_entities,
        len(hierarchy.relations),
        use["dim"],
        initializer=UniformBoxes(seed=use["seed"]),
        regularizer=regularizer if regularizer.strength else None,
        **geometry,
    )


def _train(
    model: keras.Model,
    train: Hierarchy,
    use: dict[str, Any],
    dev_f1: Callable[[], float],
    monitor: Monitor,
) -> dict[str, Any]:
    """Leaves the model with the weights of its best dev F1."""
    sampler = EdgeSampler(
        train.containment_graph(), train.n_entities, use["batch_size"], use["negatives"]
    )
    seeds = tf.data.Dataset.range(use["epochs"]).map(lambda epoch: tf.stack([use["seed"], epoch]))
    batches = iter(sampler.batches(seeds))
    step = CompiledStep(model, keras.optimizers.Adam(use["learning_rate"]))
    best_f1, best_epoch, best_weights = -math.inf, 0, None
    for epoch in range(1, use["epochs"] + 1):
        scalars = dict(zip(("loss", "penalty"), step.run(batches, sampler.steps), strict=True))
        is_checked = epoch % min(_DEV_EVERY, use["patience"]) == 0 or epoch == use["epochs"]
        if is_checked:
            step.sync()
            scalars["dev_f1"] = dev_f1()
        if not all(map(math.isfinite, scalars.values())):
            raise TrainingError(
                f"The loss is not finite in epoch {epoch}, so there is no model. Lower "
                f"learning_rate (now {use['learning_rate']:g}) or regularization (now "
                f"{use['regularization']:g}), or raise temperature (now {use['temperature']:g})."
            )
        monitor.step("epochs", epoch, use["epochs"], scalars)
        if is_checked and scalars["dev_f1"] > best_f1:
            best_f1, best_epoch, best_weights = scalars["dev_f1"], epoch, model.get_weights()
        elif is_checked and epoch - best_epoch >= use["patience"]:
            break
    model.set_weights(best_weights)
    return {"epochs_run": epoch, "best_epoch": best_epoch}
