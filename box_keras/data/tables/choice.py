"""Chooses a table's schema, and reads its rows by it. Where readings disagree, it asks."""

import collections
import contextlib
import itertools
from collections import Counter
from collections.abc import Iterable

from box_keras.core.errors import InputError, Option
from box_keras.core.messages import listed, quoted
from box_keras.data.draft import Direction, Draft
from box_keras.data.options import AdditionOptions, LinkOptions, ReadOptions
from box_keras.data.paths import JOINER
from box_keras.data.spellings import meaning
from box_keras.data.tables import (
    by_content,
    by_header,
    by_user,
    links,
    margins,
    robot,
    routes,
    side_columns,
)
from box_keras.data.tables.schema import Columns, Schema
from box_keras.data.tables.table import Table
from box_keras.graphs.hierarchy import IS_A

_MOST_SHOWN = 5


def parse(table: Table, options: ReadOptions) -> Draft:
    """Returns what a table states."""
    if not table.header:
        known = options.known if isinstance(options, AdditionOptions) else ()
        table = margins.body(table, options.header, options.named(), options.footer, known)
    table, template = robot.without_template(table)
    if not table.rows:
        raise InputError("The table has no rows of data.")
    columns = Columns(table, by_user.find(table, options.roles()))
    if given := by_user.schema(columns):
        return _read(columns, given, options, is_given=True)
    if template:
        return _read(columns, template, options, is_given=True)
    schemas = by_header.schemas(columns) if table.header else []
    if isinstance(options, LinkOptions) and not any(
        schema.relation is not None for schema in schemas
    ):
        schemas = schemas or _triples_of_links(columns)
    schemas = schemas or by_content.schemas(columns)
    if isinstance(options, AdditionOptions) and not schemas:
        schemas = _additions(columns, options)
    if not schemas:
        _check_widths(table)
        raise _question(columns, by_content.offers(columns), options, _what_is_lacking(columns))
    if not schemas[1:]:
        return _read(columns, schemas[0], options)
    with contextlib.suppress(InputError):
        drafts = [_read(columns, schema, options) for schema in schemas[:_MOST_SHOWN]]
        if len({(len(draft.numbers), frozenset(_facts(draft))) for draft in drafts}) == 1:
            return drafts[0]
    raise _question(columns, schemas, options, "The table can be read in ways that disagree.")


def _read(columns: Columns, schema: Schema, options: ReadOptions, is_given: bool = False) -> Draft:
    return _rows(columns, side_columns.completed(columns, schema, is_given), options)


def _rows(columns: Columns, schema: Schema, options: ReadOptions) -> Draft:
    table, draft = columns.table, Draft()
    draft.dropped.update(table.dropped)
    if table.header or not schema.levels:
        _check_widths(table)
    false = side_columns.false_rows(columns, schema, draft)
    if schema.links:
        links.add_links(draft, table, schema, options, false)
    else:
        routes.add_routes(draft, table, schema, options, false)
    draft.layout = f"{table.origin}; {schema.phrase(table)}"
    unread = set(range(table.width)) - schema.used()
    rows = table.rows if unread else ()
    filled = Counter(at for row in rows for at, cell in enumerate(row) if cell and at in unread)
    draft.unread.update({f"values in {table.title(at)}": filled[at] for at in sorted(filled)})
    return draft


def _triples_of_links(columns: Columns) -> list[Schema]:
    """Links need prove no hierarchy. The relation is the column that is apart from the other two.

    Where that does not tell, it is the middle one, unless another has fewer values.
    """
    table = columns.table
    filled = [at for at in columns.all if table.values(at) and table.role(at) != "number"]
    if len(filled) != 3:
        return []
    ends = {relation: [at for at in filled if at != relation] for relation in filled}

    def meet(left: int, right: int) -> bool:
        return not table.values(left).isdisjoint(table.values(right))

    named = [
        at for at in filled if table.role(at) == "relation" or by_content.has_relations(table, at)
    ]
    apart = [at for at in filled if meet(*ends[at]) and not any(meet(at, end) for end in ends[at])]
    fewest = min(filled[1], *filled, key=lambda at: len(table.values(at)))
    relations = named[:1] or apart or dict.fromkeys([filled[1], fewest])
    return [Schema(ends[at][0], {ends[at][1]: IS_A}, relation=at) for at in relations]


