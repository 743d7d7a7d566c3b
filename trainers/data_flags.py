"""The flags that say which data to read, and how."""

import dataclasses
from typing import TYPE_CHECKING, Any

from absl import flags

from box_keras.core.messages import printable
from box_keras.data.options import CYCLES, DIRECTIONS, FORMATS, ReadOptions
from trainers.command import note, required
from trainers.flag import Flag

if TYPE_CHECKING:
    from box_keras.data.reading import Reading
    from box_keras.graphs.hierarchy import Hierarchy

ENCODING = Flag("encoding", str, "The text's encoding, such as cp1250, if it is guessed wrongly.")
_TEXTS = {
    "data": "A table, path list, outline, JSON file, NCBI dump or ontology; or wordnet:hypernym, "
    "wordnet:meronym, wordnet:joint, wordnet:mammals or wordnet:artifacts.",
    "format": f"The file's format, if its content misleads: {', '.join(FORMATS)}.",
    "columns": "The role of columns, by header or number, or of JSON keys, as in child=2,parent=1. "
    "Roles: child (or id, head), parent (or tail), children, relation, label, definition, path, "
    "level (once for each level), code (which extends its parent's), outline (indented "
    "names), item (a thing below the path), parent_row, truth, and ignore.",
    "sheet": "The sheet of an xlsx workbook.",
    "no_parent": "The values that mean no parent, as in 0,NULL. An empty cell always does.",
    "direction": f"{' or '.join(DIRECTIONS)}. reverse swaps the ends of every fact; forward "
    "confirms them as read.",
    "relations": "The relations to use, each NAME or NEW=OLD, as in is_a=_hypernym,part_of. By "
    "default is_a, part_of and has_part.",
    "transitive": "Relations that are transitive although the file does not say so.",
    "language": "The language of an ontology's labels, such as de. By default English.",
    "header": "The table's first row has column names. --noheader says that it is data.",
}
_CYCLES = "merge treats the members of a cycle as equivalent; error refuses the file."
DATA_FLAGS = (
    *(Flag(name, bool if name == "header" else str, text) for name, text in _TEXTS.items()),
    Flag("footer", int, "How many of a table's last rows are no data.", least=0),
    ENCODING,
    Flag("cycles", CYCLES, _CYCLES, "merge"),
)


def given_flags(values: flags.FlagValues) -> dict[str, Any]:
    """Returns those of these flags that the user gave."""
    names = ("data", *(field.name for field in dataclasses.fields(ReadOptions)))
    return {name: values[name].value for name in names if values[name].present}


def flagged_options(values: flags.FlagValues) -> ReadOptions:
    return ReadOptions(
        **{field.name: values[field.name].value for field in dataclasses.fields(ReadOptions)}
    )


def check_source(source: str) -> None:
    """Refuses a missing file, for a command that must load a model before it can read one."""
    from box_keras.data.lists.opening import check_exists  # slow, and `query` needs none of it

    if not source.startswith("wordnet:"):
        check_exists(source)


def read_flagged(values: flags.FlagValues) -> "Reading":
    """Reads `--data` as the other flags say."""
    source, options = required(values, "data"), flagged_options(values)
    from box_keras.data.read import read_source

    return read_source(source, options)


def read_data(values: flags.FlagValues) -> "Hierarchy":
    """Reads `--data`, and tells on standard error how it was understood."""
    return show_reading(read_flagged(values))


def show_reading(reading: "Reading") -> "Hierarchy":
    """Tells on standard error how a file was understood, and returns its hierarchy."""
    hierarchy = reading.require_hierarchy()
    used = [
        f"{one.name}{'' if one.used_as == one.name else f' as {one.used_as}'} "
        f"({len(one.edges):,} edges{', transitive' if one.transitive else ''})"
        for one in reading.relations
        if one.used_as
    ]
    lines = [*opening(reading), f"{hierarchy.n_entities:,} entities; using {', '.join(used)}"]
    left = [
        one.name + " (symmetric)" * one.symmetric for one in reading.relations if not one.used_as
    ]
    if left:
        more = f" and {len(left) - 12:,} more" if len(left) > 12 else ""
        lines.append(f"Left out (see --relations): {', '.join(left[:12])}{more}")
    note("\n".join(map(printable, [*lines, *closing(reading)])))
    return hierarchy


def opening(reading: "Reading") -> list[str]:
    """Returns the lines that say what kind of file it is."""
    encoding = f" in {reading.encoding}" if reading.encoding else ""
    return [f"{reading.source}: {reading.format}{encoding}, {reading.layout}"]


def closing(reading: "Reading") -> list[str]:
    """Returns the lines that say what was dropped, and show facts to check the direction by."""
    dropped = ", ".join(f"{what}: {count:,}" for what, count in reading.dropped.items())
    facts = [f"  {fact[:200]}" for fact in reading.sample_facts()]
    return [
        *([f"Dropped {dropped}"] if dropped else []),
        *(["Sample facts (if they read backwards, pass --direction=reverse):"] if facts else []),
        *facts,
    ]
