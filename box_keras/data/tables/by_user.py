"""The layout that `--columns` gives."""

from box_keras.data import headers
from box_keras.data.tables.by_header import add_texts, from_header
from box_keras.data.tables.grid import Grid
from box_keras.data.tables.roles import ColumnRoles
from box_keras.errors import InputError
from box_keras.graphs.hierarchy import IS_A
from box_keras.messages import listed, quoted


def from_user(grid: Grid, given: dict[str, list[str]]) -> ColumnRoles:
    """Returns the layout that `--columns` gives. The header may add labels and definitions."""
    found = {role: [_find(grid, column) for column in columns] for role, columns in given.items()}
    taken = [at for columns in found.values() for at in columns]
    if len(set(taken)) < len(taken):
        raise InputError("--columns gives one column two roles. Name each column once.")
    one = {role: columns[0] for role, columns in found.items()}
    links = found.get("parent") or found.get("children") or []
    if links and "child" in one and not {"path", "level"} & set(one):
        layout = ColumnRoles(one["child"], dict.fromkeys(links, IS_A), downward="parent" not in one)
        layout.records = "label" in one or headers.role(grid.name(one["child"])) == "id"
    elif not links and ("path" in one or len(found.get("level", ())) > 1):
        layout = ColumnRoles(one.get("child"), path=one.get("path"), levels=found.get("level", []))
    elif set(one) <= {"label", "definition"} and (named := from_header(grid)):
        layout = named
    else:
        raise InputError(
            "--columns needs child (or id) and parent, or a path, or two or more levels, as in "
            "--columns=child=1,parent=2 or --columns=level=1,level=2,level=3."
        )
    add_texts(grid, layout, [at for at in range(grid.width) if at not in taken])
    for role in ("label", "definition", "relation"):
        setattr(layout, role, one.get(role, getattr(layout, role)))
    return layout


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
