"""`Judge`: how likely each fact of one relation is wrong, and each further one is missing."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from box_keras.curation.audit import slips
from box_keras.curation.parents.evidence import NOTHING, Candidates, Evidence, Query
from box_keras.curation.parents.ranker import (
    Choice,
    Lesson,
    Ranker,
    prior_weights,
    probabilities,
    table,
)
from box_keras.curation.parents.structure import among, row
from box_keras.curation.parents.texts import Progress, Reading

_FOLDS = 4
_EXAMPLES, _MOST_PARENTS = 4000, 8  # entities to learn from, and the facts of each
_GAPS = 0.05  # the odds that a fact is left out, rather than stated

# Against later releases of real ontologies, the ranker is far too sure of a further parent, and one
# with many descendants is added more often than it says. These correct its log odds.
_SLOPE, _SHIFT, _GENERALITY = 0.6, -1.2, 0.5

_GAPS_EACH = 3  # that are kept for one entity
_ROOT_SIZE = 20  # descendants: the more there are, the likelier an entity is a root by design
_REPLACED = 10  # how much likelier a wrong tail stands in place of a right one than of none
_CLEAR = 0.25  # of all the rivals' probability, which one needs to be offered
_OWN = (
    *("has_parent", "has_parents", "kept_parent_fit", "siblings_further_parents"),
    *("has_other_facts", "has_definition", "own_descendants"),
    *("text_nearest", "name_nearest", "spelling_nearest"),
)  # the evidence that is about the entity alone, and so applies to `NOTHING` too


class Verdict(NamedTuple):
    """The probability that a fact is wrong, or that it is missing. `instead` may be `NOTHING`."""

    score: float
    head: int
    tail: int
    instead: int = NOTHING


class Judge:
    """Hides each fact in turn, and asks a ranker that has not learnt from it for the tail."""

    def __init__(
        self, evidence: Evidence, readings: Sequence[Reading], seed: int, progress: Progress
    ) -> None:
        self.evidence, self._readings, self._graph = evidence, readings, evidence.structure
        self._folds = np.random.default_rng(seed).permutation(len(readings)) % _FOLDS
        n_largest = self._graph.n_below.max()
        self._is_forest = self._graph.is_backbone and 2 * n_largest < len(evidence.texts.live)
        self._known: dict[int, Candidates] = {}
        self._rankers, slip = [], slips.USUAL_RATE / len(evidence.texts.live)
        for fold, lesson in enumerate(self.lessons(seed, progress)):
            self._rankers.append(Ranker(lesson, prior_weights("facts"), seed + fold, slip))
            progress("ranker", fold + 1, _FOLDS)

    def lessons(self, seed: int, progress: Progress) -> list[Lesson]:
        """Returns, for each fold, the choices made for entities of the other folds."""
        live, folds = self.evidence.texts.live, self._folds
        taught = np.random.default_rng(seed).permutation(live)[:_EXAMPLES].tolist()
        examples: list[tuple[int, Choice]] = []
        for done, entity in enumerate(taught, 1):
            found = self._known[entity] = self.candidates(entity).packed()
            examples += [(folds[entity], one) for one in self._examples(entity, found)]
            progress("examples", done, len(taught))
        names = list(self.options(entity, found, live[:0]).columns)
        return [Lesson(names, [x for its, x in examples if its != fold]) for fold in range(_FOLDS)]

    def query(self, entity: int) -> Query:
        return Query(self._readings[entity], entity)

    def candidates(self, entity: int) -> Candidates:
        return self._known.get(entity) or self.evidence.of(self.query(entity))

    def options(self, entity: int, found: Candidates, kept: np.ndarray) -> Candidates:
        """Returns what an entity with the parents `kept` could have besides. `NOTHING` is last."""
        graph, text = self._graph, self.evidence.texts.vectors[0]
        columns = found.columns | graph.by_kept_parents(
            kept, self.evidence.hidden(entity), found.entities
        )
        columns["kept_parent_alike"] = (text[found.entities] @ text[kept].T).max(axis=1, initial=0)
        fit = (text[kept] @ text[entity]).max(initial=0)
        columns["kept_parent_fit"] = np.full(len(found.entities), fit)
        is_open = ~among(found.entities, np.sort(graph.implied(entity, kept)))
        rows = table(columns)
        is_own = [name in _OWN for name in columns]
        rows = np.vstack([rows[is_open], rows[:1].sum(axis=0) * is_own])
        entities = np.append(found.entities[is_open], NOTHING)
        columns = dict(zip(columns, rows.T, strict=True)) | {"is_nothing": entities == NOTHING}
        # Where one tree holds nearly everything, an entity without any fact belongs somewhere.
        is_tied = len(kept) or graph.n_children[entity] or graph.is_related_otherwise(entity)
        may_stay = is_tied or self._is_forest or not graph.is_backbone
        stands_for = np.append(found.stands_for[is_open], 1 if may_stay else 1e-30)
        return Candidates(entities, stands_for, columns)

    def verdicts(
        self, is_foreign: np.ndarray, progress: Progress
    ) -> tuple[list[Verdict], list[Verdict]]:
        """Returns those on the stated facts, and on the likeliest further facts of each entity.

        No verdict names an entity that `is_foreign` marks.
        """
        facts, chances, gaps = [], [], []
        own = np.flatnonzero(~is_foreign).tolist()
        for done, entity in enumerate(own, 1):
            found = self.candidates(entity)
            for tail, instead, its_chances in self._weigh(entity, found):
                if not is_foreign[tail]:
                    facts.append((entity, tail, NOTHING if is_foreign[instead] else instead))
                    chances.append(its_chances)
            if not self._is_department(entity):
                gaps += [x for x in self.gaps(entity, found, _GAPS_EACH) if not is_foreign[x.tail]]
            progress("judging", done, len(own))
        is_only_child = self._graph.n_children[[tail for _, tail, _ in facts]] == 1
        inner = np.count_nonzero(self._graph.n_children) / len(self.evidence.texts.live)
        scores = slips.mistaken(np.reshape(chances, (-1, 3)), is_only_child, inner).tolist()
        return [Verdict(score, *fact) for score, fact in zip(scores, facts, strict=True)], gaps

    def gaps(self, entity: int, found: Candidates, limit: int | None = None) -> list[Verdict]:
        """Judges the further parents that an entity might have, the likeliest first."""
        stated = row(self._graph.parents, entity)
        options = self.options(entity, found, stated)
        options.stands_for[-1] /= _GAPS
        if self._graph.is_backbone and not len(stated):
            options.stands_for[-1] *= 1 + len(self.evidence.hidden(entity)) / _ROOT_SIZE
        chances = self._chances(entity, options)[:-1]
        if len(stated) or not self._graph.is_backbone:
            sizes = self._graph.n_below[options.entities[:-1]]
            log_odds = special.logit(chances.clip(0, 1)) + _GENERALITY * np.log(sizes)
            chances = special.expit(_SLOPE * log_odds + _SHIFT)
        best = np.argsort(-chances, kind="stable")[:limit]
        return [Verdict(float(chances[at]), entity, int(options.entities[at])) for at in best]

    def _is_department(self, entity: int) -> bool:
        """Where no tree holds even half of the entities, a root with a branch is one by design."""
        graph = self._graph
        return bool(self._is_forest and graph.n_children[entity] and not graph.n_parents[entity])

    def _weigh(self, entity: int, found: Candidates) -> Iterator[tuple[int, int, list[float]]]:
        """Yields each tail that no other fact implies, a better one, and the chances of `slips`."""
        graph, stated = self._graph, row(self._graph.parents, entity)
        for tail in stated.tolist():
            kept, above = stated[stated != tail], row(graph.above, tail)
            options = self.options(entity, found, kept)
            if tail not in options.entities:
                continue
            chances = self._chances(entity, options) * np.minimum(options.stands_for, 1)
            entities, nothing, chances = options.entities[:-1], chances[-1], chances[:-1]
            # The fact is also true if the best parent lies below its tail. An ancestor of the tail
            # is no rival: moving there would only lose what the fact says.
            is_within = among(entities, row(graph.below, tail))
            true, rivals = chances[is_within].sum(), chances * ~is_within * ~among(entities, above)
            others = kept[~among(kept, above)]
            near = rivals @ slips.near(graph, entities, tail)
            near += nothing * slips.near(graph, others, tail).sum()
            is_clear = rivals.max() > max(true, _CLEAR * rivals.sum())
            instead = entities[rivals.argmax()] if is_clear else NOTHING
            if len(others) and nothing > max(_REPLACED * rivals.max(), true):
                text = self.evidence.texts.vectors[0]
                instead = others[(text[others] @ text[entity]).argmax()]
            yield tail, int(instead), [true, near, 1 / len(self.evidence.texts.live)]

    def _chances(self, entity: int, options: Candidates) -> np.ndarray:
        scores = self._rankers[self._folds[entity]].scores(table(options.columns))
        return probabilities(scores, options.stands_for)

    def _examples(self, entity: int, found: Candidates) -> Iterator[Choice]:
        """Yields a choice with each fact hidden, and one with none hidden."""
        stated = row(self._graph.parents, entity)
        for tail in [*stated[:_MOST_PARENTS], NOTHING]:
            options = self.options(entity, found, stated[stated != tail])
            is_stated = options.entities == tail
            if options.stands_for[is_stated].sum() >= 1:
                yield Choice(table(options.columns), options.stands_for, is_stated)
