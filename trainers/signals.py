"""How Ctrl-C and SIGTERM end a command."""

import contextlib
import signal
from collections.abc import Iterator
from typing import Any


class _Terminated(KeyboardInterrupt):
    pass


def sigterm_as_ctrl_c() -> contextlib.AbstractContextManager[None]:
    """Raises an exception for SIGTERM too, so that the command clears up."""

    def terminate(*_: object) -> None:
        raise _Terminated

    return _handled(terminate, signal.SIGTERM)


def ended_at_once() -> contextlib.AbstractContextManager[None]:
    """For a wait inside TensorFlow, during which no handler in Python would be run."""
    return _handled(signal.SIG_DFL, signal.SIGINT, signal.SIGTERM)


def exit_status(stop: KeyboardInterrupt) -> int:
    return 128 + (signal.SIGTERM if isinstance(stop, _Terminated) else signal.SIGINT)


@contextlib.contextmanager
def _handled(handler: Any, *numbers: int) -> Iterator[None]:
    previous = {number: signal.signal(number, handler) for number in numbers}
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, previous[number])
