"""The default recipe: boxes that reconstruct a known hierarchy."""

import dataclasses

from box_keras.evaluation.all_pairs import AllPairs, head_samples
from box_keras.evaluation.ranking import holdout_report
from box_keras.evaluation.scorer import Scorer
from box_keras.graphs.hierarchy import Hierarchy
from box_keras.graphs.holdout import withhold_parents
from box_keras.layers.initializers import layout_table
from box_keras.layers.log_volume import DEFAULT_TEMPERATURE
from box_keras.layout.nested import DEFAULT_EPOCHS, nested_layout
from box_keras.models import build_from_table
from box_keras.settings import Settings
from box_keras.training.monitor import Monitor
from box_keras.training.trained import Trained


def train_faithful(hierarchy: Hierarchy, settings: Settings, monitor: Monitor) -> Trained:
    """Lays the boxes out, and chooses each relation's threshold by all-pairs F1."""
    seen = hierarchy
    if settings.holdout:
        seen, withheld = withhold_parents(hierarchy, settings.holdout, settings.seed)
    epochs = DEFAULT_EPOCHS if settings.epochs is None else settings.epochs
    temperature = settings.temperature or DEFAULT_TEMPERATURE

    def report(stage: str, step: int, total: int, f1: float) -> None:
        monitor.step(stage, step, total, {"layout_f1": 100 * f1})

    layout = nested_layout(
        seen.containment_graph(),
        seen.n_nodes,
        seen.n_entities,
        settings.dim,
        epochs,
        settings.seed,
        report,
    )
    model = build_from_table(layout_table(layout), len(seen.relations), temperature=temperature)
    scorer, (heads, _) = Scorer(model), head_samples(seen.n_entities, settings.seed)
    thresholds = {
        relation: AllPairs(scorer, seen, relation, heads).best_threshold()
        for relation in seen.relations
    }
    metrics = (
        {"holdout": holdout_report(scorer, hierarchy, seen, withheld)} if settings.holdout else {}
    )
    used = dataclasses.replace(
        settings, dim=layout.lower.shape[1], epochs=epochs, temperature=temperature
    )
    return Trained(model, seen, thresholds, used, metrics)
