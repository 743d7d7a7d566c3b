"""`Layout`: the role of each column, as the user or the header gives it."""

import dataclasses

from box_keras.errors import InputError
from box_keras.graphs.hierarchy import IS_A
from box_keras.readers import headers, paths, references
from box_keras.readers.spellings import HAS_PART, PART_OF, meaning
from box_keras.readers.tables.grid import Grid
from box_keras.readers.text import listed, quoted

_CHILD_PRIOR = {"child": 2.2, "children": 2.1, "id": 0.3, "entity": 0.2, "label": 0.1}


@dataclasses.dataclass
class Layout:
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


def from_user(grid: Grid, given: dict[str, list[str]]) -> Layout:
    """Returns the layout that `--columns` gives. The header may add labels and definitions."""
    found = {role: [_find(grid, column) for column in columns] for role, columns in given.items()}
    taken = [at for columns in found.values() for at in columns]
    if len(set(taken)) < len(taken):
        raise InputError("--columns gives one column two roles. Name each column once.")
    one = {role: columns[0] for role, columns in found.items()}
    links = found.get("parent") or found.get("children") or []
    if links and "child" in one and not {"path", "level"} & set(one):
        layout = Layout(one["child"], dict.fromkeys(links, IS_A), downward="parent" not in one)
        layout.records = "label" in one or headers.role(grid.name(one["child"])) == "id"
    elif not links and ("path" in one or len(found.get("level", ())) > 1):
        layout = Layout(one.get("child"), path=one.get("path"), levels=found.get("level", []))
    elif set(one) <= {"label", "definition"} and (named := from_header(grid)):
        layout = named
    else:
        raise InputError(
            "--columns needs child (or id) and parent, or a path, or two or more levels, as in "
            "--columns=child=1,parent=2 or --columns=level=1,level=2,level=3."
        )
    _add_texts(grid, layout, [at for at in range(grid.width) if at not in taken])
    for role in ("label", "definition", "relation"):
        setattr(layout, role, one.get(role, getattr(layout, role)))
    return layout


def from_header(grid: Grid) -> Layout | None:
    """Returns the layout that the header names. A parent column rules over level columns."""
    by_role: dict[str | None, list[int]] = {}
    for at, name in enumerate(grid.header):
        by_role.setdefault(headers.role(name) if name else "number", []).append(at)
    layout = _triples(grid, by_role) or _linked(grid, by_role) or _paths(grid, by_role)
    if layout:
        if layout.links and layout.relation is None:
            layout.relation = _relation_column(grid, by_role, layout)
        _add_texts(grid, layout, list(range(len(grid.header))))
    return layout


def overlap(grid: Grid, ids: set[str], column: int) -> float:
    """Returns the share of a column's distinct values that are among `ids`."""
    values = [value for value in grid.values(column) if not references.could_mean_none(value)]
    found = sum(value in ids or value.removesuffix(".0") in ids for value in values)
    return found / max(len(values), 1)


def _find(grid: Grid, column: str) -> int:
    if column in grid.header:
        return grid.header.index(column)
    if column.isdecimal() and 1 <= int(column[:9]) <= grid.width:
        return int(column) - 1
    keys = list(map(headers.key, grid.header))
    if headers.key(column) and headers.key(column) in keys:
        return keys.index(headers.key(column))
    raise InputError(
        f"--columns names {quoted(column)}, which is no column. Use a number from 1 to "
        f"{grid.width}, or a header. The first row is {listed(grid.header or grid.rows[0], 20)}."
    )


def _ids_first(grid: Grid, columns: list[int]) -> list[int]:
    order = {"id": 0, "": 1, "label": 2}
    return sorted(columns, key=lambda at: (order[headers.stem(grid.name(at))[1]], grid.name(at)))


def _triples(grid: Grid, by_role: dict[str | None, list[int]]) -> Layout | None:
    if "head" not in by_role or "tail" not in by_role or "parent" in by_role:
        return None
    head, tail = (_ids_first(grid, by_role[role])[0] for role in ("head", "tail"))
    return Layout(head, {tail: IS_A})


