"""The layout of a table whose header is missing or tells nothing, from its values alone."""

import itertools
import re

from box_keras.data import headers, paths, references
from box_keras.data.lines import is_number
from box_keras.data.tables.grid import Grid
from box_keras.data.tables.roles import ColumnRoles, holds_relations, overlap
from box_keras.errors import InputError
from box_keras.graphs.hierarchy import IS_A
from box_keras.messages import listed

_COLUMNS = 16


def from_values(grid: Grid, warnings: list[str]) -> ColumnRoles:
    """Returns the layout that fits the values, or raises `InputError` if none clearly does."""
    table = _Columns(grid)
    layout = (
        table.path_column()
        or table.only_pair()
        or table.triples()
        or table.linked_pair(warnings)
        or table.levels()
        or table.text_pair()
    )
    if layout is None:
        raise InputError(
            f"It is not clear which columns hold the hierarchy. The first row is "
            f"{listed(grid.header or grid.rows[0])}. Name them by header or by number, as in "
            "--columns=child=1,parent=2 or --columns=level=1,level=2,level=3."
        )
    return layout


class _Columns:
    """The columns that have values, and one method for each layout that they might fit."""

    def __init__(self, grid: Grid) -> None:
        self.grid, self.n_rows = grid, len(grid.rows)
        self.values = {at: grid.values(at) for at in range(min(grid.width, _COLUMNS))}
        filled = [at for at, values in self.values.items() if values]
        # A column that only a few rows reach may come of a comma in a name, which `table` reports.
        lengths = sorted(map(len, grid.rows))
        usual = [at for at in filled if at < lengths[len(lengths) // 2]]
        self.all, self.usual = filled, usual if len(usual) > 1 else filled
        self.numeric = {at for at in filled if self._is_numeric(at)}
        self.texts = [at for at in filled if at not in self.numeric]

    def path_column(self) -> ColumnRoles | None:
        found = [at for at in self.texts if paths.find_separator(self._bare(at), paths.ARROWS)]
        if len(found) != 1:
            return None
        before = [at for at in self.all if at < found[0] and self._is_unique(at)]
        layout = ColumnRoles(before[-1] if before else None, path=found[0])
        after = [at for at in self.all if at > found[0] and self._holds_ids(at)]
        if after and not before:
            layout.entity = after[0]
            if not self.grid.header:
                layout.doubts.append(
                    f"Column {after[0] + 1} is read as the paths' ids. If it is something else, "
                    f"pass --columns=path={found[0] + 1}."
                )
        return layout

    def _holds_ids(self, at: int) -> bool:
        if self.grid.header:
            return headers.role(self.grid.name(at)) == "id"
        coded = all(re.fullmatch(r"[A-Za-z_:-]*\d[\w:-]*", value) for value in self.values[at])
        return coded and len(self.values[at]) == self.n_rows

    def only_pair(self) -> ColumnRoles | None:
        if len(self.usual) != 2 or (len(self.all) > 2 and self.levels()):
            return None
        if len(self.all) > 2 and self.all[0] in self.numeric and self._is_unique(self.all[0]):
            return None
        return ColumnRoles(self.usual[0], {self.usual[1]: IS_A})

    def triples(self) -> ColumnRoles | None:
        """Finds head, relation and tail, perhaps after a row number."""
        numbered = len(self.usual) > 3 and self.usual[0] in self.numeric
        relations = [at for at in self.texts if holds_relations(self.grid, at)]
        starts = (1, 0) if numbered and self.usual[1] not in relations else (0,)
        for columns in (self.usual[start : start + 3] for start in starts):
            if len(columns) < 3:
                continue
            known = [at for at in columns if at in relations]
            if known or self._joins(*columns):
                relation = known[0] if known else columns[1]
                child, parent = (at for at in columns if at != relation)
                return ColumnRoles(child, {parent: IS_A}, relation=relation)
        return None

    def linked_pair(self, warnings: list[str]) -> ColumnRoles | None:
        """Finds two columns of which one refers to the other, as a parent does to an id."""
        scores = {pair: self._linkage(*pair) for pair in itertools.combinations(self.all, 2)}
        linked = [pair for pair, score in scores.items() if score >= 0.5]
        if not linked:
            return None
        rest = [pair for pair in linked if self.all[0] not in pair and self._is_mostly_unique(pair)]
        counted = self._counts_rows(self.all[0]) and len(self.all) == 3
        left, right = (
            rest[0] if rest and counted else max(linked, key=lambda p: round(scores[p], 1))
        )
        if any({left, right}.intersection(pair) and pair != (left, right) for pair in linked):
            warnings.append(
                f"Columns {left + 1} and {right + 1} are read as the hierarchy, but other columns "
                "refer to each other too. Check the sample facts, or give --columns."
            )
        labels = [at for at in self.texts if at not in (left, right) and self._is_varied(at)]
        if not labels:
            return ColumnRoles(left, {right: IS_A})
        if self._is_unique(right) and not self._is_unique(left):
            left, right = right, left
        return ColumnRoles(left, {right: IS_A}, records=self._is_unique(left), label=labels[0])

    def levels(self) -> ColumnRoles | None:
        """Finds columns of names that grow more varied, or emptier, from left to right."""
        if len(self.texts) < 2:
            return None
        top, bottom = self.texts[0], self.texts[-1]
        ragged = "" in self.grid.column(bottom)
        if len(self.texts) == 2 and (not ragged or self._linkage(top, bottom)):
            return None
        if len(self.values[top]) > 0.75 * self.n_rows or not self._nests(self.texts):
            return None
        beyond = range(_COLUMNS, self.grid.width) if bottom == _COLUMNS - 1 else ()
        ids = [at for at in self.all if at < top and self._is_unique(at)]
        entity = ids[-1] if ids and not (self._counts_rows(ids[-1]) and not ragged) else None
        return ColumnRoles(entity, levels=[*self.texts, *beyond])

    def text_pair(self) -> ColumnRoles | None:
        """Takes two columns of names beside numbers, such as a row number or a score."""
        texts = [at for at in self.texts if at in self.usual]
        return ColumnRoles(texts[0], {texts[1]: IS_A}) if len(texts) == 2 else None

    def _joins(self, head: int, middle: int, tail: int) -> bool:
        """Says whether a column's few words stand between two columns of the same entities."""
        words, heads, tails = self.values[middle], self.values[head], self.values[tail]
        few = len(words) < min(max(len(heads), len(tails)), 0.7 * self.n_rows)
        apart = middle in self.texts and words.isdisjoint(heads) and words.isdisjoint(tails)
        return few and apart and "" not in self.grid.column(tail) and self._linkage(head, tail) > 0

    def _nests(self, columns: list[int]) -> bool:
        """Says whether rows share their beginnings, and the first column is the least varied."""
        starts = set(zip(*(self.grid.column(at) for at in columns[:2]), strict=True))
        below = len({start for start in starts if start[1]})
        widest = max(below, *(len(self.values[at]) for at in columns[1:]))
        full = [at for at in columns[1:] if "" not in self.grid.column(at)]
        shrinks = any(len(self.values[at]) * 2 < len(self.values[columns[0]]) for at in full)
        staircase = "" in self.grid.column(columns[0])
        return staircase or (len(self.values[columns[0]]) <= widest and not shrinks)

    def _linkage(self, left: int, right: int) -> float:
        """Returns how much one column refers to other rows of the other, from 0 to 1."""
        if self.values[left].isdisjoint(self.values[right]):
            return overlap(self.grid, self.values[left], right)  # `12.0` refers to `12`
        cells = zip(self.grid.column(left), self.grid.column(right), strict=True)
        pairs = [(one, other) for one, other in cells if one != other]
        if 2 * len(pairs) < self.n_rows:
            return 0
        ones, others = (set(side) - {""} for side in zip(*pairs, strict=True))
        if ones == others and len(ones) == len(pairs):
            return 0  # two numberings of the rows
        shared = ones & others
        fewer = min(ones, others, key=len)
        named = sum(value in shared or not references.could_mean_none(value) for value in fewer)
        return len(shared) / max(named, 1)

    def _bare(self, at: int) -> list[str]:
        return [cell for cell in self.grid.column(at)[:5000] if not cell.endswith(">")]  # not IRIs

    def _is_numeric(self, at: int) -> bool:
        values = self.values[at]
        words = sum(not (is_number(one) or references.could_mean_none(one)) for one in values)
        return 20 * words <= len(values) and any(map(is_number, values))

    def _is_unique(self, at: int) -> bool:
        return len(self.values[at]) >= 0.9 * self.n_rows

    def _is_varied(self, at: int) -> bool:
        return len(self.values[at]) > 0.5 * self.n_rows

    def _is_mostly_unique(self, pair: tuple[int, int]) -> bool:
        return any(len(self.values[at]) >= 0.7 * self.n_rows for at in pair)

    def _counts_rows(self, at: int) -> bool:
        column = self.grid.column(at)
        start = 0 if column[0] == "0" else 1
        return all(cell == str(number) for number, cell in enumerate(column, start))
