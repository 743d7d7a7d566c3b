"""Users' text in a form that is safe to show, in a terminal or in a spreadsheet."""

import re
from collections.abc import Iterable

_CONTROLS = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_FORMULA_SIGNS = ("=", "+", "-", "@", "\t", "\r")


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
