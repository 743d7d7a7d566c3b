"""The errors and warnings that a user can act on. The commands print them without a traceback.

A message names the option that would mend it as a Python keyword in backticks: `dim`, or `dim=16`.
A command shows the same option as its flag.
"""

import ast
import errno
import os
import re
from collections.abc import Callable
from typing import NamedTuple

_FILE_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EACCES, errno.EROFS, errno.EIO)
_STYLES = re.compile("\x1b\\[[0-9]+m")  # Keras prints a cause in bold
_VALUE = r"""True|False|-?\d[\d.e-]*|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_OPTION = re.compile(f"`([a-z_]+)(?:=({_VALUE}))?`")


class Option(NamedTuple):
    """A keyword, and perhaps its value. In an f-string it is written as messages have it."""

    name: str
    value: object = None

    def __str__(self) -> str:
        return f"`{self.name}`" if self.value is None else f"`{self.name}={self.value!r}`"


class BoxKerasError(Exception):
    """The base of every error whose message is meant for the user.

    >>> error = BoxKerasError("The boxes do not fit. Try `dim=16`.")
    >>> error.options
    [Option(name='dim', value=16)]
    """

    @property
    def options(self) -> list[Option]:
        """The options that the message names, with the values that it suggests."""
        return list(map(_option, _OPTION.finditer(str(self))))


class InputError(BoxKerasError, ValueError):
    """A file, name or setting cannot be used. The message names it and gives the remedy.

    >>> from box_keras import read_hierarchy
    >>> try:
    ...     read_hierarchy("wordnet:verbs")
    ... except InputError as error:
    ...     print(str(error)[:47])
    Unknown data set 'wordnet:verbs'. Choose from:
    """


class TrainingError(BoxKerasError, ArithmeticError):
    """Training diverged, so there is no model.

    >>> from box_keras import fit_links
    >>> try:
    ...     fit_links([("a", "likes", "b"), ("b", "likes", "c")], learning_rate=1e38)
    ... except TrainingError as error:
    ...     print([option.name for option in error.options])
    ['learning_rate']
    """


class DataWarning(UserWarning):
    """The data was used, but perhaps not as its author meant.

    >>> import warnings
    >>> from box_keras import Hierarchy
    >>> with warnings.catch_warnings(record=True, action="always") as caught:
    ...     backwards = Hierarchy.from_edges([("animal", f"species {n}") for n in range(30)])
    >>> caught[0].category is DataWarning
    True
    """


def respelled(message: str, spell: Callable[[Option], str | None]) -> str:
    """Replaces each option in a message, unless `spell` gives `None` for it."""
    return _OPTION.sub(lambda match: spell(_option(match)) or match[0], message)


def _option(match: re.Match[str]) -> Option:
    try:
        return Option(match[1], match[2] and ast.literal_eval(match[2]))
    except (SyntaxError, ValueError):  # it was part of a user's own text
        return Option(match[1], match[2])


def reason_of(error: Exception) -> str:
    """Returns the cause alone from a framework's failure, whose message names nodes and files."""
    text = str(getattr(error, "message", error))
    known = [os.strerror(number) for number in _FILE_ERRORS if os.strerror(number) in text]
    return known[0] if known else " ".join(_STYLES.sub("", text).split())[:300]
