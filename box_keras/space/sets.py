"""`SetSpace`: boxes whose volumes are the frequencies of names in sets."""

import functools
import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from box_keras.core import checks
from box_keras.core.errors import InputError
from box_keras.core.messages import listed
from box_keras.data.sets.groups import members_of_groups, miscount
from box_keras.geometry import events, measure, recommending
from box_keras.geometry.events import MOST_ENTANGLED, MOST_WANTED, Event
from box_keras.graphs.edges import neighbours
from box_keras.models.blueprint import SETS, Snapshot
from box_keras.space.named import as_list
from box_keras.space.one_layer import OneLayerSpace

Names = str | Iterable[str]


class SetSpace(OneLayerSpace):
    """A distribution over sets of names. `fit_sets` and `load` return one.

    A set has a group of the hierarchy whenever it has one of its members: a group's region is the
    union of their boxes and its own. Entities are named as in `BoxSpace`.

    >>> from box_keras import fit_sets
    >>> baskets = [["chips", "salsa"], ["tea"], ["tea", "milk"], ["milk"]] * 20
    >>> space = fit_sets(baskets, n_points=16, n_universes=1)
    >>> list(space.recommend(given=["salsa"], limit=1))
    ['chips']

    Args:
        model: Has one `SetProbability` layer, whose weights are copied.
        hierarchy: Names the layer's entities. Its one relation, which may be empty, groups them.
    """

    DESCRIPTION = "a model of sets, which answers set_probability and recommend"
    KIND, _DERIVED = SETS, ("model", "_below", "_candidates")

    @property
    def boxes(self) -> np.ndarray:
        """Each entity's own, `(n_entities, n_universes, 2, dim)`. Soft corners may be crossed."""
        return self.snapshot.table

    @property
    def points(self) -> np.ndarray:
        """Of each universe, `(n_universes, n_points, dim)`."""
        return self.snapshot.small_weights["points"]

    @property
    def log_masses(self) -> np.ndarray:
        """Of the points. Their softmax gives each one's share of its universe."""
        return self.snapshot.small_weights["log_masses"]

    def set_probability(
        self, names: Names, without: Names = (), given: Names = (), given_without: Names = ()
    ) -> float:
        """Returns the chance that a set has all `names` and none of `without`.

        It is taken among the sets that have all of `given` and none of `given_without`. Asking
        for nothing gives 1, and for a contradiction 0. There may be any number of negations.

        Raises:
            InputError: A name is unknown, or no set can meet the condition; or more than 200 names
                must hold, or more than 8 groups that overlap in part.
        """
        asked, condition = _lists(names, without), _lists(given, given_without)
        log_both = self._log_probability(asked[0] + condition[0], asked[1] + condition[1])
        return float(np.exp(min(log_both - self._log_condition(*condition), 0)))

    def recommend(
        self, given: Names = (), without: Names = (), limit: int = 10, by: str = "probability"
    ) -> dict[str, float]:
        """Ranks the other items, for a set that has all of `given` and none of `without`.

        Returns the score of each of the `limit` best, the best first. What the question names,
        implies or rules out is not listed, nor is a group, unless the sets named it as an item.

        Args:
            by: `"probability"` is P(item | question), as `set_probability` gives it. `"lift"`
                divides that by P(item), and so favours what goes with `given` over what is
                popular. `"completion"` takes `given` for a whole basket but for one item, and
                gives each item's chance of being that one.

        Raises:
            InputError: As for the condition of `set_probability`.
        """
        limit = checks.whole("limit", limit)
        score = recommending.SCORES[checks.one_of("by", by, tuple(recommending.SCORES))]
        present, absent = _lists(given, without)
        self._log_condition(present, absent)
        event, _ = self._event(present, absent, np.arange(len(self.names)))
        with np.errstate(divide="ignore"):
            scores = score(event, self._candidates)
        best = np.argsort(-scores, kind="stable")[: min(limit, np.count_nonzero(scores))]
        return {self.names[self._candidates.boxes[at]]: float(scores[at]) for at in best}

    def export(
        self, folder: str | os.PathLike[str], k: int | None = None, *, allow_inexact: bool = False
    ) -> Path:
        """As `BoxSpace.export`. Only `allow_inexact` lets a miscounted group be published."""
        if not allow_inexact and (fault := miscount(self.metrics)):
            raise InputError(
                f"Nothing was exported. {fault} To export it anyway, give `allow_inexact=True`."
            )
        return super().export(folder, k, allow_inexact=allow_inexact)

    def __repr__(self) -> str:
        return f"<SetSpace of {len(self.names):,} names, dim {self.dim}>"

    def _take(self, snapshot: Snapshot) -> None:
        super()._take(snapshot)
        self._below = members_of_groups(self.hierarchy)

    @functools.cached_property
    def _candidates(self) -> recommending.Candidates:
        boxes = recommending.not_empty(self.boxes)
        below = self._below[boxes]
        log_out, log_masses = self._log_outside(self.boxes), self.log_masses.astype(np.float64)
        return recommending.Candidates(boxes, lambda rows: below @ rows, log_out, log_masses)

    def _log_outside(self, corners: np.ndarray) -> np.ndarray:
        log_in = measure.log_inside(corners.astype(np.float64), self.points.astype(np.float64))
        with np.errstate(divide="ignore"):
            return measure.log_outside(log_in)

    def _log_condition(self, present: list[str], absent: list[str]) -> float:
        if (log_condition := self._log_probability(present, absent)) == -np.inf:
            has, lacks = (listed(map(str, some)) or "anything" for some in (present, absent))
            raise InputError(
                f"The condition is impossible: no set has {has} and lacks {lacks}. Leave out a "
                "name that contradicts another, as a member does its missing group."
            )
        return log_condition

    def _log_probability(self, present: list[str], absent: list[str]) -> float:
        event, involved = self._event(present, absent)
        with np.errstate(divide="ignore"):
            at_points = events.log_at_points(event, self._log_outside(self.boxes[involved]))
            return float(measure.log_volume(at_points, self.log_masses.astype(np.float64)))

    def _event(
        self, present: list[str], absent: list[str], boxes: np.ndarray | None = None
    ) -> tuple[Event, np.ndarray]:
        """Returns an event and the boxes of its columns, by default only those that it involves."""
        wanted, barred = (np.unique(self.hierarchy.index.numbers(one)) for one in (present, absent))
        if len(wanted) > MOST_WANTED:
            raise InputError(
                f"A question may need at most {MOST_WANTED} names to hold, and this one needs "
                f"{len(wanted):,}. Ask about fewer."
            )
        unions = [neighbours(self._below, some) for some in (barred, *wanted[:, None])]
        boxes = np.unique(np.concatenate(unions)) if boxes is None else boxes
        marks = np.array([np.isin(boxes, union) for union in unions], np.float64)
        event = events.event_of(marks[1:], marks[:1])
        if len(event.entangled) > MOST_ENTANGLED:
            raise InputError(
                f"{len(event.entangled)} of the groups {listed(map(str, present))} overlap in "
                f"part, and the limit is {MOST_ENTANGLED}. Ask about fewer."
            )
        return event, boxes


def _lists(*several: Names | None) -> list[list[str]]:
    return [[] if names is None else as_list(names) for names in several]
