"""Runs a contestant or a command in a process of its own, and measures that process. For Linux."""

import multiprocessing
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")

FIT = [sys.executable, "-m", "trainers.fit"]


class Worker:
    """A generator that runs in a new process, and only while its next value is being asked for."""

    def __init__(self, generate: Callable[..., Iterator[Any]], *arguments: Any) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, generate, arguments))
        self._process.daemon = True
        self._process.start()
        theirs.close()

    def __next__(self) -> Any:
        self._pipe.send(None)
        return self._pipe.recv()

    def close(self) -> float:
        """Ends the process, and returns its peak memory in GB."""
        (kilobytes,) = re.findall(
            r"VmHWM:\s+(\d+)", Path(f"/proc/{self._process.pid}/status").read_text()
        )
        self._process.kill()
        self._process.join()
        return int(kilobytes) * 1024 / 1e9


class Finished(NamedTuple):
    output: str
    seconds: float
    gigabytes: float


def measured(command: list[str]) -> Finished:
    """Runs a command that must succeed. Its peak memory is at least this process's."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=output, stderr=errors).pid, 0)
        seconds = time.perf_counter() - start
        output.seek(0)
        errors.seek(0)
        if status:
            sys.exit(errors.read())
        return Finished(output.read(), seconds, usage.ru_maxrss * 1024 / 1e9)


def _serve(pipe: Connection, generate: Callable[..., Iterator[Any]], arguments: Any) -> None:
    values = generate(*arguments)
    while True:
        pipe.recv()
        pipe.send(next(values))
