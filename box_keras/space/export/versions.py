"""A model's folder as TF-Serving reads it: one subfolder a version, named by an integer."""

import contextlib
import errno
import os
from collections.abc import Iterator
from pathlib import Path

from box_keras.errors import InputError
from box_keras.storage import cannot_write, check_writable, draft_folder, flush

GRAPH_FILE = "saved_model.pb"


def versions(folder: Path) -> list[int]:
    names = (path.name for path in folder.iterdir()) if folder.is_dir() else ()
    return sorted(int(name) for name in names if name.isascii() and name.isdigit())


def newest(folder: str | os.PathLike[str]) -> Path:
    """Returns the newest version in a model's folder, or the folder itself if it is a version."""
    folder = Path(folder)
    if (folder / GRAPH_FILE).exists():
        return folder
    if not versions(folder):
        state = "holds no exported model" if folder.exists() else "does not exist"
        raise InputError(f"{folder} {state}. Give the folder to which `fit` exported.")
    return folder / str(versions(folder)[-1])


def check_exportable(folder: str | os.PathLike[str]) -> None:
    """Raises `InputError` unless `folder` could take a new version."""
    check_writable(folder)
    if (Path(folder) / GRAPH_FILE).exists():
        raise InputError(f"{folder} is one version of a model. Give the folder above it.")


@contextlib.contextmanager
def draft(folder: Path) -> Iterator[Path]:
    """Gives an empty folder that no server takes for a version, and clears up after it."""
    check_exportable(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with draft_folder(folder) as scratch:
            yield scratch
    except OSError as error:
        raise cannot_write(folder, error) from None


def publish(finished: Path, folder: Path) -> Path:
    """Renames a finished draft to the next version. Of two at once, the later takes the next."""
    flush(*finished.rglob("*"), finished)
    while True:
        try:
            version = finished.rename(folder / str(max(versions(folder), default=0) + 1))
        except OSError as error:
            if error.errno not in (errno.ENOTEMPTY, errno.EEXIST):
                raise
        else:
            flush(folder)
            return version
