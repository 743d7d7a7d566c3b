"""The layout that a header names."""

import collections
import itertools

from box_keras.data import headers, paths
from box_keras.data.spellings import HAS_PART, PART_OF
from box_keras.data.tables import level_order
from box_keras.data.tables.grid import Grid
from box_keras.data.tables.roles import ColumnRoles, holds_relations, overlap
from box_keras.graphs.hierarchy import IS_A
from box_keras.messages import listed, quoted

# How likely a column is to be what the parent column pairs with, before its values are seen.
_CHILD_PRIOR = {"child": 2.2, "children": 2.1, "id": 0.3, "entity": 0.2, "label": 0.1}
_LINK_PRIOR = (0.0, 0.15, 0.45)  # by `headers.parent_rank`


def from_header(grid: Grid) -> ColumnRoles | None:
    """Returns the layout that the header names. A parent column rules over level columns."""
    by_role: dict[str | None, list[int]] = {}
    for at, name in enumerate(grid.header):
        if not _counts_children(grid, at):
            by_role.setdefault(headers.role(name) if name else "number", []).append(at)
    layout = _triples(grid, by_role) or _linked(grid, by_role) or _paths(grid, by_role)
    if layout:
        if layout.links and layout.relation is None:
            layout.relation = _relation_column(grid, by_role, layout)
        add_texts(grid, layout, list(range(len(grid.header))))
    return layout


def _counts_children(grid: Grid, at: int) -> bool:
    if headers.role(grid.name(at)) != "children":
        return False
    return grid.column(at).count("0") > 1 and all(map(str.isdigit, grid.values(at)))


def _ids_first(grid: Grid, columns: list[int]) -> list[int]:
    order = {"id": 0, "": 1, "label": 2}
    return sorted(columns, key=lambda at: (order[headers.stem(grid.name(at))[1]], grid.name(at)))


def _triples(grid: Grid, by_role: dict[str | None, list[int]]) -> ColumnRoles | None:
    if "head" not in by_role or "tail" not in by_role or "parent" in by_role:
        return None
    heads, tails = (_ids_first(grid, by_role[role])[:8] for role in ("head", "tail"))

    def fit(pair: tuple[int, int]) -> tuple[bool, bool, int]:
        ends = tuple(headers.stem(grid.name(at))[0] for at in pair)
        rank = headers.ENDS.index(ends) if ends in headers.ENDS else len(headers.ENDS)
        joined = not grid.values(pair[0]).isdisjoint(grid.values(pair[1]))
        return ends in headers.ENDS, joined and not _are_numbers(grid, pair[0], heads), -rank

    head, tail = max(itertools.product(heads, tails), key=fit)
    return ColumnRoles(head, {tail: IS_A})


def _are_numbers(grid: Grid, at: int, rivals: list[int]) -> bool:
    """Says whether a column has numbers, such as years, where a differently named one has names."""
    others = (n for n in rivals if headers.stem(grid.name(n))[0] != headers.stem(grid.name(at))[0])
    return _has_digits(grid, at) and not all(_has_digits(grid, other) for other in others)


def _has_digits(grid: Grid, at: int) -> bool:
    return all(cell[:1].isdigit() for cell in grid.column(at) if cell)


