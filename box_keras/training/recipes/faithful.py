"""The default recipe: boxes that reconstruct a known hierarchy."""

import dataclasses

import numpy as np

from box_keras.core.storage import State
from box_keras.geometry.boxes import LAYOUT_TEMPERATURE
from box_keras.graphs.hierarchy import Hierarchy
from box_keras.layers.initializers import layout_table
from box_keras.layout.hard_boxes import sides
from box_keras.layout.nested import DEFAULT_EPOCHS, MAX_DIM, USUAL_DIM, Layout, Nesting
from box_keras.layout.order_graph import LARGE_CORE
from box_keras.models.anatomy import Anatomy, boxes_from_table
from box_keras.scoring.all_pairs import SAMPLE_HEADS, AllPairs, check_measurable, head_samples
from box_keras.scoring.box_scorer import BoxScorer
from box_keras.training.checkpoints import plan_of
from box_keras.training.monitor import Monitor, Trained
from box_keras.training.settings import Settings

_LOWEST_THRESHOLD = 0.5
_STRICT_THRESHOLD = 0.9999  # a false fact that passes this is too near 1 for any threshold


def train_faithful(hierarchy: Hierarchy, settings: Settings, monitor: Monitor) -> Trained:
    """Lays the boxes out, and chooses each relation's threshold by all-pairs F1."""
    settings = dataclasses.replace(
        settings,
        epochs=DEFAULT_EPOCHS if settings.epochs is None else settings.epochs,
        temperature=settings.temperature or LAYOUT_TEMPERATURE,
    )
    heads, reported = head_samples(hierarchy.n_entities, settings.seed)
    check_measurable(hierarchy, reported)
    nesting = _nested(
        hierarchy, settings, monitor, monitor.resume(lambda: plan_of(hierarchy, settings))
    )

    def judged(layout: Layout) -> tuple[Anatomy, dict[str, float], bool, list[np.ndarray]]:
        """Returns the model, its thresholds, whether it is likely wrong, and its near misses."""
        anatomy = boxes_from_table(
            layout_table(layout),
            len(hierarchy.relations),
            temperature=settings.temperature,
            beta=0.0,
        )
        scorer = BoxScorer(anatomy.snapshot())
        thresholds = {
            relation: AllPairs(scorer, hierarchy, relation, heads).best_threshold(_LOWEST_THRESHOLD)
            for relation in hierarchy.relations
        }
        likely_wrong, misses = not nesting.is_exact, []
        if nesting.is_exact and len(heads) < hierarchy.n_entities:
            for relation, sampled in thresholds.items():
                threshold, failing = _for_wide_heads(scorer, hierarchy, relation, sampled)
                thresholds[relation], likely_wrong = threshold, likely_wrong or bool(failing)
                for wrong in failing.wrong_pairs(_STRICT_THRESHOLD) if failing else ():
                    misses += list(hierarchy.fact_nodes(wrong.pairs[~wrong.truth], relation))
        return anatomy, thresholds, likely_wrong, misses

    anatomy, thresholds, likely_wrong, misses = judged(layout := nesting.layout())
    if misses:
        anatomy, thresholds, likely_wrong, _ = judged(layout.with_gaps(np.array(misses)))
    dim = anatomy.architecture.dim
    advice = _advice(settings, dim, hierarchy.n_nodes, nesting.is_exact)
    used = dataclasses.replace(settings, dim=dim)
    return Trained(anatomy, hierarchy, thresholds, used, {}, likely_wrong, advice)


def _nested(data: Hierarchy, settings: Settings, monitor: Monitor, state: State | None) -> Nesting:
    graph = data.containment_graph(), data.n_nodes, data.n_entities
    nesting = Nesting(*graph, settings.dim, settings.given()["epochs"], settings.seed, state)
    with monitor.saving(nesting.state) as pause:
        for step in nesting.steps():
            monitor.step(step.stage, step.done, step.most, {"layout_f1": 100 * step.f1})
            pause()
    return nesting


def _for_wide_heads(
    scorer: BoxScorer, data: Hierarchy, relation: str, threshold: float
) -> tuple[float, AllPairs | None]:
    """Raises a sample's threshold if other heads need that. Also returns them, if they still fail.

    In an exact layout a head leaves a false tail by a whole unit. So it can pass only if a side is
    so long that a unit is less than the share that the threshold forgives.
    """
    longest = sides(scorer.boxes[: data.n_entities]).max(axis=1)
    wide = np.flatnonzero(longest * (1 - threshold) > 0.5)
    wide = wide[np.argsort(-longest[wide], kind="stable")[:SAMPLE_HEADS]]
    measure = AllPairs(scorer, data, relation, wide)
    if not measure.counts(threshold).false_positives:
        return threshold, None
    threshold = max(threshold, measure.best_threshold(_LOWEST_THRESHOLD))
    return threshold, measure if measure.counts(threshold).false_positives else None


def _advice(settings: Settings, dim: int, n_nodes: int, is_exact: bool) -> dict[str, float | None]:
    advice: dict[str, float | None] = {}
    if (settings.temperature or 0) > LAYOUT_TEMPERATURE:
        advice["temperature"] = None
    if settings.dim and dim < (MAX_DIM if n_nodes <= LARGE_CORE else USUAL_DIM):
        advice["dim"] = None
    elif not is_exact:
        advice["dim"] = 2 * dim
    return advice
