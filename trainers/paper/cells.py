"""A cell of a table is a flagfile of `fit`, and one run of it for each of its seeds."""

import dataclasses
import fnmatch
import functools
from pathlib import Path
from typing import Any, NamedTuple

from absl import flags

import box_keras
from box_keras.core.errors import InputError
from box_keras.data import wordnet
from box_keras.graphs.hierarchy import Hierarchy
from box_keras.training.recipes.defaults import ONE_POINT_AN_ENTITY, completed
from box_keras.training.settings import BOX_MODELS, Settings
from trainers.command import required
from trainers.flag import Flag, defined
from trainers.settings_flags import SETTINGS_FLAGS, flagged_settings

CONFIGS = Path(__file__).parents[1] / "configs"
PERCENTS, NUMBERS = (0, 10, 25, 50), (10, 20, 50, 100)

# The cells that have several seeds, and how many. The annealed recipe's F1 varies the most.
_HEADLINES = {
    "hypernym_0_paper": 3,
    "hypernym_0_annealed": 9,
    "joint_0_paper": 3,
    "joint_0_annealed": 3,
}


class Place(NamedTuple):
    """Where a cell stands in the tables."""

    data: str
    percent: int
    method: str
    numbers: int = NUMBERS[0]


@dataclasses.dataclass(frozen=True)
class Cell:
    """One flagfile. Its name is DATA_PERCENT_METHOD, and then any other count of numbers a node.

    Attributes:
        data: Its `--data`.
        settings: Its other flags.
    """

    name: str
    data: str
    settings: Settings

    @classmethod
    def read(cls, path: Path) -> "Cell":
        values = defined([Flag("data", str, "The cell's data."), *SETTINGS_FLAGS])
        try:
            values(["reproduce", f"--flagfile={path}"])
            return cls(path.stem, required(values, "data"), Settings(**flagged_settings(values)))
        except (flags.Error, InputError) as error:
            raise InputError(f"{path}: {error}") from None

    @property
    def place(self) -> Place:
        settings, method = self.complete_settings(0), self.settings.method
        numbers = settings["dim"] * (2 if settings["model"] in BOX_MODELS else 1)
        if method in ONE_POINT_AN_ENTITY:
            numbers //= len(hierarchy_of(self.data).relations)
        return Place(self.data, settings["closure_percent"], method, numbers)

    @property
    def seeds(self) -> tuple[int, ...]:
        count = _HEADLINES.get(self.name)
        return tuple(range(count)) if count else (self.settings.seed,)

    @property
    def has_published_split(self) -> bool:
        """A joint model's `is_a` edges are the hypernyms, so it shares their split."""
        return self.data in (wordnet.HYPERNYM, wordnet.JOINT)

    def complete_settings(self, seed: int) -> dict[str, Any]:
        """Returns all that decides one run, but for the split."""
        return completed(hierarchy_of(self.data), self.settings).given() | {"seed": seed}


@functools.cache
def hierarchy_of(data: str) -> Hierarchy:
    return box_keras.read_hierarchy(data)


def read_cells(folder: Path) -> dict[str, Cell]:
    """Returns the folder's cells by name: the headlines first, and the appendix last."""

    def rank(cell: Cell) -> tuple[bool, int, str]:
        return cell.name not in _HEADLINES, max(cell.place.numbers, NUMBERS[0]), cell.name

    cells = sorted(map(Cell.read, folder.glob("*.flags")), key=rank)
    return {cell.name: cell for cell in cells}


def matching(cells: dict[str, Cell], patterns: list[str]) -> list[Cell]:
    """Returns the cells that shell patterns name, in the order of the patterns."""
    names: list[str] = []
    for pattern in patterns:
        if not (found := fnmatch.filter(cells, pattern)):
            raise InputError(
                f"--cell={pattern} names no cell. A name is like {next(iter(cells))}; "
                "--list shows them all."
            )
        names += found
    return [cells[name] for name in dict.fromkeys(names)]
