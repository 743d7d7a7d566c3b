"""Writes a figure whole or not at all. The same figure gives the same bytes."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from box_keras.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_UNDATED: dict[str, dict[str, Any]] = {
    "png": {},
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
}


def check_output(path: str | os.PathLike[str]) -> None:
    """Raises `InputError` unless `save_figure` could write there. Leaves nothing behind."""
    _format(path)
    with _draft(path):
        pass


def save_figure(figure: "Figure", path: str | os.PathLike[str]) -> None:
    """Writes PNG, SVG or PDF, as the suffix says."""
    import matplotlib

    form = _format(path)
    with _draft(path) as draft, matplotlib.rc_context({"svg.hashsalt": "box-keras"}):
        figure.savefig(draft, format=form, metadata=_UNDATED[form])
        draft.replace(os.path.realpath(path))


def _format(path: str | os.PathLike[str]) -> str:
    form = Path(path).suffix.lower().removeprefix(".")
    if form not in _UNDATED:
        raise InputError(f"A figure's file must end in .png, .svg or .pdf. Received: {path}")
    return form


@contextlib.contextmanager
def _draft(path: str | os.PathLike[str]) -> Iterator[Path]:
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
