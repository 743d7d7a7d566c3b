"""A decisions file: facts to add and to remove, as `audit` and the report page write them."""

import collections
import functools
import itertools
import os
from typing import NamedTuple

from box_keras.core.errors import InputError
from box_keras.core.messages import listed, quoted
from box_keras.data.lists import verdicts
from box_keras.data.lists.opening import opened
from box_keras.data.lists.records import Fields, records
from box_keras.data.paths import JOINER
from box_keras.graphs.hierarchy import Hierarchy

NEEDED = ("action", "head", "tail")
_KNOWN = (*NEEDED, "relation", "head_label", "tail_label", "definition", "score", "why")
_ACTIONS = ("add", "remove")
_ADVICE = "A decisions file has a header with action, head, relation and tail, and rows below."


class Decision(NamedTuple):
    """One row. `place` names it in messages, and a `relation` of `""` is the first one.

    Attributes:
        is_accepted: `None` if nobody has decided yet.
        label: The head's, which counts only if it is a new entity. Likewise `definition`.
        tail_label: Lets the tail be a new entity.
    """

    place: str
    action: str
    head: str
    relation: str
    tail: str
    is_accepted: bool | None = True
    label: str = ""
    definition: str = ""
    tail_label: str = ""

    @property
    def is_rejected(self) -> bool:
        return self.is_accepted is False

    def refusal(self, reason: str) -> InputError:
        fact = " ".join(filter(None, [self.head, self.relation, self.tail]))
        return InputError(f"{self.place}: Cannot {self.action} {quoted(fact)}. {reason}")


def read_decisions(
    path: str | os.PathLike[str], encoding: str | None = None, accept_above: float | None = None
) -> list[Decision]:
    """Reads a table or a JSON list. In a list with no `decision` at all, every row is accepted.

    Args:
        accept_above: Also accepts the undecided rows whose `score` is at least this.
    """
    with opened(path, _ADVICE, encoding) as text:
        rows = list(records(text, NEEDED[:1], NEEDED))
        if not rows:
            raise InputError(f"There is no decision. {_ADVICE}")
        verdicts.refuse_other_reviews(rows, _KNOWN)
        is_plain, decisions = not verdicts.has_verdicts(rows), []
        for place, fields in rows:
            verdict = verdicts.verdict_of(place, fields)
            if verdict is None and accept_above is not None and (is_plain or fields.get("score")):
                verdict = verdicts.score_of(place, fields, "score") >= accept_above or None
            elif is_plain:
                verdict = True
            decisions.append(_decision(path, place, fields, verdict))
        return decisions


def rejected_changes(path: str | os.PathLike[str], data: Hierarchy) -> set[tuple[str, ...]]:
    """Returns the action, head, relation and tail of each rejected row, by today's ids."""
    routes = collections.defaultdict(list)
    for name in (name for name in data.names if JOINER in name):
        routes[name.rpartition(JOINER)[2]].append(name.split(JOINER))

    def id_now(id: str) -> str | None:
        """An entity that is named by its path gets another id when an ancestor moves."""
        if id in data.index.table:
            return data.names[data.index.table[id]]
        steps = id.split(JOINER)
        likeness = functools.partial(_likeness, steps)
        best = sorted(routes[steps[-1]], key=likeness, reverse=True)[:2]
        is_clear = best and len(set(map(likeness, best))) == len(best)
        return JOINER.join(best[0]) if is_clear else None

    return {
        (one.action, head, one.relation or data.relations[0], tail)
        for one in read_decisions(path)
        if one.is_rejected and (head := id_now(one.head)) and (tail := id_now(one.tail))
    }


def _likeness(steps: list[str], others: list[str]) -> tuple[int, int]:
    """Counts the steps with which two paths end alike, and then all that they share."""
    ending = itertools.takewhile(bool, map(str.__eq__, steps[::-1], others[::-1]))
    return sum(ending), sum(step in steps for step in others)


def _decision(
    path: str | os.PathLike[str], place: str, fields: Fields, verdict: bool | None
) -> Decision:
    action, head, tail = (fields.get(name, "") for name in NEEDED)
    if action.casefold() not in _ACTIONS:
        raise InputError(f"{place} has the action {quoted(action)}. Write add or remove.")
    if not (head and tail):
        raise InputError(f"{place} needs a head and a tail, but has {listed([head, tail])}.")
    return Decision(
        f"{path}, {place.lower()}",
        action.casefold(),
        head,
        fields.get("relation", ""),
        tail,
        verdict,
        fields.get("head_label", ""),
        fields.get("definition", ""),
        fields.get("tail_label", ""),
    )
