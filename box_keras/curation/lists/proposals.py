"""The file that `place` writes: a few positions for each new term, to choose from."""

import os
from typing import NamedTuple

from box_keras.core.errors import InputError
from box_keras.core.messages import listed, quoted
from box_keras.curation.lists.decisions import Decision
from box_keras.curation.lists.terms import distinct_terms, new_term
from box_keras.data.lists import verdicts
from box_keras.data.lists.opening import opened
from box_keras.data.lists.records import Fields, ids_in, records
from box_keras.graphs.hierarchy import Hierarchy

NEEDED = ("term", "rank", "parent")
COLUMNS = (
    *("term", "id", "rank", "parent", "parent_label", "probability", "definition", "children"),
    verdicts.COLUMN,
)
_ADVICE = "Give the file that place writes."


class Position(NamedTuple):
    """One row: a parent, and those of its children that would move under the new term, by ids.

    Attributes:
        probability: `None` in a row that somebody added by hand.
        is_accepted: `None` if nobody has decided yet.
        place: Names the row in messages.
    """

    rank: float
    parent: str
    probability: float | None
    children: list[str]
    is_accepted: bool | None
    place: str


class Proposal(NamedTuple):
    """A new term and its positions, the best first."""

    id: str
    label: str
    definition: str
    positions: list[Position]


def read_proposals(
    path: str | os.PathLike[str], onto: Hierarchy, encoding: str | None = None
) -> list[Proposal]:
    """Every parent and child must be an entity of `onto`, or another of the terms."""
    with opened(path, _ADVICE, encoding) as text:
        rows = list(records(text, ("rank",), NEEDED))
        if not rows:
            raise InputError(f"There is no row with {listed(NEEDED)}. {_ADVICE}")
        verdicts.refuse_other_reviews(rows, COLUMNS)
        terms = [new_term(fields) for _, fields in rows]
        found = {
            term.id or term.term: Proposal(term.id or term.term, term.term, term.definition, [])
            for term in distinct_terms(terms)
        }
        for (place, fields), term in zip(rows, terms, strict=True):
            position = _position(place, fields)
            parent, *children = (
                name if name in found else _entity(place, name, onto)
                for name in (position.parent, *position.children)
            )
            position = position._replace(parent=parent, children=children)
            found[term.id or term.term].positions.append(position)
    for proposal in found.values():
        proposal.positions.sort(key=lambda position: position.rank)
    return list(found.values())


def as_decisions(
    path: str | os.PathLike[str],
    proposals: list[Proposal],
    onto: Hierarchy,
    accept_above: float | None,
) -> list[Decision]:
    """Returns the facts of every position. A term that is not accepted is in no accepted fact.

    In a list of paths, a child that goes under the term leaves its present parent.

    Args:
        accept_above: A term with no accepted position gets its best undecided one, if that is at
            least so probable.
    """
    chosen = {term.id: _chosen(term, accept_above) for term in proposals}
    _drop_orphans(path, chosen)
    decisions = []
    present = dict(onto.named(onto.edges())) if onto.format == "paths" else {}
    for term in proposals:
        for position in term.positions:
            place = f"{path}, {position.place.lower()}"
            verdict = position in chosen[term.id] or position.is_accepted
            texts = term.label * (term.label != term.id), term.definition
            decisions.append(Decision(place, "add", term.id, "", position.parent, verdict, *texts))
            for child in (one for one in position.children if one not in chosen or chosen[one]):
                decisions.append(Decision(place, "add", child, "", term.id, verdict))
                if verdict and present.get(child, term.id) != term.id:
                    decisions.append(Decision(place, "remove", child, "", present[child]))
    return decisions


def _chosen(term: Proposal, accept_above: float | None) -> list[Position]:
    accepted = [position for position in term.positions if position.is_accepted]
    if accepted or accept_above is None:
        return accepted
    undecided = [position for position in term.positions if position.is_accepted is None]
    return [best for best in undecided[:1] if (best.probability or 0) >= accept_above]


def _drop_orphans(path: str | os.PathLike[str], chosen: dict[str, list[Position]]) -> None:
    """A position below a term that was not accepted would bring that term in, as a root."""
    is_settled = False
    while not is_settled:
        is_settled = True
        for term, position in [(id, one) for id in chosen for one in chosen[id]]:
            if position.parent in chosen and not chosen[position.parent]:
                if position.is_accepted:
                    raise InputError(
                        f"{path}: {position.place} puts {quoted(term)} under the new term "
                        f"{quoted(position.parent)}, which has no accepted row. Accept one, or "
                        "choose another parent."
                    )
                chosen[term], is_settled = [], False


def _position(place: str, fields: Fields) -> Position:
    rank = fields.get("rank", "").removesuffix(".0")
    if not (fields.get("term") and fields.get("parent") and rank.isdecimal()):
        raise InputError(
            f"{place} needs a term, a parent and a whole number as its rank. If place did not "
            "write this file, give `columns`."
        )
    has_probability = bool(fields.get("probability"))
    probability = verdicts.score_of(place, fields, "probability") if has_probability else None
    children, verdict = ids_in(fields.get("children", "")), verdicts.verdict_of(place, fields)
    return Position(float(rank), fields["parent"], probability, children, verdict, place)


def _entity(place: str, name: str, onto: Hierarchy) -> str:
    if name not in onto.index.table:
        raise InputError(
            f"{place} names {quoted(name)}, which is no entity, and no term in this file. Correct "
            "it, and put a semicolon between two children."
        )
    return onto.names[onto.index.table[name]]
