"""`BoxSpace`: trained boxes that answer by name."""

import functools
from collections.abc import Iterable

import numpy as np

from box_keras.errors import InputError
from box_keras.graphs import joint
from box_keras.layout.hard_boxes import overlap
from box_keras.models import Anatomy
from box_keras.scoring.box_scorer import BoxScorer
from box_keras.space.base import OneOrMany, Space

Matches = dict[str, float]
"""Entity ids and their probabilities, nearest in volume first."""

_FARTHEST = 1e25  # farther out, a score may overflow float32


class BoxSpace(Space[BoxScorer]):
    """Named boxes. `fit` and `load` return one.

    `BoxSpace(model, hierarchy)` wraps a model that you built or composed of the box layers, and
    trained. `Space` explains the arguments, and has the questions that need no boxes.
    """

    @property
    def boxes(self) -> np.ndarray:
        """Every entity's own box, shape `(n_entities, 2, dim)`: minimum corner, maximum corner."""
        return self.relation_boxes()

    def relation_boxes(self, relation: str | None = None) -> np.ndarray:
        """Returns, for every entity x, the box of the things that have this relation to x."""
        nodes = self.hierarchy.tail_nodes(relation)
        return self._scorer.boxes[nodes.start : nodes.stop]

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
        self, conditions: Iterable[str | tuple[str, str]] = (), **by_relation: OneOrMany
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
        shared = functools.reduce(overlap, [self.box(tail, relation) for relation, tail in wanted])
        least = min(self.thresholds[relation] for relation, _ in wanted)
        nodes, probability = self._scorer.inside(shared, self.hierarchy.n_entities, least)
        return self._matches(nodes, probability, shared, [self._number(tail) for _, tail in wanted])

    def _new_scorer(self, anatomy: Anatomy) -> BoxScorer:
        if not anatomy.architecture.has_boxes:
            raise InputError("The model is a baseline, and has no boxes. Use BaselineSpace.")
        scorer = BoxScorer(anatomy)
        if not (np.abs(scorer.boxes) < _FARTHEST).all():
            raise InputError(
                f"The model has boxes that are not finite, or reach beyond {_FARTHEST:g}. "
                "Train at a lower rate."
            )
        scorer.boxes.flags.writeable = False
        return scorer

    def _matches(
        self, nodes: np.ndarray, probability: np.ndarray, near: np.ndarray, left_out: list[int]
    ) -> Matches:
        entities, volume = joint.entity_of(nodes, len(self.names)), self._scorer.log_volume
        order = nearest_first(entities, volume(self._scorer.boxes[nodes]), volume(near[None]))
        order = order[~np.isin(entities[order], left_out)]
        found = (self.names[entity] for entity in entities[order].tolist())
        return dict(zip(found, probability[order].tolist(), strict=True))

    def _either(self, entity: str, forward: str, backward: str) -> Matches:
        if not {forward, backward} & set(self.relations):
            known = ", ".join(self.relations)
            raise InputError(f"This model has neither has_part nor part_of, only {known}.")
        found = self.ancestors(entity, forward) if forward in self.relations else {}
        return found | (self.descendants(entity, backward) if backward in self.relations else {})


def nearest_first(entities: np.ndarray, log_volumes: np.ndarray, asked: np.ndarray) -> np.ndarray:
    """Returns the order of every list of answers: by distance in log volume, then by number."""
    return np.lexsort((entities, np.abs(log_volumes - asked)))