def _linked(grid: Grid, by_role: dict[str | None, list[int]]) -> ColumnRoles | None:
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

    values = {at: grid.values(at) for at in others}
    shares = {(at, link): overlap(grid, values[at], link) for at in others for link in links[:8]}
    filled = {link: 1 - grid.column(link).count("") / len(grid.rows) for link in links[:8]}

    def is_attribute(entity: int, link: int) -> bool:
        """Recognises a `subtype` that sorts the rows, beside the column that parents refer to."""
        least = max(0.5, 2 * shares[entity, link])
        if headers.role(grid.name(entity)) == "children":
            least = max(0.5, shares[entity, link])
        fuller = (at for at in others if len(values[at]) > len(values[entity]))
        return any(shares[at, link] >= least for at in fuller)

    def score(pair: tuple[int, int]) -> float:
        entity, link = pair
        role, kind = headers.role(grid.name(entity)), headers.stem(grid.name(entity))[1]
        if role in ("child", "children") and is_attribute(entity, link):
            role = None
        kind = role if role in ("id", "label") else kind
        alike = kind == headers.stem(grid.name(link))[1]
        prior = -0.6 if entity in by_role.get("number", ()) else _CHILD_PRIOR.get(role or "", 0)
        plain = headers.key(grid.name(entity)) == "id"
        repeats = 1 - len(values[entity]) / len(grid.rows)
        prior += 0.6 if shares[pair] and role in _CHILD_PRIOR else 0
        prior += _LINK_PRIOR[headers.parent_rank(grid.name(link))] + 0.6 * filled[link]
        return shares[pair] + prior + (alike + plain + (kind == "id") - repeats) * 0.15

    entity, link = max(shares, key=score)
    series = headers.key(grid.name(link)).rstrip("0123456789")  # parent 1, parent 2
    chosen = [at for at in links if headers.key(grid.name(at)).rstrip("0123456789") == series]
    layout = ColumnRoles(
        entity, dict.fromkeys(chosen, IS_A) | parts, downward=bool(below) and not upward
    )
    role = headers.role(grid.name(entity))
    numbered = role not in ("child", "children") and all(map(str.isdigit, values[entity]))
    layout.records = (role == "id" or numbered) and not layout.downward
    if rivals := [at for at in links[:8] if at not in chosen and shares[entity, at] >= 0.5]:
        layout.doubts.append(
            f"The hierarchy is read from {quoted(grid.name(link))}, and not from "
            f"{listed(map(grid.name, rivals))}. Choose with --columns=id=COLUMN,"
            f"{'children' if layout.downward else 'parent'}=COLUMN."
        )
    ids = (at for at in by_role.get("id", []) if at != entity and (at, link) in shares)
    for at in ids:
        is_key = len(values[at]) == len(grid.rows) and grid.column(at) != grid.column(entity)
        if is_key and shares[at, link] >= 0.5:
            layout.doubts.append(
                f"{quoted(grid.name(link))} is read as referring to {quoted(grid.name(entity))}, "
                f"but it also matches {quoted(grid.name(at))}. Choose with --columns=id=COLUMN,"
                "parent=COLUMN."
            )
    return layout


def _paths(grid: Grid, by_role: dict[str | None, list[int]]) -> ColumnRoles | None:
    groups = [_ids_first(grid, group) for group in headers.levels(list(grid.header))]
    in_levels = {at for group in groups for at in group}
    ids = [at for at in by_role.get("id", []) if at not in in_levels]
    entity = ids[0] if ids else None
    if groups:
        doubts: list[str] = []
        levels = level_order.top_down(grid, [group[0] for group in groups], doubts)
        if len(levels) == 2 and _are_edges(grid, levels[0], levels[1], doubts):
            return ColumnRoles(levels[1], {levels[0]: IS_A}, doubts=doubts)
        labels = {group[0]: group[-1] for group in groups if len(group) > 1}
        return ColumnRoles(entity, levels=levels, level_labels=labels, doubts=doubts)
    for at in range(min(len(grid.header), 60)):
        if at in by_role.get("path", []) and paths.find_separator(grid.column(at)):
            return ColumnRoles(entity, path=at)
    return None


def _are_edges(grid: Grid, upper: int, lower: int, doubts: list[str]) -> bool:
    """Says whether `category, subcategory` are edges of any depth, rather than two levels."""
    cells = zip(grid.column(upper), grid.column(lower), strict=True)
    pairs = {(parent, child) for parent, child in cells if child and child != parent}
    tops = grid.values(upper)
    inner = tops.intersection(child for _, child in pairs)
    if not inner or grid.name(upper)[-1].isdigit():
        return False
    counts = collections.Counter(child for parent, child in pairs if parent)
    namesakes = sorted(child for child, count in counts.items() if count > 1)
    if not namesakes:
        return True
    if 2 * len(inner) > len(tops):
        doubts.append(
            f"A name that stands under several parents is one entity: {listed(namesakes, 5)}. "
            f"To keep such namesakes apart, pass --columns=level={upper + 1},level={lower + 1}."
        )
        return True
    doubts.append(
        f"The columns are read as two levels, so a name in both is two entities: "
        f"{listed(sorted(inner), 5)}. To read each row as an edge between names, pass "
        f"--columns=child={lower + 1},parent={upper + 1}."
    )
    return False


def _relation_column(
    grid: Grid, by_role: dict[str | None, list[int]], layout: ColumnRoles
) -> int | None:
    # A lone letter means a relation in `s, p, o`, but not in `child, parent, p`.
    named = [at for at in by_role.get("relation", []) if "head" in by_role or grid.name(at)[1:]]
    if named and not layout.records:
        return _ids_first(grid, named)[-1]
    for at in range(min(len(grid.header), 60)):
        if at != layout.entity and at not in layout.links and holds_relations(grid, at):
            return at
    return None


def add_texts(grid: Grid, layout: ColumnRoles, free: list[int]) -> None:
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
