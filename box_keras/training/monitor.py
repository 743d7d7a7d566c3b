"""How a recipe tells of its progress: to a callback, and to TensorBoard."""

import dataclasses
import os
from collections.abc import Callable
from pathlib import Path

import tensorflow as tf


@dataclasses.dataclass(frozen=True)
class Progress:
    """One step of a stage of `fit`.

    Attributes:
        stage: What is being counted, such as `"epochs"`.
        step: How many are done.
        total: The most there will be. A stage may end early.
        scalars: The newest measurements, by name.
    """

    stage: str
    step: int
    total: int
    scalars: dict[str, float]


class Monitor:
    """Passes progress on. Use it as a context manager, which closes the log."""

    def __init__(
        self,
        callback: Callable[[Progress], None] | None = None,
        run_dir: str | os.PathLike[str] | None = None,
    ) -> None:
        self._callback, self._count = callback, 0
        self._writer = None
        if run_dir is not None:
            Path(run_dir).mkdir(parents=True, exist_ok=True)
            self._writer = tf.summary.create_file_writer(os.fspath(run_dir))

    def step(self, stage: str, step: int, total: int, scalars: dict[str, float]) -> None:
        self._count += 1
        self.log(scalars)
        if self._callback:
            self._callback(Progress(stage, step, total, scalars))

    def log(self, scalars: dict[str, float]) -> None:
        """Writes scalars to TensorBoard, at the latest step."""
        if self._writer is not None:
            with self._writer.as_default(step=self._count):
                for name, value in scalars.items():
                    tf.summary.scalar(name, value)

    def __enter__(self) -> "Monitor":
        return self

    def __exit__(self, *_: object) -> None:
        if self._writer is not None:
            self._writer.close()