def _linked(grid: Grid, by_role: dict[str | None, list[int]]) -> Layout | None:
    """Pairs the parent column with the column whose values it refers to."""
    parts = {at: role for role in (PART_OF, HAS_PART) for at in by_role.get(role, [])}
    upward = _ids_first(grid, by_role.get("parent", []))
    below = _ids_first(grid, [*by_role.get("child", []), *by_role.get("children", [])])
    if not upward and below and len(headers.levels(list(grid.header))) > 1:
        return None
    links = upward or below or list(parts)
    others = [at for at in range(min(len(grid.header), 60)) if at not in links and at not in parts]
    if not links or not others:
        return None

    def score(entity: int, link: int, ids: set[str]) -> float:
        role, kind = headers.role(grid.name(entity)), headers.stem(grid.name(entity))[1]
        kind = role if role in ("id", "label") else kind
        alike = kind == headers.stem(grid.name(link))[1]
        prior = -0.6 if entity in by_role.get("number", ()) else _CHILD_PRIOR.get(role or "", 0)
        plain = headers.key(grid.name(entity)) == "id"
        repeats = 1 - len(ids) / len(grid.rows)
        shared = overlap(grid, ids, link)
        prior += 0.6 if shared and role in _CHILD_PRIOR else 0
        return shared + prior + (alike + plain + (kind == "id") - repeats) * 0.15

    scores = {}
    for entity in others:
        ids = grid.values(entity)
        scores.update({(entity, link): score(entity, link, ids) for link in links[:8]})
    entity, link = max(scores, key=scores.__getitem__)
    series = headers.key(grid.name(link)).rstrip("0123456789")  # parent 1, parent 2
    chosen = [at for at in links if headers.key(grid.name(at)).rstrip("0123456789") == series]
    layout = Layout(
        entity, dict.fromkeys(chosen, IS_A) | parts, downward=bool(below) and not upward
    )
    layout.records = headers.role(grid.name(entity)) == "id" and not layout.downward
    return layout


def _paths(grid: Grid, by_role: dict[str | None, list[int]]) -> Layout | None:
    groups = [_ids_first(grid, group) for group in headers.levels(list(grid.header))]
    in_levels = {at for group in groups for at in group}
    ids = [at for at in by_role.get("id", []) if at not in in_levels]
    entity = ids[0] if ids else None
    if len(groups) == 2 and overlap(grid, grid.values(groups[1][0]), groups[0][0]) > 0:
        upper, lower = (grid.column(group[0]) for group in groups)
        below = {child for parent, child in zip(upper, lower, strict=True) if child != parent}
        if below.intersection(upper) - {""} and not grid.name(groups[0][0])[-1].isdigit():
            return Layout(groups[1][0], {groups[0][0]: IS_A})  # category, subcategory: any depth
    if groups:
        labels = {group[0]: group[-1] for group in groups if len(group) > 1}
        return Layout(entity, levels=[group[0] for group in groups], level_labels=labels)
    for at in range(min(len(grid.header), 60)):
        if at in by_role.get("path", []) and paths.find_separator(grid.column(at)):
            return Layout(entity, path=at)
    return None


def _relation_column(
    grid: Grid, by_role: dict[str | None, list[int]], layout: Layout
) -> int | None:
    if "relation" in by_role and not layout.records:
        return _ids_first(grid, by_role["relation"])[-1]
    for at in range(min(len(grid.header), 60)):
        if at != layout.entity and at not in layout.links and holds_relations(grid, at):
            return at
    return None


def holds_relations(grid: Grid, at: int) -> bool:
    """Says whether many of a column's cells are usual spellings of is-a or part-of."""
    sample = grid.column(at)[:: len(grid.rows) // 1000 + 1]
    known = sum(bool(meaning(cell, loose=not cell.isalpha())) for cell in sample)
    return 4 * known >= len(sample)


def _add_texts(grid: Grid, layout: Layout, free: list[int]) -> None:
    """Finds the labels, definitions and obsolete marks among the `free` columns."""
    taken = {layout.entity, layout.relation, layout.path, *layout.links, *layout.levels}
    free = [at for at in free if at not in taken and at not in layout.level_labels.values()]

    def label_of(column: int) -> int | None:
        wanted = (headers.stem(grid.name(column))[0], "label")
        return next((at for at in free if headers.stem(grid.name(at)) == wanted), None)

    def first(role: str) -> int | None:
        found = [at for at in free if headers.role(grid.name(at)) == role]
        return (
            min(found, key=lambda at: (len(headers.key(grid.name(at))), grid.name(at)))
            if found
            else None
        )

    layout.link_labels = {at: text for at in layout.links if (text := label_of(at)) is not None}
    own = None if layout.entity is None else label_of(layout.entity)
    by_id = layout.entity is not None and headers.role(grid.name(layout.entity)) == "id"
    choices = (own, first("label"), first("entity") if by_id and layout.links else None)
    layout.label = next((at for at in choices if at is not None), None)
    layout.definition, layout.obsolete = first("definition"), first("obsolete")
