"""The lists on each entity's page, computed for all entities at once."""

import dataclasses
from collections.abc import Iterable, Iterator

import numpy as np

from box_keras.graphs.edges import PairSet, as_edges
from box_keras.graphs.hierarchy import Hierarchy
from box_keras.scoring.all_pairs import AllPairs
from box_keras.scoring.scorer import Scorer

_MOST_FOUND, _MOST_CHILDREN = 100, 1000
_HELD = 2_000_000  # pairs gathered before the lists are cut again
_BLOCK = 8192  # `query` scores up to this many at once in the same way


@dataclasses.dataclass(frozen=True)
class Lists:
    """One list for each entity, nearest in volume first.

    Attributes:
        kind: `tails` or `heads` of the facts that hold; `missed` tails or `missed_heads` of those
            that should; or stated `children`.
        owner: For each row, whose list it is in. Sorted.
        other: For each row, the entity listed.
        is_true: For each row, whether the hierarchy implies the fact.
        count: For each of the hierarchy's entities, the length of its list before the cut.
    """

    kind: str
    relation: str
    owner: np.ndarray
    other: np.ndarray
    probability: np.ndarray
    is_true: np.ndarray
    count: np.ndarray


def all_lists(
    scorer: Scorer, data: Hierarchy, thresholds: dict[str, float], shown: np.ndarray
) -> Iterator[Lists]:
    maker = _Maker(scorer, data)
    for relation, least in thresholds.items():
        tails = data.tail_nodes(relation)
        offset = np.array([0, tails.start])
        found = (pairs - offset for pairs, _ in scorer.above(shown, tails, least))
        yield maker.lists("tails", relation, found, end=0)
        wrong = AllPairs(scorer, data, relation, shown).wrong_pairs(least)
        missed = [some.pairs[some.truth] for some in wrong]
        yield maker.lists("missed", relation, missed, end=0)
        if tails.start:
            inside = scorer.above(np.arange(data.n_entities), tails.start + shown, least)
            yield maker.lists("heads", relation, (pairs - offset for pairs, _ in inside), end=1)
            missed = [pairs[np.isin(pairs[:, 1], shown)] for pairs in missed]
            yield maker.lists("missed_heads", relation, missed, end=1)
        else:
            stated = data.edges()[np.isin(data.edges()[:, 1], shown)]
            yield maker.lists("children", relation, [stated], end=1, most=_MOST_CHILDREN)


class _Maker:
    def __init__(self, scorer: Scorer, data: Hierarchy) -> None:
        self._scorer, self._data = scorer, data
        self._volume = np.concatenate(list(map(scorer.log_volume, _blocks(scorer.boxes))))

    def lists(
        self,
        kind: str,
        relation: str,
        blocks: Iterable[np.ndarray],
        end: int,
        most: int = _MOST_FOUND,
    ) -> Lists:
        """Sorts (head, tail) pairs of entities into the lists of their heads or tails, by `end`."""
        first, n = self._data.tail_nodes(relation).start, self._data.n_entities

        def cut(pairs: np.ndarray) -> np.ndarray:
            distance = np.abs(self._volume[pairs[:, 0]] - self._volume[first + pairs[:, 1]])
            pairs = pairs[np.lexsort((pairs[:, 1 - end], distance, pairs[:, end]))]
            owner = pairs[:, end]
            return pairs[np.arange(len(pairs)) - np.searchsorted(owner, owner) < most]

        held, size, count = [as_edges([])], 0, np.zeros(n, dtype=int)
        for block in blocks:
            held.append(block[block[:, 0] != block[:, 1]])
            np.add.at(count, held[-1][:, end], 1)
            if (size := size + len(block)) > _HELD:
                held, size = [cut(np.concatenate(held))], 0
        pairs = cut(np.concatenate(held))
        scores = [self._scorer.probability(some + np.array([0, first])) for some in _blocks(pairs)]
        truth = PairSet(self._data.implied(relation, np.unique(pairs[:, 0]))).contains(pairs)
        ends = pairs[:, end], pairs[:, 1 - end]
        return Lists(kind, relation, *ends, np.concatenate(scores), truth, count)


def _blocks(rows: np.ndarray) -> list[np.ndarray]:
    return np.split(rows, range(_BLOCK, len(rows), _BLOCK))
