"""`BoxSpace`: trained boxes that answer by name."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from box_keras.core import checks
from box_keras.core.errors import InputError
from box_keras.geometry import boxes
from box_keras.models.blueprint import Snapshot
from box_keras.scoring.box_scorer import BoxScorer
from box_keras.space.base import Space, current
from box_keras.space.facts import Facts
from box_keras.space.named import OneOrMany, as_list

Matches = dict[str, float]
"""Entity ids and their probabilities, nearest in volume first."""

Conditions = Mapping[str, OneOrMany] | Iterable[str | tuple[str, str]]
"""Tails by relation, or (relation, tail) pairs, or plain names for the first relation."""

_FARTHEST = 1e25  # farther out, a score may overflow float32


class BoxSpace(Space[BoxScorer]):
    """A model of boxes that answers questions by name. `fit` and `load` return one.

    `BoxSpace(model, hierarchy)` wraps a Keras model that you have trained. It works on any backend,
    and follows that model: after further training, its answers and exports have the new weights.

    Name an entity by its id, or by a label that only it has. An unknown name raises `InputError`
    with suggestions. `relation=None` means the first relation, usually `is_a`. Every probability
    is the model's own, except that an entity against itself always has 1.

    >>> from box_keras import Hierarchy, fit
    >>> cars = Hierarchy.from_facts([("sedan", "is_a", "car"), ("car", "has_part", "door")])
    >>> space = BoxSpace(fit(cars).model, cars)
    >>> list(space.ancestors("sedan")), list(space.parts("sedan"))
    (['car'], ['door'])

    Args:
        model: From a builder such as `build_joint_model`, or composed of the box layers.
        hierarchy: Names the model's entities and relations.
        thresholds: For each relation, the least probability at which a fact holds. One that is
            left out is chosen for the best all-pairs F1, when it is first needed.
        settings: How the model was trained.
        metrics: What was measured.
    """

    @property
    def boxes(self) -> np.ndarray:
        """Every entity's own box, shape `(n_entities, 2, dim)`: minimum corner, maximum corner."""
        return self.relation_boxes()

    @current
    def relation_boxes(self, relation: str | None = None) -> np.ndarray:
        """Returns, for every entity x, the box of the things that have this relation to x."""
        nodes = self.hierarchy.tail_nodes(relation)
        return self._scorer.boxes[nodes.start : nodes.stop]

    def box(self, entity: str, relation: str | None = None) -> np.ndarray:
        """Returns one row of `relation_boxes`, shape `(2, dim)`."""
        return self.relation_boxes(relation)[self._number(entity)]

    @current
    def log_volume(self, entity: str, relation: str | None = None) -> float:
        """Returns the logarithm of `volume`."""
        return float(self._scorer.log_volume(self.box(entity, relation)[None])[0])

    def volume(self, entity: str, relation: str | None = None) -> float:
        """Returns the soft volume of `box`. It orders entities by generality; it is no count.

        At hundreds of dimensions it can be infinite, which `log_volume` never is.
        """
        with np.errstate(over="ignore"):
            return float(np.exp(self.log_volume(entity, relation)))

    def ancestors(self, entity: str, relation: str | None = None) -> Matches:
        """Returns every other x for which `entity relation x` holds."""
        return self._related(entity, relation, upward=True)

    def descendants(self, entity: str, relation: str | None = None) -> Matches:
        """Returns every other x for which `x relation entity` holds."""
        return self._related(entity, relation, upward=False)

    def parents(self, entity: str, relation: str | None = None) -> Matches:
        """Returns the direct `ancestors`: those that do not follow from two other facts that hold.

        So a part that the entity inherits is not among them. The members of a cycle are each
        other's parents, and share all their parents and children.
        """
        return self._related(entity, relation, upward=True, direct=True)

    def children(self, entity: str, relation: str | None = None) -> Matches:
        """Returns every x that has the entity among its `parents`."""
        return self._related(entity, relation, upward=False, direct=True)

    @current
    def common_ancestors(self, entities: OneOrMany, relation: str | None = None) -> Matches:
        """Returns the `ancestors` of all these, the smallest first, each with its least P."""
        numbers, slot = (
            self._numbers(as_list(entities)),
            self.hierarchy.slot(relation),
        )
        if not len(numbers):
            raise InputError('Give at least one entity, such as ["dog", "cat"].')
        facts = self._facts_that_hold()
        shared, least = facts.around(numbers[0], slot, upward=True)
        for number in numbers[1:]:
            found, probability = facts.around(number, slot, upward=True)
            shared, old, new = np.intersect1d(shared, found, return_indices=True)
            least = np.minimum(least[old], probability[new])
        order = np.lexsort((shared, self._scorer.log_volume(self.relation_boxes(relation)[shared])))
        return self._named(shared[order], least[order])

    @current
    def similar(self, entity: str, limit: int = 10) -> Matches:
        """Returns the entities most like this one, the best first, each with a score up to 1.

        The score is the share of the two entities' `ancestors` that both have, so siblings come
        first, though their boxes may not meet. Among equals, the boxes' overlap decides. Only the
        entities a few `parents` and `children` away are compared.
        """
        number, limit = self._number(entity), checks.whole("limit", limit)
        return self._named(*self._facts_that_hold().similar(number, limit))

    def parts(self, entity: str) -> Matches:
        """Returns every x for which `entity has_part x` or `x part_of entity` holds."""
        return self._either(entity, forward="has_part", backward="part_of")

    def wholes(self, entity: str) -> Matches:
        """Returns every x for which `entity part_of x` or `x has_part entity` holds."""
        return self._either(entity, forward="part_of", backward="has_part")

    @current
    def matching(
        self,
        conditions: Conditions = (),
        *,
        without: Conditions | None = None,
        **by_relation: OneOrMany,
    ) -> Matches:
        """Returns the other entities of which every condition holds, and none of `without`.

        `matching(is_a=["pet", "feline"])` is what is both, and `matching(is_a="vehicle",
        without={"has_part": "wheel"})` mixes relations. `conditions` and `without` take tails by
        relation, (relation, tail) pairs, or plain names for the first relation.

        Each probability is that of the intersection of the conditions' boxes.
        """
        wanted = list(dict.fromkeys(self._conditions(conditions) + self._conditions(by_relation)))
        unwanted = self._conditions(() if without is None else without)
        if not wanted:
            raise InputError('Give at least one condition, such as is_a="animal".')
        facts = self._facts_that_hold()
        tails = self._scorer.boxes[[facts.node(*one) for one in wanted]]
        slot, tail = wanted.pop(np.argmin(self._scorer.log_volume(tails)))
        found, probability = facts.around(tail, slot, upward=False)
        is_kept = ~np.isin(found, [tail for _, tail in wanted])
        for group, answer in (wanted, True), (unwanted, False):
            for slot, tail in group:
                is_kept[is_kept] = facts.hold(found[is_kept], slot, tail) == answer
        found, probability, shared = found[is_kept], probability[is_kept], tails[0]
        if wanted:
            corners = boxes.intersection_along(boxes.unstack(tails), self.architecture.beta, 0)
            shared = boxes.stack(corners)
            probability = np.exp(self._scorer.of_boxes(self.boxes[found], shared[None]))
        return self._nearest(found, probability, self.boxes, shared)

    def _new_scorer(self, snapshot: Snapshot) -> BoxScorer:
        if not snapshot.architecture.has_boxes:
            raise InputError("The model is a baseline, and has no boxes. Use BaselineSpace.")
        scorer = BoxScorer(snapshot)
        if not -_FARTHEST < scorer.boxes.min() <= scorer.boxes.max() < _FARTHEST:
            raise InputError(
                f"The model has boxes that are not finite, or reach beyond {_FARTHEST:g}. "
                "Train at a lower rate."
            )
        scorer.boxes.flags.writeable = False
        return scorer

    def _facts_that_hold(self) -> Facts:
        least = [self.thresholds[relation] for relation in self.relations]
        return Facts(self._scorer, self.hierarchy, least)

    @current
    def _related(
        self, entity: str, relation: str | None, upward: bool, direct: bool = False
    ) -> Matches:
        number, slot = self._number(entity), self.hierarchy.slot(relation)
        facts, heads, tails = self._facts_that_hold(), self.boxes, self.relation_boxes(relation)
        found = (facts.direct if direct else facts.around)(number, slot, upward)
        own, others = (heads, tails) if upward else (tails, heads)
        return self._nearest(*found, others, own[number])

    def _conditions(self, given: Conditions) -> list[tuple[int, int]]:
        """Returns the slot and the tail of each."""
        if isinstance(given, Mapping):
            given = [(name, tail) for name, tails in given.items() for tail in as_list(tails)]
        pairs: list[Any] = [
            [None, one] if isinstance(one, str) else as_list(one) for one in as_list(given)
        ]
        if odd := [pair for pair in pairs if len(pair) != 2]:
            raise InputError(f"A condition is a name, or (relation, name). Received: {odd[0]}")
        return [(self.hierarchy.slot(name), self._number(tail)) for name, tail in pairs]

    def _nearest(
        self, entities: np.ndarray, probability: np.ndarray, table: np.ndarray, near: np.ndarray
    ) -> Matches:
        volume = self._scorer.log_volume
        order = nearest_first(entities, volume(table[entities]), volume(near[None]))
        return self._named(entities[order], probability[order])

    def _named(self, entities: np.ndarray, values: np.ndarray) -> Matches:
        return dict(zip((self.names[at] for at in entities.tolist()), values.tolist(), strict=True))

    def _either(self, entity: str, forward: str, backward: str) -> Matches:
        if not {forward, backward} & set(self.relations):
            known = ", ".join(self.relations)
            raise InputError(f"This model has neither has_part nor part_of, only {known}.")
        found = self.ancestors(entity, forward) if forward in self.relations else {}
        return found | (self.descendants(entity, backward) if backward in self.relations else {})


def nearest_first(entities: np.ndarray, log_volumes: np.ndarray, asked: np.ndarray) -> np.ndarray:
    """Returns the order of every list of answers: by distance in log volume, then by number."""
    return np.lexsort((entities, np.abs(log_volumes - asked)))
