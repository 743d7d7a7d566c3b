"""Writes a figure whole or not at all. The same figure gives the same bytes."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from box_keras.errors import InputError
from box_keras.storage import draft_of, replacing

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
    with draft_of(path):
        pass


def save_figure(figure: "Figure", path: str | os.PathLike[str]) -> None:
    """Writes PNG, SVG or PDF, as the suffix says."""
    import matplotlib

    form = _format(path)
    with replacing(Path(path)) as file, matplotlib.rc_context({"svg.hashsalt": "box-keras"}):
        figure.savefig(file, format=form, metadata=_UNDATED[form])


def _format(path: str | os.PathLike[str]) -> str:
    form = Path(path).suffix.lower().removeprefix(".")
    if form not in _UNDATED:
        raise InputError(f"A figure's file must end in .png, .svg or .pdf. Received: {path}")
    return form
