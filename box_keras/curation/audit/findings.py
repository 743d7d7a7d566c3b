"""The `Findings` that `audit` returns."""

import functools
import heapq
import itertools
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

from box_keras.core import checks
from box_keras.core.errors import InputError
from box_keras.core.messages import listed
from box_keras.curation.audit.cache import FindingsCache
from box_keras.curation.audit.judge import Judge, Verdict
from box_keras.curation.audit.reasons import Reasons
from box_keras.curation.parents.evidence import NOTHING
from box_keras.curation.parents.ranker import in_one_thread
from box_keras.graphs.hierarchy import Hierarchy

MIN_SCORE = 0.1
"""What a finding must score to be listed, by default."""

_CACHED = 200  # of each list. A question that goes past them repeats the audit.


class Doubt(NamedTuple):
    """A stated fact, by ids, and the probability that it is wrong.

    `instead` is a likelier tail, which may be one that the head has already, or else `None`.
    """

    head: str
    relation: str
    tail: str
    score: float
    instead: str | None
    why: str


class Gap(NamedTuple):
    """A fact that the hierarchy does not imply, by ids, and the probability that it should."""

    head: str
    relation: str
    tail: str
    score: float
    why: str


_One = TypeVar("_One", Doubt, Gap)


class Judged(NamedTuple):
    """Each relation's judge, and the verdicts on stated and on further facts, with the relation."""

    judges: dict[str, Judge]
    doubts: list[tuple[Verdict, str]]
    gaps: list[tuple[Verdict, str]]


class Findings:
    """What `audit` found.

    Attributes:
        relations: Those that were audited.
        notes: Sentences on what the audit had to do without. Each was also a `DataWarning`.
    """

    def __init__(
        self,
        hierarchy: Hierarchy,
        relations: Iterable[str],
        notes: list[str],
        judge: Callable[[], Judged],
        cache: FindingsCache | None,
        rejected: set[tuple[str, ...]],
    ) -> None:
        self._hierarchy, self._judged = hierarchy, functools.cache(judge)
        self.relations, self.notes = tuple(relations), tuple(notes)
        self._rejected = rejected
        self._first = cache.get() if cache else None
        if cache and not self._first:
            self._first = self._doubts(_CACHED, 0), self._gaps(_CACHED, 0)
            cache.put(*self._first)
        elif not cache:
            self._judged()

    def doubtful(
        self, limit: int = 100, *, relation: str | None = None, min_score: float = MIN_SCORE
    ) -> list[Doubt]:
        """Returns the stated facts that are likeliest to be wrong, of one relation or of all.

        Only those that score at least `min_score` are listed, so there may be none.
        """
        first = [Doubt(*one) for one in self._first[0]] if self._first and not relation else None
        find = functools.partial(self._doubts, relation=relation)
        return self._open("remove", limit, min_score, first, find)

    def missing(
        self,
        entity: str | None = None,
        limit: int = 100,
        *,
        relation: str | None = None,
        min_score: float | None = None,
    ) -> list[Gap]:
        """Returns the likeliest further facts: a few for each head, or all for one `entity`.

        Args:
            min_score: By default as for `doubtful`, but for one `entity` any score will do.
        """
        if min_score is None:
            min_score = MIN_SCORE if entity is None else 0
        is_all = entity is None and relation is None
        first = [Gap(*one) for one in self._first[1]] if self._first and is_all else None
        find = functools.partial(self._gaps, entity=entity, relation=relation)
        return self._open("add", limit, min_score, first, find)

    def _open(
        self,
        action: str,
        limit: int,
        min_score: float,
        first: list[_One] | None,
        find: Callable[[int, float], list[_One]],
    ) -> list[_One]:
        """Leaves out what was rejected. `first` are those in the cache, which may be enough."""

        def undecided(some: list[_One]) -> list[_One]:
            some = [one for one in some if one.score >= min_score]
            keys = ((action, one.head, one.relation, one.tail) for one in some)
            return list(itertools.compress(some, (x not in self._rejected for x in keys)))[:limit]

        limit = checks.whole("limit", limit)
        checks.positive("min_score", min_score, or_zero=True, most=1)
        if first is not None:
            has_all = len(first) < _CACHED or first[-1].score < min_score
            if has_all or len(undecided(first)) == limit:
                return undecided(first)
        return undecided(find(limit + len(self._rejected), min_score))

    @in_one_thread
    def _doubts(self, limit: int, least: float, relation: str | None = None) -> list[Doubt]:
        (judges, verdicts, _), names, doubts = self._judged(), self._hierarchy.names, []
        for (score, head, tail, instead), its in self._best(verdicts, limit, least, relation):
            reasons = Reasons(judges[its], its, head)
            is_offered = reasons.supports(instead, tail)
            why = reasons.for_doubt(tail, instead if is_offered else NOTHING)
            better = names[instead] if is_offered else None
            doubts.append(Doubt(names[head], its, names[tail], score, better, why))
        return doubts

    @in_one_thread
    def _gaps(
        self, limit: int, least: float, entity: str | None = None, relation: str | None = None
    ) -> list[Gap]:
        (judges, _, verdicts), names, gaps = self._judged(), self._hierarchy.names, []
        if entity is not None:
            number = int(self._hierarchy.index.numbers([entity])[0])
            verdicts = [
                (one, its)
                for its, judge in judges.items()
                for one in judge.gaps(number, judge.candidates(number))
            ]
        for (score, head, tail, _), its in self._best(verdicts, limit, least, relation):
            why = Reasons(judges[its], its, head).for_gap(tail)
            gaps.append(Gap(names[head], its, names[tail], score, why))
        return gaps

    def _best(
        self,
        verdicts: Iterable[tuple[Verdict, str]],
        limit: int,
        least: float,
        relation: str | None,
    ) -> list[tuple[Verdict, str]]:
        if relation is not None:
            name = self._hierarchy.relations[self._hierarchy.slot(relation)]
            if name not in self.relations:
                raise InputError(f"{name!r} was not audited. Ask for {listed(self.relations)}.")
            verdicts = (one for one in verdicts if one[1] == name)
        best = heapq.nlargest(limit, verdicts, lambda one: one[0].score)
        return [(verdict, its) for verdict, its in best if verdict.score >= least]
