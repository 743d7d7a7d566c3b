"""Writes a file whole or not at all."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from box_keras.errors import InputError


@contextlib.contextmanager
def draft_of(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Gives a path on the file system of `path`, and clears up after it."""
    target = Path(os.path.realpath(path))
    try:
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise InputError(f"Cannot write to {path}: it is no writable file. Choose another.")
        scratch = tempfile.mkdtemp(prefix=".draft-", dir=target.parent)
        try:
            yield Path(scratch) / target.name
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
    except OSError as error:
        raise InputError(f"Cannot write to {path}: {error.strerror}. Choose another.") from None


def write_whole(path: Path, text: str) -> None:
    """Writes UTF-8 text, and makes the file's folder if need be."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with draft_of(path) as draft:
        draft.write_text(text, encoding="utf-8")
        draft.replace(os.path.realpath(path))
