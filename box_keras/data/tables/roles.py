"""`ColumnRoles`: the role of each column."""

import dataclasses

from box_keras.data import references
from box_keras.data.spellings import meaning
from box_keras.data.tables.grid import Grid
from box_keras.graphs.hierarchy import IS_A
from box_keras.messages import quoted


@dataclasses.dataclass
class ColumnRoles:
    """Column numbers from 0. A row states `links` of its `entity`, or else is a path.

    Attributes:
        links: The columns that the entity points to, each with its relation.
        downward: Whether those columns list the entity's children rather than its parents.
        relation: A column that names each row's relation.
        records: Whether each entity is expected to have a row.
        link_labels: The column with the labels of a link column's entities.
        path: A column of whole paths.
        levels: One column a level, from the top down.
        level_labels: The column with the labels of a level that is given by ids.
        doubts: What the user should check about the choice of columns.
    """

    entity: int | None = None
    links: dict[int, str] = dataclasses.field(default_factory=dict)
    downward: bool = False
    relation: int | None = None
    records: bool = False
    label: int | None = None
    definition: int | None = None
    obsolete: int | None = None
    link_labels: dict[int, int] = dataclasses.field(default_factory=dict)
    path: int | None = None
    levels: list[int] = dataclasses.field(default_factory=list)
    level_labels: dict[int, int] = dataclasses.field(default_factory=dict)
    doubts: list[str] = dataclasses.field(default_factory=list)

    def phrase(self, grid: Grid) -> str:
        """Says which column has which role."""
        own, other = ("id" if self.records or not self.links else "child"), "parent"
        if self.downward or self.relation is not None:
            own, other = ("parent", "children") if self.downward else ("head", "tail")
        roles = [
            (own, self.entity),
            ("relation", self.relation),
            *((other if name == IS_A else name, at) for at, name in self.links.items()),
            ("path", self.path),
            *(("level", at) for at in self.levels),
            ("label", self.label),
            ("definition", self.definition),
        ]
        return ", ".join(
            f"{role} = {quoted(grid.name(at)) if grid.name(at) else f'column {at + 1}'}"
            for role, at in roles
            if at is not None
        )


def overlap(grid: Grid, ids: set[str], column: int) -> float:
    """Returns the share of a column's distinct values that are among `ids`."""
    values = [value for value in grid.values(column) if not references.could_mean_none(value)]
    firsts = (value.partition("|")[0] for value in values if value not in ids)
    found = len(values) - sum(first.removesuffix(".0") not in ids for first in firsts)
    return found / max(len(values), 1)


def holds_relations(grid: Grid, at: int) -> bool:
    """Says whether many of a column's cells are usual spellings of is-a or part-of."""
    sample = grid.column(at)[:: len(grid.rows) // 1000 + 1]
    known = sum(bool(meaning(cell, loose=not cell.isalpha())) for cell in sample)
    return 4 * known >= len(sample)
