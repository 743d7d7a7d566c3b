"""A model's folder as TF-Serving reads it: one subfolder a version, named by an integer."""

import contextlib
import errno
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from box_keras.errors import InputError

_GRAPH_FILE = "saved_model.pb"


def versions(folder: Path) -> list[int]:
    names = (path.name for path in folder.iterdir()) if folder.is_dir() else ()
    return sorted(int(name) for name in names if name.isascii() and name.isdigit())


def newest(folder: str | os.PathLike[str]) -> Path:
    """Returns the newest version in a model's folder, or the folder itself if it is a version."""
    folder = Path(folder)
    if (folder / _GRAPH_FILE).exists():
        return folder
    if not versions(folder):
        state = "holds no exported model" if folder.exists() else "does not exist"
        raise InputError(f"{folder} {state}. Give the folder to which `fit` exported.")
    return folder / str(versions(folder)[-1])


def check_writable(folder: str | os.PathLike[str]) -> None:
    """Raises `InputError` unless files could be written into `folder`. Leaves nothing behind."""
    existing = next(path for path in (Path(folder).absolute() / "_").parents if path.exists())
    try:
        os.rmdir(tempfile.mkdtemp(prefix=".probe-", dir=existing))
    except OSError as error:
        raise InputError(
            f"Cannot write to {folder}: {error.strerror}. Choose another folder."
        ) from None
    if (Path(folder) / _GRAPH_FILE).exists():
        raise InputError(f"{folder} is one version of a model. Give the folder above it.")


@contextlib.contextmanager
def draft(folder: Path) -> Iterator[Path]:
    """Gives an empty folder that no server takes for a version, and clears up after it."""
    check_writable(folder)
    folder.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=".draft-", dir=folder))
    try:
        (scratch / "model").mkdir()  # unlike `scratch`, readable by a server's user
        yield scratch / "model"
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def publish(finished: Path, folder: Path) -> Path:
    """Renames a finished draft to the next version. Of two at once, the later takes the next."""
    while True:
        target = folder / str(max(versions(folder), default=0) + 1)
        try:
            return finished.rename(target)
        except OSError as error:
            if error.errno not in (errno.ENOTEMPTY, errno.EEXIST):
                raise
