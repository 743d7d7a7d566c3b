"""JSON records of finished work, from which a long command resumes."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from box_keras import checks
from box_keras.errors import InputError
from box_keras.whole_files import write_whole

_Record = TypeVar("_Record")


def write_record(path: Path, version: int, fields: dict[str, Any]) -> None:
    write_whole(path, json.dumps({"format_version": version, **fields}, indent=1) + "\n")


def read_record(path: Path, version: int, make: Callable[..., _Record]) -> _Record:
    """Returns `make(**fields)`, for a record of format `version` or lower."""
    try:
        fields = json.loads(path.read_bytes())
        checks.stored_format(path, fields.pop("format_version"), version)
        return make(**fields)
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(
            f"{path} is damaged ({type(error).__name__}: {error}). Delete it, and its work will be "
            "done again."
        ) from None
