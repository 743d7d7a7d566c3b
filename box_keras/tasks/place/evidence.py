"""For a new term: the entities that may be its parent, and the evidence for each."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from box_keras.data.text.terms import Term, terms_of
from box_keras.graphs.edges import adjacency, neighbours
from box_keras.graphs.revisions import has_facts
from box_keras.space.boxes import BoxSpace
from box_keras.tasks.place.wording import Wording

Encoder = Callable[[Sequence[str]], np.ndarray]
"""Turns texts into unit vectors, one row each."""

_NEAREST, _VOTERS, _BUSIEST = 30, 10, 30
_OPENING = 6  # words of a definition, among which it usually says what kind of thing it defines
_CELLS = 2**23  # similarities held at once


class Candidates(NamedTuple):
    """Some entities, and one row of evidence for each. Its first column is a similarity."""

    entities: np.ndarray
    evidence: np.ndarray


class Evidence:
    """Compares terms with the entities of a model, by meaning, by spelling and by box."""

    def __init__(self, space: BoxSpace, encode: Encoder) -> None:
        self._space, self._encode, self.terms = space, encode, terms_of(space.hierarchy)
        self.parents = adjacency(space.hierarchy.edges(), len(self.terms))
        self.children = sparse.csr_array(self.parents.T)
        self._retired = np.flatnonzero(~has_facts(space.hierarchy))
        self._wording = Wording(self.terms)
        self._names = encode([term.name for term in self.terms])
        self._texts = encode([term.text for term in self.terms])
        self._busiest = np.argsort(-np.diff(self.children.indptr), kind="stable")[:_BUSIEST]

    def of(self, terms: Sequence[Term], hidden: Sequence[np.ndarray]) -> Iterator[Candidates]:
        """Yields each term's candidates, as if its `hidden` entities were not in the hierarchy."""
        size = max(_CELLS // len(self.terms), 1)
        for at in range(0, len(terms), size):
            some = terms[at : at + size]
            openings = [" ".join(one.definition.split()[:_OPENING]) or one.name for one in some]
            names, texts, kinds = map(
                self._encode, ([one.name for one in some], [one.text for one in some], openings)
            )
            alike = texts @ self._texts.T, names @ self._names.T
            for row, term in enumerate(some):
                by_text, by_name = (similarity[row] for similarity in alike)
                yield self._one(term, hidden[at + row], by_text, by_name, texts[row], kinds[row])

    def _one(
        self,
        term: Term,
        hidden: np.ndarray,
        by_text: np.ndarray,
        by_name: np.ndarray,
        text: np.ndarray,
        kind: np.ndarray,
    ) -> Candidates:
        hidden = np.append(hidden, self._retired)
        by_text[hidden] = by_name[hidden] = -np.inf
        nearest, mentions = _top(by_text, _NEAREST), self._wording.mentions(term)
        near = np.concatenate([nearest, _top(by_name, _VOTERS)])
        above = neighbours(self.parents, near)
        listed = near, above, neighbours(self.parents, above), self._busiest, list(mentions)
        found = np.setdiff1d(np.concatenate(listed), hidden).astype(int)

        family, child = self.children[found].nonzero()
        family, child = (one[~np.isin(child, hidden)] for one in (family, child))
        count = np.bincount(family, minlength=len(found))

        def total(values: np.ndarray) -> np.ndarray:
            return np.bincount(family, values, len(found))

        columns = [
            by_text[found],
            by_name[found],
            *(self._names[found] @ one for one in (text, kind)),
        ]
        columns += [count > 0, np.log1p(count)]
        for alike in by_text, by_name:
            best = np.zeros(len(found))
            np.maximum.at(best, family, alike[child])
            columns += [best, total(alike[child]) / np.maximum(count, 1)]
            columns.append(np.log1p(total(np.exp(10 * (alike[child] - alike.max()))) * 10))
        columns.append(
            self.parents[found]
            @ np.maximum(by_text, 0)
            / np.maximum(np.diff(self.parents.indptr)[found], 1)
        )
        same = self._wording.same_ending(term)
        namesakes = total(np.isin(child, same))
        columns += [np.isin(found, same), np.log1p(namesakes), namesakes / (count + 1)]
        inside = self._share_inside(nearest[:_VOTERS], by_text, found)
        columns += [inside, inside**2, np.log(inside + 0.01)]
        marks = [mentions.get(entity, np.zeros(5)) for entity in found]
        return Candidates(found, np.column_stack([*columns, marks]).astype(np.float32))

    def _share_inside(self, voters: np.ndarray, alike: np.ndarray, found: np.ndarray) -> np.ndarray:
        """Returns how much of the most similar entities lies in each candidate's box."""
        own = self._space.boxes
        heads = np.repeat(own[voters], len(found), 0)
        tails = np.tile(own[found], (len(voters), 1, 1))
        inside = np.exp(self._space.scorer.of_boxes(heads, tails)).reshape(len(voters), -1)
        return special.softmax(10 * alike[voters]) @ inside


def _top(values: np.ndarray, count: int) -> np.ndarray:
    """Returns the places of the largest finite values, largest first."""
    some = np.argpartition(-values, min(count, len(values) - 1))[:count]
    some = some[np.isfinite(values[some])]
    return some[np.argsort(-values[some], kind="stable")]
