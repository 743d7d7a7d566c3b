"""`Habits`: three rankers, which learn from rehearsals where a hierarchy puts things."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import networkx as nx
import numpy as np
from scipy import special

from box_keras.curation.parents.evidence import NOTHING, Candidates
from box_keras.curation.parents.ranker import (
    Choice,
    Lesson,
    Ranker,
    prior_weights,
    probabilities,
    table,
)
from box_keras.curation.parents.texts import Encoder, Progress
from box_keras.curation.place import batch
from box_keras.curation.place.site import Site
from box_keras.graphs.closure import reduction
from box_keras.graphs.edges import as_edges
from box_keras.graphs.hierarchy import Hierarchy
from box_keras.text.terms import Term, terms_of

_MOST_PARENTS = 4  # of one entity whose children are examples


class Habits:
    """Each ranker is trained when it is first asked.

    Args:
        whole: The hierarchy.
        is_defined: Whether the terms to come have a definition.
    """

    def __init__(
        self,
        whole: Hierarchy,
        is_defined: bool,
        encode: Encoder,
        seed: int,
        progress: Progress,
    ) -> None:
        self._seed, self._encode = seed, encode
        self._rankers: dict[str, Ranker] = {}
        self._lessons = {
            x: Lesson([], [], x == "children") for x in ("parents", "children", "peers")
        }
        self._batches: list[tuple[list[Term], list[Answer], list[tuple[int, Candidates]]]] = []
        terms = [one if is_defined else Term(one.name) for one in terms_of(whole)]
        parts, done = rehearsals(whole, seed), 0
        for gone in parts:
            rest, answers = taken_out(whole, gone)
            if not len(rest.edges()):
                continue
            site, asked, offers = Site(rest, encode, seed), [terms[at] for at in gone], []
            for visitor, answer in zip(site.visitors(asked), answers, strict=True):
                offers.append((len(visitor.named_by), found := site.parents(visitor).packed()))
                self._add("parents", found, answer.parents)
                for parent in answer.parents[:_MOST_PARENTS]:
                    self._add("children", site.children(visitor, parent), answer.children)
                progress("examples", done := done + 1, sum(map(len, parts)))
            self._batches.append((asked, answers, offers))

    def parents(self, found: Candidates) -> np.ndarray:
        """Returns the probability that each candidate is the term's nearest old ancestor."""
        return probabilities(self._scores("parents", found), found.stands_for)

    def children(self, found: Candidates) -> np.ndarray:
        """Returns the probability that each moves under the term, and last that none does."""
        return special.expit(self._scores("children", found))

    def peers(self, found: Candidates) -> np.ndarray:
        """Returns the probability that each other new term is the parent, and last that none is."""
        return probabilities(self._scores("peers", found), found.stands_for)

    def lesson(self, kind: str) -> Lesson:
        """Returns what one ranker learns from. That of `peers` needs the ranker of parents."""
        while kind == "peers" and self._batches:
            terms, answers, offers = self._batches.pop()
            newcomers = [
                batch.Newcomer(term, named_by, found.entities, self.parents(found))
                for term, (named_by, found) in zip(terms, offers, strict=True)
            ]
            for one, answer in zip(batch.peers(newcomers, self._encode), answers, strict=True):
                self._add("peers", one, answer.peers)
        return self._lessons[kind]

    def _add(self, kind: str, found: Candidates, right: list[int]) -> None:
        lesson, is_stated = self._lessons[kind], np.isin(found.entities, right or NOTHING)
        lesson.names[:] = found.columns
        if is_stated.any() or lesson.each:
            lesson.examples.append(Choice(table(found.columns), found.stands_for, is_stated))

    def _scores(self, kind: str, found: Candidates) -> np.ndarray:
        if kind not in self._rankers:
            lesson = self.lesson(kind)._replace(names=list(found.columns))
            self._rankers[kind] = Ranker(lesson, prior_weights(kind), self._seed)
        return self._rankers[kind].scores(table(found.columns))


_PARTS, _EXAMPLES = 10, 4000


class Answer(NamedTuple):
    """Where an entity was.

    Attributes:
        parents: Its nearest ancestors in what is left, by their numbers there.
        children: Likewise, its nearest descendants.
        peers: Its parents that were taken out with it, by their places among those.
    """

    entity: int
    parents: list[int]
    children: list[int]
    peers: list[int]


def rehearsals(whole: Hierarchy, seed: int) -> list[np.ndarray]:
    """Returns the parts to take out, each a tenth of the entities that have a parent."""
    order = np.random.default_rng(seed).permutation(np.unique(whole.edges()[:, 0]))
    size = min(-(-len(order) // _PARTS), _EXAMPLES)
    return np.split(order, range(size, len(order), size))[: max(round(_EXAMPLES / size), 1)]


def taken_out(whole: Hierarchy, gone: np.ndarray) -> tuple[Hierarchy, list[Answer]]:
    """Returns the rest, in which the children of each of `gone` hang under its parents."""
    graph, places = (
        nx.DiGraph(whole.edges().tolist()),
        {x: at for at, x in enumerate(gone.tolist())},
    )
    kept = np.setdiff1d(np.arange(whole.n_entities), gone)
    answers, bridges = [], [whole.edges()]
    for entity in places:
        above, below = (sorted(_past(way, entity, places)) for way in (graph.succ, graph.pred))
        bridges.append(
            as_edges(list(itertools.product(set(below) & set(graph.pred[entity]), above)))
        )
        parents, children = (kept.searchsorted(some).tolist() for some in (above, below))
        peers = [places[one] for one in graph[entity] if one in places]
        answers.append(Answer(entity, parents, children, peers))
    rest = whole.with_edges({whole.relations[0]: np.concatenate(bridges)}).subset(kept)
    return rest.with_edges({whole.relations[0]: reduction(rest.edges(), len(kept))}), answers


def _past(
    steps: nx.classes.coreviews.AdjacencyView, start: int, gone: dict[int, int]
) -> Iterator[int]:
    """Yields the first entities on each way that are not gone."""
    seen, waiting = {start}, [start]
    while waiting:
        for entity in set(steps[waiting.pop()]) - seen:
            seen.add(entity)
            if entity in gone:
                waiting.append(entity)
            else:
                yield entity
