"""From a grid of cells to a draft, for every kind of table."""

import collections
import itertools
from collections.abc import Iterator

from box_keras.errors import InputError
from box_keras.graphs.hierarchy import IS_A
from box_keras.readers import limits, paths, references
from box_keras.readers.draft import Draft
from box_keras.readers.options import ReadOptions
from box_keras.readers.tables import guess
from box_keras.readers.tables.grid import Grid, stands_alone
from box_keras.readers.tables.layout import Layout, from_header, from_user
from box_keras.readers.text import listed, quoted

_TRUE = ("true", "yes", "y", "1", "t")


def parse(grid: Grid, options: ReadOptions) -> Draft:
    """Finds the header and the layout, unless the options give them, and reads the rows."""
    given, draft = options.roles(), Draft()
    if not grid.header:
        named = [name for names in given.values() for name in names if not name.isdecimal()]
        grid = grid.with_header(options.header, named)
    layout = from_user(grid, given) if given else from_header(grid)
    if layout is None:
        layout = guess.from_values(grid, draft.warnings)
    if not grid.header and options.header is None and stands_alone(grid.rows):
        draft.warnings.append(
            f"{grid.unit} {grid.numbers[0]:,} ({listed(grid.rows[0])}) is read as data, but no "
            "other row refers to it. If it is a header, pass --header; if not, --noheader."
        )
    draft.layout = f"{grid.origin}; {layout.phrase(grid)}"
    if grid.header or not layout.levels:
        _check_widths(grid)
    if layout.links:
        _add_links(draft, grid, layout, options)
    else:
        _add_paths(draft, grid, layout)
    return draft


def _cells(grid: Grid, at: int | None) -> list[str]:
    return [""] * len(grid.rows) if at is None else grid.column(at)


def _check_widths(grid: Grid) -> None:
    """Refuses a row that spills past a narrow table, as an unquoted comma in a name makes it."""
    widths = collections.Counter(map(len, grid.rows))
    width = len(grid.header) or max(widths, key=lambda width: (widths[width], -width))
    spilled = sum(count for length, count in widths.items() if length > width)
    if spilled and grid.unit == "Line" and (width <= 3 or 20 * spilled < len(grid.rows)):
        if spilled == len(grid.rows) or (len(grid.header) > 3 and "tabs" in grid.origin):
            return
        at = next(at for at, row in enumerate(grid.rows) if len(row) > width)
        raise InputError(
            f"Line {grid.numbers[at]:,} has {len(grid.rows[at])} cells, but the table has {width} "
            f"columns: {listed(grid.rows[at])}. Put a name that contains the separator in quotes, "
            "or give every column a header."
        )


def _add_links(draft: Draft, grid: Grid, layout: Layout, options: ReadOptions) -> None:
    entities, relations = _cells(grid, layout.entity), _cells(grid, layout.relation)
    texts = (_cells(grid, at) for at in (layout.label, layout.definition, layout.obsolete))
    for entity, label, definition, obsolete in zip(entities, *texts, strict=True):
        if entity and layout.relation is None:
            draft.declare(entity, label, definition, obsolete.lower() in _TRUE)
        elif entity:
            draft.annotate(entity, label, definition)
    ids = set(entities) - {""}
    _check_rows(draft, grid, layout)
    for at, fixed in layout.links.items():
        cells, labels = grid.column(at), _cells(grid, layout.link_labels.get(at))
        meant: dict[str, list[str]] = {"": []}
        if layout.relation is None or layout.records or options.no_parent:
            meant = references.resolve(
                cells,
                ids,
                records=layout.records,
                no_parent=options.no_parent,
                warnings=draft.warnings,
            )
        down = layout.downward and fixed == IS_A
        for entity, relation, cell, label in zip(entities, relations, cells, labels, strict=True):
            for other in meant.get(cell, (cell,)) if entity else ():
                head, tail = (other, entity) if down else (entity, other)
                draft.add(head, relation or fixed, tail)
                if label and other == cell:
                    draft.annotate(other, label)


