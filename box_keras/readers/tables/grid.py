"""`Grid`: a table's cells as clean text, and the search for its header."""

import collections
import dataclasses
import functools
from collections.abc import Iterable, Sequence

from box_keras.readers import headers, limits
from box_keras.readers.text import clean, is_comment

_TITLE_ROWS = 40
_CHILD_ROLES = {"child", "children", "id", "label", "entity"}
_PARENT_ROLES = {"parent", "part_of", "has_part"}

Row = tuple[str, ...]


@dataclasses.dataclass
class Grid:
    """Rows that are not blank, each without its trailing empty cells.

    Attributes:
        numbers: Each row's number in the file, from 1.
        origin: What the rows came from, as a phrase such as `separated by tabs`.
        unit: What `numbers` count, such as `Line`.
        header: The column names, once they are taken off the rows.
    """

    rows: list[Row]
    numbers: Sequence[int]
    origin: str
    unit: str = "Line"
    header: Row = ()
    _columns: dict[int, list[str]] = dataclasses.field(default_factory=dict, init=False)

    @classmethod
    def of(cls, rows: Iterable[tuple[int, Sequence[str]]], origin: str, unit: str) -> "Grid":
        """Cleans numbered rows, and stops at the limits."""
        kept, numbers, n_cells = [], [], 0
        for number, cells in rows:
            n_cells += len(cells)
            if number > limits.MAX_ROWS or n_cells > limits.MAX_VALUES:
                limits.check(number, limits.MAX_ROWS, "rows")
                raise limits.too_large(limits.MAX_VALUES, "cells")
            row = list(map(clean, cells))
            while row and not row[-1]:
                row.pop()
            if row:
                kept.append(tuple(row))
                numbers.append(number)
        return cls(kept, numbers, origin, unit)

    @functools.cached_property
    def width(self) -> int:
        width = max(len(self.header), max(map(len, self.rows), default=0))
        limits.check(width * len(self.rows), limits.MAX_VALUES, "cells")
        return width

    def column(self, at: int | None) -> list[str]:
        """Returns a column's cells, which are all empty if there is no such column."""
        if at is None:
            return [""] * len(self.rows)
        if at not in self._columns:
            self._columns[at] = [row[at] if at < len(row) else "" for row in self.rows]
        return self._columns[at]

    def values(self, at: int) -> set[str]:
        """Returns the distinct cells of a column that are not empty."""
        return set(self.column(at)) - {""}

    def name(self, at: int) -> str:
        """Returns a column's header, or `""`."""
        return self.header[at] if at < len(self.header) else ""

    def with_header(self, wanted: bool | None, given: Sequence[str] = ()) -> "Grid":
        """Returns the grid less its title, comments and header.

        Args:
            wanted: Whether there is a header, or `None` to find out.
            given: The column names that the user gave, which the header must then have.
        """
        at = None if wanted is False else named_header(self.rows, given)
        start = _first_full_row(self.rows) if at is None else at
        if at is None and start < len(self.rows):
            body = self.rows[start:]
            at = start if wanted or (wanted is None and _unlike_the_rest(body)) else None
        header = () if at is None else self.rows[at]
        keep = [
            number
            for number in range(start, len(self.rows))
            if (row := self.rows[number]) != header and not _is_remark(row)
        ]
        rows, numbers = [self.rows[n] for n in keep], [self.numbers[n] for n in keep]
        return Grid(rows, numbers, self.origin, self.unit, header)


def is_number(text: str) -> bool:
    return text.removeprefix("-").replace(".", "", 1).isdigit()


def names_a_layout(row: Sequence[str]) -> bool:
    """Says whether a row's cells are the headers of some kind of hierarchy table."""
    roles = {headers.role(cell) for cell in row[:200]}
    return bool(
        (roles & _PARENT_ROLES and roles & _CHILD_ROLES)
        or (roles & {"child", "children"} and roles & {"id", "label", "entity"})
        or roles >= {"head", "tail"}
        or ("path" in roles and roles & {"id", "label"})
        or headers.levels(list(row[:200]))
    )


def named_header(rows: list[Row], given: Sequence[str] = ()) -> int | None:
    """Returns the row near the top that has well-known column names, or the given ones."""
    keys = set(map(headers.key, given))
    first = _first_full_row(rows)
    for at, row in enumerate(rows[:_TITLE_ROWS]):
        if keys and keys <= set(map(headers.key, row)):
            return at
        if keys or not names_a_layout(row) or any(map(is_number, row)):
            continue
        if (
            at + 1 < len(rows)
            and _known(rows[at + 1]) > _known(row)
            and names_a_layout(rows[at + 1])
        ):
            continue  # the names of groups of columns
        # Data can look like a header, as `child, parent` and `class, group` do in a taxonomy.
        roles = set(map(headers.role, row))
        plain = at <= first and ("parent" in roles or "relation" in roles)
        if plain or _recurring(row, rows) <= (len(row) - 1) // 2:
            return at
    return None


def stands_alone(rows: list[Row]) -> bool:
    """Says whether the first row shares no cell with the others, although they all do."""
    counts = collections.Counter(cell for row in rows[1:] for cell in row)
    linked = all(any(counts[cell] > 1 for cell in row) for row in rows[1:])
    return len(rows) > 2 and linked and not any(counts[cell] for cell in rows[0] if cell)


def _known(row: Row) -> int:
    return sum(bool(headers.role(cell)) for cell in row) + len(headers.levels(list(row[:200])))


def _recurring(row: Row, rows: list[Row]) -> int:
    """Counts the cells of a row that other rows have too."""
    cells = set(row) - {""}
    others = (other for other in rows if not cells.isdisjoint(other) and other != row)
    return len({cell for other in others for cell in other} & cells)


def _is_remark(row: Row) -> bool:
    return row[0][:1] == "#" and (is_comment(row[0]) or (len(row) == 1 and len(row[0]) > 30))


def _first_full_row(rows: list[Row]) -> int:
    """Returns where the table starts: a title is narrower, and nothing below refers to it."""
    widths = collections.Counter(sum(map(bool, row)) for row in rows[:1000])
    usual = min(max(widths, key=lambda width: (widths[width], width), default=0), 3)
    for at, row in enumerate(rows[:_TITLE_ROWS]):
        narrow = sum(map(bool, row)) < usual and not is_number(row[0])
        if not (_is_remark(row) or row[0].endswith(":") or (narrow and not _recurring(row, rows))):
            return at
    return 0


def _unlike_the_rest(rows: list[Row]) -> bool:
    """Says whether a first row with no well-known layout is a header all the same."""
    first, below = rows[0], rows[1:1000]
    if not below or any(is_number(cell) for cell in first) or _recurring(first, rows):
        return False
    for at, cell in enumerate(first):
        cells = [row[at] for row in below if at < len(row) and row[at]]
        if headers.role(cell) and len(cell) > 1:
            return True
        if len(cells) > 1 and all(map(is_number, cells)):
            return True
    return False
