"""The layout that a header names."""

from box_keras.graphs.hierarchy import IS_A
from box_keras.readers import headers, paths
from box_keras.readers.spellings import HAS_PART, PART_OF
from box_keras.readers.tables.grid import Grid
from box_keras.readers.tables.layout import Layout, holds_relations, overlap

# How likely a column is to be what the parent column pairs with, before its values are seen.
_CHILD_PRIOR = {"child": 2.2, "children": 2.1, "id": 0.3, "entity": 0.2, "label": 0.1}


def from_header(grid: Grid) -> Layout | None:
    """Returns the layout that the header names. A parent column rules over level columns."""
    by_role: dict[str | None, list[int]] = {}
    for at, name in enumerate(grid.header):
        by_role.setdefault(headers.role(name) if name else "number", []).append(at)
    layout = _triples(grid, by_role) or _linked(grid, by_role) or _paths(grid, by_role)
    if layout:
        if layout.links and layout.relation is None:
            layout.relation = _relation_column(grid, by_role, layout)
        add_texts(grid, layout, list(range(len(grid.header))))
    return layout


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
    # A lone letter means a relation in `s, p, o`, but not in `child, parent, p`.
    named = [at for at in by_role.get("relation", []) if "head" in by_role or grid.name(at)[1:]]
    if named and not layout.records:
        return _ids_first(grid, named)[-1]
    for at in range(min(len(grid.header), 60)):
        if at != layout.entity and at not in layout.links and holds_relations(grid, at):
            return at
    return None


def add_texts(grid: Grid, layout: Layout, free: list[int]) -> None:
    """Finds the labels, definitions and obsolete marks among the `free` columns."""
    taken = {layout.entity, layout.relation, layout.path, *layout.links, *layout.levels}
    free = [at for at in free if at not in taken and at not in layout.level_labels.values()]

    def label_of(column: int) -> int | None:
        wanted = (headers.stem(grid.name(column))[0], "label")
        return next((at for at in free if headers.stem(grid.name(at)) == wanted), None)

    def first(role: str) -> int | None:
        found = [at for at in free if headers.role(grid.name(at)) == role]
        return min(found, key=lambda at: (len(grid.name(at)), grid.name(at)), default=None)

    layout.link_labels = {at: text for at in layout.links if (text := label_of(at)) is not None}
    own = None if layout.entity is None else label_of(layout.entity)
    by_id = layout.entity is not None and headers.role(grid.name(layout.entity)) == "id"
    choices = (own, first("label"), first("entity") if by_id and layout.links else None)
    layout.label = next((at for at in choices if at is not None), None)
    layout.definition, layout.obsolete = first("definition"), first("obsolete")
