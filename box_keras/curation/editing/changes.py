"""`Changes`: the accepted decisions, checked against a hierarchy."""

import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from box_keras.core.errors import InputError
from box_keras.core.messages import quoted
from box_keras.curation.lists.decisions import Decision
from box_keras.curation.lists.ids import Ids
from box_keras.graphs.edges import as_edges
from box_keras.graphs.hierarchy import Hierarchy
from box_keras.graphs.order import condense
from box_keras.graphs.revisions import NamedFact, has_facts


class Move(NamedTuple):
    """A fact that goes, one that comes, or both: one head's, of one relation."""

    old: Decision | None
    new: Decision | None

    @property
    def row(self) -> Decision:
        return next(filter(None, self[::-1]))


class Changes:
    """Each decision here names entities by id. A fact that is stated already is not added.

    Attributes:
        new: For each new entity, a decision that names it, with its texts and it as head.
        after: The hierarchy with these changes. Its first entities are those of `before`.
        alone: The entities that lose their last fact, and stay all the same.

    Raises:
        InputError: A row does not fit the hierarchy, contradicts another, or closes a cycle.
    """

    def __init__(self, before: Hierarchy, decisions: Iterable[Decision]) -> None:
        decisions, self.before, self.ids = list(decisions), before, Ids(before)
        accepted = [one for one in decisions if one.is_accepted]
        self.new = self._new_entities(accepted)
        self._refuse_unaccepted_parents(decisions)
        accepted = list(map(self._by_ids, accepted))
        stated = set(map(fact_of, accepted)).intersection(facts_of(before))
        rows: dict[NamedFact, Decision] = {}
        for one in accepted:
            if rows.setdefault(fact_of(one), one).action != one.action:
                raise one.refusal(f"{rows[fact_of(one)].place} does the opposite. Delete one.")
            if one.action == "remove" and fact_of(one) not in stated:
                raise one.refusal("It is not stated, or no longer. Delete this row.")
        self.removed = [one for one in rows.values() if one.action == "remove"]
        self.added = [one for fact, one in rows.items() if fact not in stated]
        gone = set(map(fact_of, self.removed))
        kept = (fact for fact in facts_of(before) if fact not in gone)
        self.after = self._with(itertools.chain(kept, map(fact_of, self.added)))
        self._refuse_cycles()
        ends = dict.fromkeys(end for one in self.removed for end in (one.head, one.tail))
        is_used = has_facts(self.after)
        self.alone = [end for end in ends if not is_used[self.after.index.own[end]]]

    def moves(self) -> Iterator[Move]:
        """Pairs each removal with an addition of the same head and relation, if there is one."""
        groups: dict[tuple[str, str], tuple[list[Decision], list[Decision]]] = {}
        for one in *self.removed, *self.added:
            groups.setdefault((one.head, one.relation), ([], []))[one.action == "add"].append(one)
        for both in groups.values():
            yield from itertools.starmap(Move, itertools.zip_longest(*both))

    def label(self, id: str) -> str:
        return self.after.labels[self.after.index.own[id]]

    def _new_entities(self, accepted: list[Decision]) -> dict[str, Decision]:
        """An unknown head is new, unless it looks mistyped. So is an unknown tail with a label."""
        data, new = self.before, dict[str, Decision]()
        known = {*data.names, *data.labels}.union(*data.alternative_ids)
        # A spreadsheet makes 7 of 007, and a data frame makes 7.0 of it.
        numbers = {name.lstrip("0"): name for name in data.names if name.isdecimal()}
        added = [one for one in accepted if one.action == "add"]
        tops = [
            one._replace(head=one.tail, label=one.tail_label, definition="")
            for one in added
            if one.tail_label
        ]
        for one in (one for one in [*added, *tops] if one.head not in known):
            if one.head in data.obsolete:
                raise one.refusal("That id is obsolete. Delete this row, or write another id.")
            twins = [*self.ids.holders(one.head), numbers.get(one.head.removesuffix(".0"))]
            if twins[0]:
                raise one.refusal(f"Did you mean {quoted(twins[0])}? If not, give it another id.")
            first = new.get(one.head, one)
            texts = first.label or one.label, first.definition or one.definition
            new[one.head] = first._replace(label=texts[0], definition=texts[1])
        return new

    def _refuse_unaccepted_parents(self, decisions: list[Decision]) -> None:
        """A term whose own rows are not accepted must not come in as the tail of another's."""
        added = [one for one in decisions if one.action == "add"]
        roots = self.new.keys() - {one.head for one in added if one.is_accepted}
        unplaced = {one.head: one for one in added if one.head in roots}
        for one in (one for one in added if one.is_accepted and one.tail in unplaced):
            raise one.refusal(
                f"The new term {quoted(one.tail)} is not accepted ({unplaced[one.tail].place}). "
                "Accept it, or choose another parent."
            )

    def _by_ids(self, one: Decision) -> Decision:
        data = self.before
        try:
            relation = data.relations[data.slot(one.relation or None)]
            head, tail = (
                end if end in self.new else data.names[data.index.numbers([end])[0]]
                for end in (one.head, one.tail)
            )
        except InputError as error:
            raise one.refusal(str(error)) from None
        names_it = one.action == "add" and one.label and head not in self.new
        if names_it and not self.ids.is_called(head, one.label):
            label = data.labels[data.index.own[head]] or head
            raise one.refusal(f"That id is {quoted(label)}. Correct the head or the head_label.")
        return one._replace(head=head, relation=relation, tail=tail)

    def _with(self, facts: Iterable[NamedFact]) -> Hierarchy:
        data, new = self.before, self.new.values()
        number = {name: at for at, name in enumerate([*data.names, *self.new])}
        ends: dict[str, list[int]] = {name: [] for name in data.relations}
        for head, relation, tail in facts:
            ends[relation] += number[head], number[tail]
        return Hierarchy(
            list(number),
            {name: as_edges(some) for name, some in ends.items()},
            transitive=data.transitive,
            labels=[*data.labels, *(one.label * (one.label != one.head) for one in new)],
            definitions=[*data.definitions, *(one.definition for one in new)],
            synonyms=[*data.synonyms, *[()] * len(new)],
            alternative_ids=[*data.alternative_ids, *[()] * len(new)],
            source=data.source,
            title=data.title,
            version=data.version,
            format=data.format,
            obsolete=data.obsolete,
        )

    def _refuse_cycles(self) -> None:
        data, number = self.after, self.after.index.own
        groups = {name: condense(data.edges(name), data.n_entities)[0] for name in data.transitive}
        for one in reversed(self.added):
            group = groups.get(one.relation, range(data.n_entities))
            if group[number[one.head]] == group[number[one.tail]]:
                raise one.refusal(
                    "It would close a cycle. Delete this row, or remove another fact."
                )


def fact_of(decision: Decision) -> NamedFact:
    return decision.head, decision.relation, decision.tail


def facts_of(data: Hierarchy) -> Iterator[NamedFact]:
    for relation in data.relations:
        heads, tails = (map(data.names.__getitem__, x) for x in data.edges(relation).T.tolist())
        yield from zip(heads, itertools.repeat(relation), tails)
