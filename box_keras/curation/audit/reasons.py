"""Puts the evidence for a parent into plain words. Each clause can be checked in the data."""

from collections.abc import Iterator

import numpy as np

from box_keras.core.messages import quoted
from box_keras.curation.audit.judge import NOTHING, Judge
from box_keras.curation.parents.structure import among, row
from box_keras.graphs.edges import neighbours

_MOST_CLAUSES, _NEIGHBOURS = 3, 10
_ALIKE, _CLEARLY = 0.5, 0.05  # a cosine, and a difference between two
_NAMINGS = {
    "ends_name": "its name ends in {}",
    "ends_last_word": "its name ends in {}",
    "inside_name": "its name contains {}",
    "in_definition": "its definition mentions {}",
}


class Reasons:
    """Explains the verdicts on one entity."""

    def __init__(self, judge: Judge, relation: str, entity: int) -> None:
        self._evidence, self._graph = judge.evidence, judge.evidence.structure
        self._query, self._found = judge.query(entity), judge.candidates(entity)
        self._entity, self._hidden = entity, judge.evidence.hidden(entity)
        self._stated, self._relation = row(self._graph.parents, entity), relation
        self._under = "under" if self._graph.is_backbone else relation
        nearest = self._query.reading.nearest[0]
        nearest = nearest[~among(nearest, self._hidden)][:_NEIGHBOURS]
        self._nearest = nearest[self._alike(nearest) > 0]
        self._similar = f"the {len(self._nearest)} most similar entities"
        self._similar += " outside its own branch" * (len(self._hidden) > 1)

    def supports(self, instead: int, tail: int) -> bool:
        """Says whether anything that can be put into words speaks for the one over the other."""
        return instead != NOTHING and (instead in self._stated or any(self._for(instead, tail)))

    def for_doubt(self, tail: int, instead: int) -> str:
        clauses = list(self._against(tail))[:1]
        if instead in self._stated:
            clauses.insert(0, f"it is {self._under} {self._name(instead)} already")
        elif instead != NOTHING:
            clauses = [*list(self._for(instead, tail))[: _MOST_CLAUSES - len(clauses)], *clauses]
        return _sentence(clauses or [self._nearest_kin()])

    def for_gap(self, tail: int) -> str:
        clauses = list(self._for(tail)) or [self._nearest_kin(tail)]
        if not len(self._stated):
            clauses.insert(0, f"it has no {self._relation} fact")
        return _sentence(clauses[:_MOST_CLAUSES])

    def _for(self, tail: int, rival: int = NOTHING) -> Iterator[str]:
        """Yields what speaks for `tail`, and does not speak as well for `rival`."""

        def leads(column: str, by: float = 0, least: float = 0) -> bool:
            floor = 0 if rival == NOTHING else self._value(column, rival)
            return self._value(column, tail) > max(floor + by, least)

        name = self._name(tail)
        for column in filter(leads, _NAMINGS):
            is_synonym = not self._evidence.texts.wording.is_spelled(
                self._query.reading.term, tail, column == "in_definition"
            )
            yield _NAMINGS[column].format(f"a synonym of {name}" if is_synonym else name)
            break
        for parent in self._stated[self._stated != rival][:_NEIGHBOURS]:
            family = self._children(parent)
            both, rivals = (among(self._children(x), family).sum() for x in (tail, rival))
            if both > max(rivals, 1, len(family) // 4):
                yield (
                    f"{both} of the {len(family)} others directly {self._under} "
                    f"{self._name(parent)} are also {self._under} {name}"
                )
                break
        family = self._children(tail)
        if len(family) and leads("text_best_child", _CLEARLY, _ALIKE):
            yield f"it resembles {self._most_alike(family)}, which is {self._under} {name}"
        by_chance = _NEIGHBOURS * self._graph.n_below[tail] / len(self._evidence.texts.live)
        count = self._neighbours_under(tail)
        if count > max(self._neighbours_under(rival), 2, 2 * by_chance):
            yield f"{count} of {self._similar} are {self._under} {name}"
        if leads("text_alike", _CLEARLY, _ALIKE):
            than = "" if rival == NOTHING else f" than to {self._name(rival)}"
            yield f"its text is {'closer' if than else 'close'} to {name}{than}"

    def _against(self, tail: int) -> Iterator[str]:
        name, n_others = self._name(tail), len(self._children(tail))
        if not n_others:
            yield f"nothing else is directly {self._under} {name}"
        elif len(self._nearest) > 2 and not self._neighbours_under(tail):
            yield f"none of {self._similar} is {self._under} {name}"

    def _nearest_kin(self, tail: int = NOTHING) -> str:
        """Where no sign is strong, it names the most similar entity: under `tail`, or at all."""
        family = self._children(tail)
        if len(family):
            twin = self._most_alike(family)
            return f"of those directly {self._under} {self._name(tail)}, it is most like {twin}"
        for twin in self._nearest[self._graph.n_parents[self._nearest] > 0]:
            parent = self._name(row(self._graph.parents, twin)[0])
            return f"it is most like {self._name(twin)}, which is {self._under} {parent}"
        return "its text is like that of no other entity"

    def _value(self, column: str, entity: int) -> float:
        return self._found.columns[column][self._found.entities.searchsorted(entity)]

    def _children(self, entity: int) -> np.ndarray:
        some = row(self._graph.children, entity)
        return some[some != self._entity]

    def _alike(self, entities: np.ndarray) -> np.ndarray:
        return self._evidence.texts.vectors[0][entities] @ self._query.reading.vectors[0]

    def _most_alike(self, entities: np.ndarray) -> str:
        return self._name(entities[self._alike(entities).argmax()])

    def _neighbours_under(self, entity: int) -> int:
        others = self._nearest[self._nearest != entity]
        return int(np.count_nonzero(neighbours(self._graph.above, others) == entity))

    def _name(self, entity: int) -> str:
        return quoted(self._evidence.texts.terms[entity].name)


def _sentence(clauses: list[str]) -> str:
    text = "; ".join(clauses)
    return f"{text[0].upper()}{text[1:]}."
