"""A progress bar on standard error, one for each stage of `fit`."""

import sys
from typing import TYPE_CHECKING

from tqdm import tqdm

if TYPE_CHECKING:
    from box_keras.training.monitor import Progress

_FORMAT = "{desc} {n}/{total} |{bar:16}| {elapsed}, at most {remaining} left{postfix}"
_LOG_SECONDS = 10  # between redraws, when standard error is a file


class ProgressBar:
    """Shows the steps done, the time left, and the newest value of every scalar."""

    def __init__(self) -> None:
        self._bar: tqdm | None = None
        self._scalars: dict[str, float] = {}

    def __call__(self, progress: "Progress") -> None:
        self._scalars |= progress.scalars
        self.show(progress.stage, progress.step, progress.total)

    def show(self, stage: str, step: int, total: int) -> None:
        if self._bar is None or (self._bar.desc, self._bar.total) != (stage, total):
            self.close()
            self._bar = tqdm(
                desc=stage,
                total=total,
                initial=step,
                mininterval=0.1 if sys.stderr.isatty() else _LOG_SECONDS,
                bar_format=_FORMAT,
            )
        shown = {name: f"{value:.4g}" for name, value in self._scalars.items()}
        self._bar.set_postfix(shown, refresh=False)
        self._bar.update(step - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
