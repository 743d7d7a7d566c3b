"""`Flag`: one row of a command's table of flags."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from absl import flags

REPEATED = "multi_string"
_TYPES = {str: "string", int: "integer", float: "float", bool: "bool", list: "list"}


class Flag(NamedTuple):
    """What absl needs to define a flag.

    Attributes:
        kind: `str`, `int`, `float` or `bool`; `list` for texts joined by commas; `REPEATED` for
            a text that may be given several times; a tuple of choices; or a parser for a flag
            that may also stand alone.
        least: The lowest integer allowed, and `most` the highest.
    """

    name: str
    kind: Any
    help: str
    default: Any = None
    least: int | None = None
    most: int | None = None


def defined(table: Iterable[Flag]) -> flags.FlagValues:
    """Returns a new set of these flags, ready to parse arguments."""
    values = flags.FlagValues()
    for name, kind, text, default, *bounds in table:
        if isinstance(kind, flags.ArgumentParser):
            flags.DEFINE(kind, name, default, text, values, boolean=True)
        elif isinstance(kind, tuple):
            flags.DEFINE_enum(name, default, kind, text, flag_values=values)
        else:
            define = getattr(flags, f"DEFINE_{_TYPES.get(kind, kind)}")
            define(name, default, text, *(bounds if kind is int else ()), flag_values=values)
    return values
