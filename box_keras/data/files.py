"""A file's bytes, unpacked if it is compressed or an archive."""

import contextlib
import io
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from xopen import xopen

from box_keras.data import limits
from box_keras.errors import InputError
from box_keras.messages import listed

_BLOCK = 1 << 20


def load(path: Path) -> tuple[bytes, Callable[[], bytes | None]]:
    """Returns the content, and a function that fetches the `names.dmp` of NCBI's `nodes.dmp`."""
    if path.is_dir() and (path / "nodes.dmp").is_file():
        path = path / "nodes.dmp"
    data = _decompressed(_read(path))
    with _unpacking():
        archive = _archive(data)
        if archive is None:
            return data, lambda: _names_beside(path)
        sizes, open_member = archive
        wanted = _wanted(list(sizes))
        limits.check_unpacked(sum(sizes[name] for name in wanted), len(data))
        main, *names = (open_member(name).read(sizes[name]) for name in wanted)
    return _decompressed(main), lambda: names[0] if names else None


def is_zip(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04")


def _read(path: Path) -> bytes:
    try:
        limits.check(path.stat().st_size, limits.MAX_BYTES, "bytes")
        with path.open("rb") as stream:
            return b"".join(_blocks(stream))  # a pipe has no size to ask for
    except FileNotFoundError:
        raise InputError("There is no such file. Check the path given to --data.") from None
    except IsADirectoryError:
        raise InputError("This is a folder. Name one file in it.") from None
    except OSError as error:
        raise InputError(f"The file cannot be opened: {error.strerror}.") from None


def _blocks(stream: Any, packed: int = 0) -> Iterator[bytes]:
    size = n_lines = 0
    while block := stream.read(_BLOCK):
        size, n_lines = size + len(block), n_lines + block.count(b"\n")
        limits.check(n_lines, limits.MAX_VALUES, "lines")
        if packed:
            limits.check_unpacked(size, packed)
        limits.check(size, limits.MAX_BYTES, "bytes")
        yield block


def _decompressed(data: bytes) -> bytes:
    packed = io.BytesIO(data)
    with _unpacking(), xopen(packed, "rb", threads=0) as stream:
        if stream is packed:
            return data
        # Measure first and keep nothing, so that a refusal costs no memory.
        size = sum(map(len, _blocks(stream, packed=len(data))))
        stream.seek(0)
        return stream.read(size)


@contextlib.contextmanager
def _unpacking() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # each format has a library, and each library its own errors
        raise InputError(
            f"The file cannot be unpacked, and may be damaged or cut short: {error}. "
            "Download or save it again."
        ) from None


def _archive(data: bytes) -> tuple[dict[str, int], Callable[[str], Any]] | None:
    """Returns the size of each file in an archive, and a function that opens one by name."""
    if is_zip(data):
        zipped = zipfile.ZipFile(io.BytesIO(data))
        sizes = {item.filename: item.file_size for item in zipped.infolist() if not item.is_dir()}
        if "[Content_Types].xml" not in sizes and "mimetype" not in sizes:
            return sizes, zipped.open
        limits.check_unpacked(sum(sizes.values()), len(data))  # a workbook stays whole
    elif data[257:262] == b"ustar" and b"\0" in data[:257]:
        tarred = tarfile.TarFile(fileobj=io.BytesIO(data))
        return {item.name: item.size for item in tarred if item.isfile()}, tarred.extractfile
    return None


def _wanted(members: list[str]) -> list[str]:
    by_name = {PurePosixPath(member).name: member for member in members}
    if "nodes.dmp" in by_name:
        return [by_name[name] for name in ("nodes.dmp", "names.dmp") if name in by_name]
    visible = [member for member in members if not PurePosixPath(member).name.startswith(".")]
    if len(visible) != 1:
        raise InputError(
            f"The archive holds {listed(visible) or 'nothing'}. Unpack it and name one file."
        )
    return visible


def _names_beside(path: Path) -> bytes | None:
    before, nodes, after = path.name.rpartition("nodes")
    name = f"{before}names{after}"
    for candidate in (name, name.removesuffix(".gz"), f"{name}.gz") if nodes else ():
        if path.with_name(candidate).is_file():
            return _decompressed(_read(path.with_name(candidate)))
    return None
