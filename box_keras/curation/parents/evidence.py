"""For a term: a few dozen entities that may be its parent, and named evidence for each."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from box_keras.curation.parents.ranker import table
from box_keras.curation.parents.retrieval import Kin, Retrieval
from box_keras.curation.parents.structure import (
    MOST_CHILDREN,
    Columns,
    Structure,
    among,
    row,
)
from box_keras.curation.parents.texts import VIEWS, Reading, Texts
from box_keras.curation.parents.wording import MARKS, marked
from box_keras.graphs.edges import matrix_edges
from box_keras.text.spelling import unit

NEW = -1
"""The number of a term that is no entity."""

NOTHING = -1
"""The option that none of the candidates is right."""

_SHARPNESS = 10  # of the softmax by which neighbours vote
_UNMARKED = np.zeros(len(MARKS))
_KIN_MARKS = ("ends_name", "inside_name", "opens_definition", "early_in_definition")


class Query(NamedTuple):
    """A term whose parents are sought.

    Attributes:
        entity: Its number, or `NEW`. None of this entity's own facts is evidence.
    """

    reading: Reading
    entity: int = NEW


class Candidates(NamedTuple):
    """Some entities in order of their numbers, and the evidence for each.

    Attributes:
        stands_for: 1 for one that was retrieved. One drawn at random stands for many others.
    """

    entities: np.ndarray
    stands_for: np.ndarray
    columns: Columns

    def packed(self) -> "Candidates":
        """Returns the same in less memory."""
        return self._replace(columns=dict(zip(self.columns, table(self.columns).T, strict=True)))


class Evidence:
    """Compares terms with the entities of a hierarchy: by text, spelling and structure.

    Attributes:
        habits: For each fact, in the order of `children`: how the child resembles its parent.
    """

    def __init__(self, texts: Texts, structure: Structure, seed: int) -> None:
        self.texts, self.structure = texts, structure
        self._retrieve = Retrieval(structure, texts.live, seed)
        self._lines = unit(structure.above @ texts.vectors[0])
        self._depths = np.log(np.diff(structure.above.indptr))
        self.habits = self._of_stated_facts()

    def hidden(self, entity: int) -> np.ndarray:
        """An entity's descendants hang where it does, so they too must not be seen."""
        return row(self.structure.below, entity)

    def of(self, query: Query, also: Iterable[int] = ()) -> Candidates:
        """`also` are candidates besides those that it finds itself."""
        reading, graph, hidden = query.reading, self.structure, self.hidden(query.entity)
        nearest = [some[~among(some, hidden)] for some in reading.nearest]
        mentions = self.texts.wording.mentions(reading.term)
        found, stands_for = self._retrieve(query.entity, nearest, [*mentions, *also], hidden)
        below, above = Kin(graph.children, found, hidden), Kin(graph.parents, found)
        columns = marked(mentions, found)
        for whose, kin in ("a_child", below), ("a_parent", above):
            marks = marked(mentions, kin.entities)
            columns |= {f"{whose}_{name}": kin.best(marks[name]) for name in _KIN_MARKS}
        for name, *view in zip(VIEWS, self.texts.vectors, reading.vectors, nearest, strict=True):
            alike = self._by_likeness(found, below, above, *view)
            columns |= {f"{name}_{key}": values for key, values in alike.items()}
        columns |= {name: below.mean(values[below.facts]) for name, values in self.habits.items()}
        columns |= self._by_words(reading, found, below) | self._by_shape(query, found, below)
        if graph.others.nnz:
            columns |= graph.by_other_relations(query.entity, hidden, found)
        return Candidates(found, stands_for, columns)

    def _by_likeness(self, found: np.ndarray, below: Kin, above: Kin, *view: np.ndarray) -> Columns:
        """`view` is the entities' vectors, the term's, and the term's neighbours."""
        vectors, own, near = view
        siblings, votes = vectors[below.entities] @ own, vectors[near] @ own
        top = votes.max(initial=0)
        shares = np.exp(_SHARPNESS * (votes - top))
        shares /= shares.sum() + 1e-9
        voted = np.union1d(found, above.entities)
        is_under = self.structure.is_under(near, voted)
        ballots = np.sqrt((is_under * shares[:, None]).sum(axis=0, dtype=float))
        return {
            "alike": vectors[found] @ own,
            "nearest": np.full(len(found), top),
            "best_child": below.best(siblings),
            "mean_child": below.mean(siblings),
            "children_pull": np.log(below.sum(np.exp(_SHARPNESS * (siblings - top))) + 0.01),
            "its_parent": above.best(vectors[above.entities] @ own),
            "neighbours_inside": ballots[voted.searchsorted(found)],
            "neighbours_around": above.best(ballots[voted.searchsorted(above.entities)]),
        }

    def _by_words(self, reading: Reading, found: np.ndarray, below: Kin) -> Columns:
        wording, names = self.texts.wording, self.texts.vectors[1][found]
        head = wording.head(reading.term)
        return wording.overlap(reading.term, found) | {
            "same_head_word": wording.heads[found] == head,
            "children_with_head_word": below.mean(wording.heads[below.entities] == head),
            "a_child_with_head_word": below.best(wording.heads[below.entities] == head),
            "name_fits_text": names @ reading.vectors[0],
            "name_fits_opening": names @ reading.vectors[2],
            "name_fits_its_text": self.texts.vectors[0][found] @ reading.vectors[1],
            "name_fits_own_opening": np.full(len(found), reading.vectors[1] @ reading.vectors[2]),
            "its_ancestors_alike": self._lines[found] @ reading.vectors[0],
            "has_definition": np.full(len(found), bool(reading.term.definition)),
        }

    def _by_shape(self, query: Query, found: np.ndarray, below: Kin) -> Columns:
        """The term itself is counted as nobody's child."""
        graph, text = self.structure, self.texts.vectors[0]
        stated, own_children = row(graph.parents, query.entity), row(graph.children, query.entity)
        offspring = unit(text[own_children[:MOST_CHILDREN]].sum(axis=0, keepdims=True))[0]
        n_children = graph.n_children[found] - among(found, stated)
        is_inner = graph.n_children[below.entities] > among(below.entities, stated)
        return {
            "own_children_alike": text[found] @ offspring,
            "own_children_fit_its_ancestors": self._lines[found] @ offspring,
            "own_descendants": np.full(len(found), np.log(len(self.hidden(query.entity)) or 1)),
            "it_is_leaf": n_children == 0,
            "its_children": np.log1p(n_children),
            "its_inner_children": below.mean(is_inner),
            "its_depth": self._depths[found],
        }

    def _of_stated_facts(self) -> Columns:
        pairs, texts = matrix_edges(self.structure.children), self.texts
        marks = np.array(
            [
                texts.wording.mentions(texts.terms[child]).get(parent, _UNMARKED) > 0
                for parent, child in pairs.tolist()
            ]
        ).reshape(-1, len(MARKS))
        text = texts.vectors[0]
        return {
            "children_alike": np.array([text[parent] @ text[child] for parent, child in pairs]),
            "children_name_it": np.asarray(marks[:, : MARKS.index("in_definition")].any(axis=1)),
            "children_define_by_it": marks[:, MARKS.index("in_definition")],
        }
