"""`BoxSpace`: a trained model that answers by name."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import keras
import numpy as np

from box_keras import checks
from box_keras.errors import InputError
from box_keras.evaluation.all_pairs import AllPairs, all_pairs_report, head_samples
from box_keras.evaluation.missing import likely_missing
from box_keras.evaluation.scorer import Scorer
from box_keras.export.record import Record
from box_keras.export.saved_model import read_model, write_model
from box_keras.graphs.hierarchy import Hierarchy
from box_keras.models import EMBEDDING, SCORE

Names = str | Sequence[str]
Matches = dict[str, float]
"""Entity ids and their probabilities, nearest in volume first."""


class Fact(NamedTuple):
    """A sentence about two entities, and the model's probability for it."""

    head: str
    relation: str
    tail: str
    probability: float


class BoxSpace:
    """Named boxes. `fit` and `load` return one; it can also wrap a model that you trained.

    An entity is named by its id, or by a label that only it has; an unknown name raises
    `InputError` with suggestions. `relation=None` means the first relation, usually `is_a`.
    Every probability comes from the boxes, through the model's own score layer.

    Args:
        model: From `build_model` or `build_joint_model`. After training it further, call `refresh`.
        hierarchy: Names the model's entities and relations.
        thresholds: For each relation, the least probability at which a fact holds; 0.5 if left out.
        settings: How the model was trained.
        metrics: What was measured.
    """

    def __init__(
        self,
        model: keras.Model,
        hierarchy: Hierarchy,
        thresholds: Mapping[str, float] | None = None,
        settings: Mapping[str, Any] | None = None,
        metrics: Mapping[str, Any] | None = None,
    ) -> None:
        self.model, self.hierarchy = model, hierarchy
        self.settings, self.metrics = dict(settings or {}), dict(metrics or {})
        self.thresholds = dict.fromkeys(hierarchy.relations, 0.5)
        for relation, value in (thresholds or {}).items():
            self.thresholds[self._relation(relation)] = checks.positive("threshold", value, most=1)
        self._take_snapshot()

    @property
    def names(self) -> tuple[str, ...]:
        """The entities' ids, in the order of `boxes`."""
        return self.hierarchy.names

    @property
    def relations(self) -> tuple[str, ...]:
        return self.hierarchy.relations

    @property
    def dim(self) -> int:
        return self._scorer.boxes.shape[2]

    @property
    def boxes(self) -> np.ndarray:
        """Every entity's own box, shape `(n_entities, 2, dim)`: minimum corner, maximum corner."""
        return self.relation_boxes()

    def relation_boxes(self, relation: str | None = None) -> np.ndarray:
        """Returns, for every entity x, the box of the things that have this relation to x."""
        nodes = self.hierarchy.tail_nodes(relation)
        return self._scorer.boxes[nodes.start : nodes.stop]

    def label(self, entity: str) -> str:
        """Returns an entity's label, or `""`."""
        return self.hierarchy.labels[self._number(entity)]

    def box(self, entity: str, relation: str | None = None) -> np.ndarray:
        """Returns one row of `relation_boxes`, shape `(2, dim)`."""
        return self.relation_boxes(relation)[self._number(entity)]

    def log_volume(self, entity: str, relation: str | None = None) -> float:
        return float(self._scorer.log_volume(self.box(entity, relation)[None])[0])

    def volume(self, entity: str, relation: str | None = None) -> float:
        """Returns the soft volume of `box`. It orders entities by generality; it is no count.

        At hundreds of dimensions it can be infinite, which `log_volume` never is.
        """
        with np.errstate(over="ignore"):
            return float(np.exp(self.log_volume(entity, relation)))

    def log_probability(
        self, heads: Names, tails: Names, relation: Names | None = None
    ) -> np.ndarray:
        """Returns log P for each fact. It still ranks the facts whose probability rounds to 0.

        Each argument is a list, all of one length, or one name that goes with every fact.
        """
        pairs = self._pairs(heads, tails, relation)
        log_p = self._scorer.log_probability(pairs.reshape(-1, 2)).reshape(pairs.shape[:-1])
        return np.where(pairs[..., 0] == pairs[..., 1], np.float32(0), log_p)[()]

    def probability(self, heads: Names, tails: Names, relation: Names | None = None) -> np.ndarray:
        """Returns the probability of each `head relation tail`. See `log_probability`."""
        return np.exp(self.log_probability(heads, tails, relation))

    def holds(self, heads: Names, tails: Names, relation: Names | None = None) -> np.ndarray:
        """Says for each fact whether its probability reaches the relation's threshold."""
        thresholds = np.array([self.thresholds[name] for name in self.relations], dtype=np.float32)
        return self.probability(heads, tails, relation) >= thresholds[self._slots(relation)]

    def ancestors(self, entity: str, relation: str | None = None) -> Matches:
        """Returns every other x for which `entity relation x` holds."""
        number, tails = self._number(entity), self.hierarchy.tail_nodes(relation)
        least = self.thresholds[self._relation(relation)]
        ((pairs, probability),) = self._scorer.above(np.array([number]), tails, least)
        return self._matches(pairs[:, 1], probability, self.boxes[number], [number])

    def descendants(self, entity: str, relation: str | None = None) -> Matches:
        """Returns every other x for which `x relation entity` holds."""
        return self.matching([(self._relation(relation), entity)])

    def parts(self, entity: str) -> Matches:
        """Returns every x for which `entity has_part x` or `x part_of entity` holds."""
        return self._either(entity, forward="has_part", backward="part_of")

    def wholes(self, entity: str) -> Matches:
        """Returns every x for which `entity part_of x` or `x has_part entity` holds."""
        return self._either(entity, forward="part_of", backward="has_part")

    def matching(
        self, conditions: Iterable[str | tuple[str, str]] = (), **by_relation: Names
    ) -> Matches:
        """Returns the other entities inside the intersection of several boxes.

        `matching(is_a=["pet", "feline"])` is what is both, and `matching(is_a="vehicle",
        has_part="wheel")` mixes relations. `conditions` lists (relation, tail) pairs instead, or
        plain names for the first relation.
        """
        listed = [conditions] if isinstance(conditions, str) else conditions
        wanted = [(self.relations[0], one) if isinstance(one, str) else one for one in listed]
        for relation, tails in by_relation.items():
            wanted += [(relation, tail) for tail in np.atleast_1d(np.array(tails, dtype=object))]
        if not wanted:
            raise InputError('Give at least one condition, such as is_a="animal".')
        shared = self._scorer.intersection([self.box(tail, relation) for relation, tail in wanted])
        least = min(self.thresholds[relation] for relation, _ in wanted)
        nodes, probability = self._scorer.inside(shared, self.hierarchy.n_entities, least)
        return self._matches(nodes, probability, shared, [self._number(tail) for _, tail in wanted])

    def missing_facts(
        self, entity: str | None = None, relation: str | None = None, limit: int = 20
    ) -> list[Fact]:
        """Returns the best-scoring facts that the data does not imply, of one head or all."""
        name, limit = self._relation(relation), checks.whole("limit", limit)
        heads = np.arange(len(self.names)) if entity is None else np.array([self._number(entity)])
        return self._facts(name, *likely_missing(self._scorer, self.hierarchy, name, heads, limit))

    def evaluate(self, all_heads: bool = False) -> dict[str, dict[str, float]]:
        """Returns each relation's all-pairs F1, precision and recall, in percent.

        Above 20,000 entities the heads are a seeded sample of 10,000, unless `all_heads` is set.
        """
        return all_pairs_report(
            self._scorer, self.hierarchy, self.thresholds, self._heads(all_heads)
        )

    def wrong_facts(self, all_heads: bool = False) -> Iterator[tuple[Fact, bool]]:
        """Yields each fact that `evaluate` counts as wrong, and whether it is in truth true."""
        for relation, threshold in self.thresholds.items():
            measure = AllPairs(self._scorer, self.hierarchy, relation, self._heads(all_heads))
            for wrong in measure.wrong_pairs(threshold):
                facts = self._facts(relation, wrong.pairs, wrong.probability)
                yield from zip(facts, wrong.truth.tolist(), strict=True)

    def refresh(self) -> None:
        """Catches up with `model`. If its boxes have moved, `metrics` are measured anew."""
        if not np.array_equal(self.model.get_layer(EMBEDDING).boxes, self._scorer.boxes):
            self._take_snapshot()
            self.metrics = {"all_pairs": self.evaluate()}

    def export(self, folder: str | os.PathLike[str]) -> Path:
        """Writes the model as a SavedModel, the next version in `folder`, and returns its path."""
        self.refresh()
        score = self.model.get_layer(SCORE)
        geometry = {"temperature": score.temperature, "beta": score.beta}
        record = Record(self.hierarchy, self.thresholds, geometry, self.settings, self.metrics)
        return write_model(folder, self.model, record)

    def __repr__(self) -> str:
        relations = ", ".join(self.relations)
        return f"<BoxSpace of {len(self.names):,} entities, dim {self.dim}: {relations}>"

    def _take_snapshot(self) -> None:
        scorer = Scorer(self.model)
        if len(scorer.boxes) != self.hierarchy.n_nodes:
            raise InputError(
                f"The model has {len(scorer.boxes)} boxes, but the hierarchy needs "
                f"{self.hierarchy.n_nodes}: one for each entity and relation."
            )
        if not np.isfinite(scorer.boxes).all():
            raise InputError("The model has boxes that are not finite. Train at a lower rate.")
        scorer.boxes.flags.writeable = False
        self._scorer = scorer

    def _number(self, entity: str) -> int:
        return int(self.hierarchy.index.numbers([entity])[0])

    def _relation(self, relation: str | None) -> str:
        return self.relations[self.hierarchy.slot(relation)]

    def _slots(self, relation: Names | None) -> np.ndarray:
        if relation is None or isinstance(relation, str):
            return np.array(self.hierarchy.slot(relation))
        return np.array([self.hierarchy.slot(name) for name in relation], dtype=int)

    def _pairs(self, heads: Names, tails: Names, relation: Names | None) -> np.ndarray:
        head, tail = (
            np.array(self._number(names))
            if isinstance(names, str) or not isinstance(names, Iterable)
            else self.hierarchy.index.numbers(names)
            for names in (heads, tails)
        )
        slot = self._slots(relation)
        lengths = [len(column) for column in (head, tail, slot) if column.ndim]
        if len(set(lengths)) > 1:
            raise InputError(
                f"The lists of names must have one length. Received lengths: {lengths}"
            )
        return np.stack(np.broadcast_arrays(head, slot * len(self.names) + tail), axis=-1)

    def _heads(self, all_heads: bool) -> np.ndarray:
        sample = head_samples(len(self.names), self.settings.get("seed", 0))[1]
        return np.arange(len(self.names)) if all_heads else sample

    def _matches(
        self, nodes: np.ndarray, probability: np.ndarray, near: np.ndarray, left_out: list[int]
    ) -> Matches:
        entities, volume = nodes % len(self.names), self._scorer.log_volume
        order = np.lexsort(
            (entities, np.abs(volume(self._scorer.boxes[nodes]) - volume(near[None])))
        )
        order = order[~np.isin(entities[order], left_out)]
        found = (self.names[entity] for entity in entities[order].tolist())
        return dict(zip(found, probability[order].tolist(), strict=True))

    def _either(self, entity: str, forward: str, backward: str) -> Matches:
        if not {forward, backward} & set(self.relations):
            known = ", ".join(self.relations)
            raise InputError(f"This model has neither has_part nor part_of, only {known}.")
        found = self.ancestors(entity, forward) if forward in self.relations else {}
        return found | (self.descendants(entity, backward) if backward in self.relations else {})

    def _facts(self, relation: str, pairs: np.ndarray, probability: np.ndarray) -> list[Fact]:
        named = zip(self.hierarchy.named(pairs), probability.tolist(), strict=True)
        return [Fact(head, relation, tail, p) for (head, tail), p in named]


def load(folder: str | os.PathLike[str]) -> BoxSpace:
    """Opens the newest version in a model's folder, or the one version that `folder` is.

    Raises:
        InputError: There is no export, or it is damaged, or its format is newer than this package.
    """
    model, record = read_model(folder)
    space = BoxSpace(model, record.hierarchy, record.thresholds, record.settings, record.metrics)
    space.ancestors(space.names[0])  # builds the indexes, so that the first question is quick too
    return space
