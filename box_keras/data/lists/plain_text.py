"""What the readers of small lists share: opening the file, and naming it in each message."""

import os
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from box_keras.data import files
from box_keras.data.decoding import decode
from box_keras.errors import DataWarning, InputError

TITLE_ROWS = 20
"""How far down a header is looked for."""

_Result = TypeVar("_Result")


def check_exists(path: str | os.PathLike[str]) -> None:
    if not Path(path).exists():
        raise InputError(f"{path}: There is no such file. Check the path.")


def parsed(
    path: str | os.PathLike[str],
    parse: Callable[[str], _Result],
    advice: str,
    encoding: str | None = None,
) -> _Result:
    """Returns what `parse` makes of a file's text. `advice` says what an empty one should hold."""
    check_exists(path)
    try:
        text, _, guesses = decode(files.load(Path(path))[0], encoding)
        if not text.strip():
            raise InputError(f"The file is empty. {advice}")
        result = parse(text)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    for guess in guesses:
        warnings.warn(f"{path}: {guess}", DataWarning, stacklevel=3)
    return result
