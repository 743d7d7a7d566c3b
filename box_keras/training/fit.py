"""`fit`: from a hierarchy to a trained model that answers by name."""

import os
import warnings
from collections.abc import Callable, Sequence
from typing import Any, Literal, overload

from box_keras.core.errors import DataWarning, InputError, Option
from box_keras.geometry.tracing import require_tensorflow
from box_keras.graphs.hierarchy import Hierarchy, check_hierarchy
from box_keras.models.blueprint import BASELINES, CLASSIFIER, LINKS, PAPER, TRAINED
from box_keras.space.baseline import BaselineSpace
from box_keras.space.boxes import BoxSpace
from box_keras.space.classifier import Classifier
from box_keras.space.links import LinkSpace
from box_keras.space.loading import SPACES
from box_keras.training.classifier import fit_classifier
from box_keras.training.devices import Strategy, as_strategy, grow_memory_on_demand
from box_keras.training.links import fit_links
from box_keras.training.monitor import Monitor, Progress, Trained
from box_keras.training.recipes.faithful import train_faithful
from box_keras.training.recipes.protocol import train_by_protocol
from box_keras.training.recipes.trained import train_on_facts
from box_keras.training.settings import ANNEALED, FAITHFUL, Settings
from box_keras.training.shortfall import Shortfall, shortfall_of
from box_keras.views.tensorboard.board import Board

_RECIPES: dict[str, Callable[[Hierarchy, Settings, Monitor], Trained]] = {
    FAITHFUL: train_faithful,
    TRAINED: train_on_facts,
    PAPER: train_by_protocol,
    ANNEALED: train_by_protocol,
}


@overload
def fit(hierarchy: Hierarchy, *, recipe: Literal["links"], **options: Any) -> LinkSpace: ...
@overload
def fit(hierarchy: Hierarchy, *, recipe: Literal["classifier"], **options: Any) -> Classifier: ...
@overload
def fit(
    hierarchy: Hierarchy, *, model: Literal["box", "box_unregularized"] = "box", **options: Any
) -> BoxSpace: ...
@overload
def fit(hierarchy: Hierarchy, *, model: str, **options: Any) -> BoxSpace | BaselineSpace: ...
def fit(
    hierarchy: Hierarchy,
    *,
    run_dir: str | os.PathLike[str] | None = None,
    watch: str | Sequence[str] = (),
    progress: Callable[[Progress], None] | None = None,
    strategy: str | Strategy | None = None,
    **settings: Any,
) -> BoxSpace | BaselineSpace | LinkSpace | Classifier:
    """Embeds a hierarchy as boxes, or by the baseline that `model` names, and measures the result.

    >>> space = fit(Hierarchy.from_edges([("dog", "mammal"), ("mammal", "animal")]))
    >>> space.holds(["dog", "animal"], ["animal", "dog"]).tolist()
    [True, False]

    Args:
        hierarchy: From `read_hierarchy`, or one of `Hierarchy`'s constructors.
        run_dir: For TensorBoard's logs and a checkpoint. If it has one, the run resumes.
        watch: Entities whose boxes TensorBoard shows as they train.
        progress: Called after each step of each stage.
        strategy: `"mirrored"`, `"multi_worker"`, or such a `tf.distribute` strategy. Every worker
            returns the model.
        **settings: Such as `recipe`, `model`, `dim` and `seed`. The help of the command `fit`
            lists them all. `recipe="links"` calls `fit_links`, and `recipe="classifier"` calls
            `fit_classifier`, and each then takes that function's arguments.

    Raises:
        InputError: The data or a setting cannot be used, or `run_dir` holds another run.
        TrainingError: The loss stopped being finite.

    Warns:
        DataWarning: The model is not exact. It counts the wrong facts, and gives a remedy.
    """
    if (recipe := settings.get("recipe")) in (LINKS, CLASSIFIER):
        if (watch is not None and len(watch)) or strategy:
            raise InputError(
                f"{Option('recipe', recipe)} takes no `watch` and no `strategy`. Leave them out."
            )
        del settings["recipe"]
        other = fit_links if recipe == LINKS else fit_classifier
        return other(hierarchy, run_dir=run_dir, progress=progress, **settings)
    space, shortfall = fit_and_judge(
        hierarchy, run_dir=run_dir, watch=watch, progress=progress, strategy=strategy, **settings
    )
    if shortfall:
        warnings.warn(shortfall.words(has_run_dir=run_dir is not None), DataWarning, stacklevel=2)
    return space


def fit_and_judge(
    hierarchy: Hierarchy,
    *,
    run_dir: str | os.PathLike[str] | None = None,
    watch: str | Sequence[str] = (),
    progress: Callable[[Progress], None] | None = None,
    strategy: str | Strategy | None = None,
    announce: Callable[[str], None] | None = None,
    **settings: Any,
) -> tuple[BoxSpace | BaselineSpace, Shortfall | None]:
    """Does the work of `fit`, and leaves it to the caller to say that the model is not exact.

    Args:
        announce: Is told on which devices the weights are about to be trained.
    """
    require_tensorflow("fit")
    chosen = Settings.of(settings)
    check_hierarchy("fit", hierarchy)
    if not len(hierarchy.containment_graph()):
        raise InputError("There is nothing to embed: no edge joins two different entities.")
    if watch is not None and len(watch) and (run_dir is None or chosen.model in BASELINES):
        raise InputError("`watch` needs a `run_dir` to draw into, and a model of boxes.")
    board = None if run_dir is None else Board(run_dir, hierarchy, watch).write
    grow_memory_on_demand()
    with Monitor(progress, run_dir, as_strategy(strategy), board, announce) as monitor:
        trained = _RECIPES[str(chosen.recipe)](hierarchy, chosen, monitor)
        space = SPACES[trained.anatomy.architecture.kind](
            trained.anatomy.model, trained.hierarchy, trained.thresholds, trained.settings.given()
        )
        space.put_model_aside()
        all_pairs = trained.metrics.get("all_pairs") or space.evaluate()
        monitor.log({f"all_pairs_f1/{name}": row["f1"] for name, row in all_pairs.items()})
        monitor.show(lambda: trained.anatomy.model, is_final=True)
    space.metrics = {"all_pairs": all_pairs, **trained.metrics, "seconds": monitor.seconds}
    return space, shortfall_of(space, trained.likely_wrong, trained.advice)