def _additions(columns: Columns, options: AdditionOptions) -> list[Schema]:
    """A few rows prove nothing by themselves. They are edges if the model knows a parent."""
    pair = by_content.only_pair(columns)
    is_known = pair and any(name in options.known for name in columns.table.values(pair[1]))
    return [Schema(pair[0], {pair[1]: IS_A}, direction=Direction.USUAL)] if is_known else []


def _question(
    columns: Columns, schemas: Iterable[Schema], options: ReadOptions, problem: str
) -> InputError:
    """Shows each reading's option with one of its facts, if possible one that the others lack."""
    readings: dict[str, list[str]] = {}
    for schema in itertools.islice(schemas, _MOST_SHOWN):
        with contextlib.suppress(InputError):  # then a further question will follow
            whole = side_columns.completed(columns, schema, is_given=False)
            schema = whole if whole.item is None else whole.but(item=None, entity=None)
        try:
            draft = _rows(columns, schema, options)
        except InputError:
            continue
        option, first = str(schema.option(columns.table)), next(iter(draft.edges()), "")
        if schema.relation is not None and not (isinstance(options, LinkOptions) or meaning(first)):
            option += f" {Option('relations', f'{IS_A}={first}')}"
        readings.setdefault(option, _facts(draft, by_paths=True))
    readings = {option: facts for option, facts in readings.items() if facts}
    uses = collections.Counter(fact for facts in readings.values() for fact in set(facts))
    choices = [
        f"{option} for {quoted(min(facts, key=uses.__getitem__))}"
        for option, facts in readings.items()
    ]
    if not choices:
        return InputError(
            f"{problem} Add a column of parents, or if there is one, name it and the ids with "
            "`columns`."
        )
    return InputError(f"{problem} Pass the one that is meant: {'; or '.join(choices)}.")


def _what_is_lacking(columns: Columns) -> str:
    table = columns.table
    shown = [at for at in columns.all[:8] if table.values(at)]
    relations = [at for at in shown if by_content.has_relations(table, at)]
    kinds = ", ".join(
        f"{'relations' if at in relations else table.kind(at)} in {table.title(at)}" for at in shown
    )
    return (
        f"No hierarchy was found for sure. The table has {kinds}, as in {listed(table.rows[0])}, "
        "and neither its header nor its values settle what is below what."
    )


def _facts(draft: Draft, by_paths: bool = False) -> list[str]:
    """Returns the facts of the first relation, by labels, which two readings may share."""
    shown = [
        name if by_paths and JOINER in name else draft.labels.get(number) or name
        for name, number in draft.numbers.items()
    ]
    edges = next(iter(draft.edges().values()), None)
    pairs = [] if edges is None else edges.tolist()
    return [
        f"{shown[head]} {IS_A} {shown[tail]}" for head, tail in pairs if shown[head] != shown[tail]
    ]


def _check_widths(table: Table) -> None:
    """Refuses a row that spills past a narrow table, as an unquoted comma in a name makes it."""
    widths = collections.Counter(map(len, table.rows))
    usual = max(widths, key=lambda width: (widths[width], -width))
    width = len(table.header) or max(usual, table.written)
    spilled = sum(count for length, count in widths.items() if length > width)
    if spilled and table.unit == "Line" and (width <= 3 or 20 * spilled < len(table.rows)):
        if spilled == len(table.rows) or (len(table.header) > 3 and "tabs" in table.origin):
            return
        at = next(at for at, row in enumerate(table.rows) if len(row) > width)
        raise InputError(
            f"Line {table.numbers[at]:,} has {len(table.rows[at])} cells, but the table has "
            f"{width} columns: {listed(table.rows[at])}. Put a name that contains the separator in "
            "quotes, or give every column a header and pass `header=True`."
        )