def _check_rows(draft: Draft, grid: Grid, layout: Layout) -> None:
    """Reports the rows that lack a cell which they need."""
    first = next(iter(layout.links))
    entities, links = _cells(grid, layout.entity), grid.column(first)
    if layout.relation is not None:
        for at, cells in enumerate(zip(grid.column(layout.relation), entities, links, strict=True)):
            if not cells[0] and all(cells[1:]):
                raise InputError(
                    f"{grid.unit} {grid.numbers[at]:,} names no relation: "
                    f"{listed(grid.rows[at])}. Fill it in, or leave the column out of --columns."
                )
    nameless = [at for at, entity in enumerate(entities) if not entity]
    draft.dropped["rows without an entity"] += len(nameless)
    lone = [at for at, row in enumerate(grid.rows) if len(row) == 1 and entities[at]]
    parents = set(links) if lone else set()
    unsplit = (at for at in lone if set(entities[at]) & set(",;\t") and entities[at] not in parents)
    for at in itertools.islice(itertools.chain(unsplit, (n for n in nameless if links[n])), 1):
        draft.warnings.append(
            f"{grid.unit} {grid.numbers[at]:,} gives no edge, as it lacks a child or a parent: "
            f"{listed(grid.rows[at])}. Fill in the cell, or check the separator."
        )


def _add_paths(draft: Draft, grid: Grid, layout: Layout) -> None:
    draft.directed = bool(grid.header) or layout.path is not None
    if layout.path is None:
        routes = list(_level_paths(grid, layout.levels))
    elif separator := paths.find_separator(grid.column(layout.path)):
        routes = paths.split_paths(grid.column(layout.path), separator)
    else:
        example = quoted(grid.column(layout.path)[0])
        raise InputError(
            f"The path column has {example}, not paths such as 'A > B'. See --columns."
        )
    ids = _cells(grid, layout.entity)
    if len(set(ids)) > 1.1 * len(set(routes)) + 1:
        draft.warnings.append(
            "Many rows with different ids have the same path, so the ids are not those of the "
            "paths, and are ignored. To read the table in another way, give --columns."
        )
        layout, ids = Layout(levels=layout.levels), _cells(grid, None)
    if layout.level_labels:
        _add_coded_levels(draft, grid, layout, routes)
        return
    names = paths.add_paths(draft, routes, ids)
    texts = (_cells(grid, at) for at in (layout.label, layout.definition))
    for name, route, label, definition in zip(names, routes, *texts, strict=True):
        if route:
            number = draft.annotate(name, definition=definition)
            draft.labels[number] = label or draft.labels[number]
    draft.dropped["rows without an entity"] += routes.count(())


def _add_coded_levels(
    draft: Draft, grid: Grid, layout: Layout, routes: list[tuple[str, ...]]
) -> None:
    """Reads levels that have an id and a name each. Ids that restart at each parent form paths."""
    label_paths = _level_paths(grid, [layout.level_labels.get(at, at) for at in layout.levels])
    labels: dict[tuple[str, ...], str] = {}
    for route, texts in zip(routes, label_paths, strict=True):
        for length in range(1, len(route) + 1):
            labels.setdefault(route[:length], texts[length - 1] if len(texts) == len(route) else "")
    ids = [route[-1] for route in labels]
    ids = ids if len(set(ids)) == len(ids) else [""] * len(ids)
    for name, label in zip(paths.add_paths(draft, list(labels), ids), labels.values(), strict=True):
        draft.labels[draft.number(name)] = label


def _level_paths(grid: Grid, levels: list[int]) -> Iterator[tuple[str, ...]]:
    """Yields each row's path. Empty cells at its start repeat the row above, as in an outline."""
    limits.check(len(levels), limits.MAX_NESTING, "levels")
    above: tuple[str, ...] = ()
    for cells in zip(*map(grid.column, levels), strict=True):
        indent = next((at for at, cell in enumerate(cells) if cell), None)
        if indent is not None:
            above = (*above[:indent], *[""] * (indent - len(above)), *cells[indent:])
        yield () if indent is None else tuple(filter(None, above))
