"""The default recipe: boxes that reconstruct a known hierarchy."""

import dataclasses

from box_keras.graphs.hierarchy import Hierarchy
from box_keras.graphs.splits import withhold_parents
from box_keras.layers.initializers import layout_table
from box_keras.layers.log_volume import DEFAULT_TEMPERATURE
from box_keras.layout.nested import DEFAULT_EPOCHS, Layout, Nesting
from box_keras.models import boxes_from_table
from box_keras.scoring.all_pairs import AllPairs, head_samples
from box_keras.scoring.box_scorer import BoxScorer
from box_keras.scoring.holdout import holdout_report
from box_keras.settings import Settings
from box_keras.storage import State
from box_keras.training.checkpoints import plan_of
from box_keras.training.monitor import Monitor
from box_keras.training.recipes.trained import Trained


def train_faithful(hierarchy: Hierarchy, settings: Settings, monitor: Monitor) -> Trained:
    """Lays the boxes out, and chooses each relation's threshold by all-pairs F1."""
    seen = hierarchy
    if settings.holdout:
        seen, withheld = withhold_parents(hierarchy, settings.holdout, settings.seed)
    settings = dataclasses.replace(
        settings,
        epochs=DEFAULT_EPOCHS if settings.epochs is None else settings.epochs,
        temperature=settings.temperature or DEFAULT_TEMPERATURE,
    )
    state = monitor.resume(lambda: plan_of(hierarchy, settings))
    anatomy = boxes_from_table(
        layout_table(_layout(seen, settings, monitor, state)),
        len(seen.relations),
        temperature=settings.temperature,
    )
    scorer, (heads, _) = BoxScorer(anatomy), head_samples(seen.n_entities, settings.seed)
    thresholds = {
        relation: AllPairs(scorer, seen, relation, heads).best_threshold()
        for relation in seen.relations
    }
    metrics = (
        {"holdout": holdout_report(scorer, hierarchy, seen, withheld)} if settings.holdout else {}
    )
    used = dataclasses.replace(settings, dim=anatomy.architecture.dim)
    return Trained(anatomy, seen, thresholds, used, metrics)


def _layout(data: Hierarchy, settings: Settings, monitor: Monitor, state: State | None) -> Layout:
    graph = data.containment_graph(), data.n_nodes, data.n_entities
    nesting = Nesting(*graph, settings.dim, settings.given()["epochs"], settings.seed, state)
    with monitor.saving(nesting.state) as pause:
        for step in nesting.steps():
            monitor.step(step.stage, step.done, step.most, {"layout_f1": 100 * step.f1})
            pause()
    return nesting.layout()
