"""The errors and warnings that a user can act on. The commands print them without a traceback."""

import errno
import os
import re

_FILE_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EACCES, errno.EROFS, errno.EIO)
_STYLES = re.compile("\x1b\\[[0-9]+m")  # Keras prints a cause in bold


class BoxKerasError(Exception):
    """The base of every error whose message is meant for the user."""


class InputError(BoxKerasError, ValueError):
    """A file, name or setting cannot be used. The message names it and gives the remedy."""


class TrainingError(BoxKerasError, ArithmeticError):
    """Training diverged, so there is no model."""


class DataWarning(UserWarning):
    """The data was used, but perhaps not as its author meant."""


def reason_of(error: Exception) -> str:
    """Returns the cause alone from a framework's failure, whose message names nodes and files."""
    text = str(getattr(error, "message", error))
    known = [os.strerror(number) for number in _FILE_ERRORS if os.strerror(number) in text]
    return known[0] if known else " ".join(_STYLES.sub("", text).split())[:300]
