"""Users' text: its lines, a name's one clean form, and a form that is safe to show."""

import itertools
import re
import unicodedata
from collections.abc import Iterable, Iterator

from box_keras.errors import InputError
from box_keras.readers import limits

_EDGES = " \t\n\r\f\v\0\ufeff\u200b"
_NO_BREAK_SPACES = re.compile("[\xa0\u2007\u202f]")
_SURROGATES = re.compile("[\ud800-\udfff]")
_CONTROLS = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_FORMULA_SIGNS = ("=", "+", "-", "@", "\t", "\r")
_BLOCK = 1 << 16


def clean(text: str) -> str:
    """Drops the space around a name, and settles the spellings that no reader can tell apart."""
    if text.isascii():
        return text.strip(_EDGES)
    text = _SURROGATES.sub("\ufffd", _NO_BREAK_SPACES.sub(" ", text))
    return unicodedata.normalize("NFC", text).strip().strip(_EDGES)


def printable(text: str) -> str:
    """Escapes the characters that a terminal would obey rather than show."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


def guarded(text: str) -> str:
    """Puts an apostrophe before what a spreadsheet would run as a formula."""
    return "'" + text if text.startswith(_FORMULA_SIGNS) else text


def unguarded(text: str) -> str:
    return text[1:] if guarded(text[1:]) == text else text


def quoted(text: str) -> str:
    """Returns a value as a message shows it: in quotes, escaped, and cut if long."""
    return repr(text if len(text) <= 80 else text[:77] + "...")


def listed(texts: Iterable[str], most: int = 8) -> str:
    """Returns the first few values, quoted, and how many more there are."""
    texts = list(texts)
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(map(quoted, texts[:most])) + more


def lines(text: str) -> Iterator[str]:
    """Yields the lines without their ends, never holding all of them."""
    start = 0
    while start < len(text):
        stop = text.find("\n", start + _BLOCK) + 1 or len(text)
        if stop - start > limits.MAX_LINE:
            raise InputError(
                f"A line has more than {limits.MAX_LINE:,} characters, which is the limit. "
                "If this is no table or list, give its --format."
            )
        yield from text[start:stop].removesuffix("\n").split("\n")
        start = stop


def is_comment(line: str) -> bool:
    """Says whether a line of a table or list is a remark. `#1` and `#tag` are names."""
    return line.startswith(("# ", "##")) or line == "#"


def is_number(text: str) -> bool:
    return text.removeprefix("-").replace(".", "", 1).isdigit()


def opening_lines(text: str, count: int = 300) -> list[str]:
    """Returns the first lines that are neither blank nor comments."""
    content = (line for line in lines(text) if line.strip() and not is_comment(line))
    return list(itertools.islice(content, count))
