"""`Settings`: everything that decides what `fit` does. Importing it does not load TensorFlow."""

import dataclasses
import os
from typing import Any

from box_keras import checks
from box_keras.errors import InputError

FAITHFUL, PAPER = RECIPES = ("faithful", "paper")
BOUNDS = ("upper", "lower")


def _setting(kind: type, text: str, default: Any = None, only: str | None = None) -> Any:
    return dataclasses.field(default=default, metadata={"kind": kind, "help": text, "only": only})


@dataclasses.dataclass(frozen=True)
class Settings:
    """The keywords of `box_keras.fit` and the flags of the command. `None` leaves it to the recipe.

    Raises:
        InputError: A value is out of range, or belongs to the other recipe.
    """

    recipe: str = _setting(
        str, "faithful reconstructs the hierarchy; paper follows Patel et al. (2020).", FAITHFUL
    )
    dim: int | None = _setting(int, "Dimensions of a box. faithful: as needed, 8 to 32. paper: 5.")
    epochs: int | None = _setting(
        int, "The most epochs. faithful: 4 rebuilds of an inexact layout. paper: 5,000."
    )
    seed: int = _setting(int, "The same seed gives the same model.", 0)
    temperature: float | None = _setting(float, "How soft a box's sides are.")
    holdout: float | None = _setting(
        float,
        "Withhold a parent from this share of the entities that have several, and rank it.",
        only=FAITHFUL,
    )
    closure_percent: int | None = _setting(
        int, "The share of the implied edges that also trains: 0 by default.", only=PAPER
    )
    split_dir: str | None = _setting(str, "A folder with a published split.", only=PAPER)
    batch_size: int | None = _setting(int, "True edges a step.", only=PAPER)
    negatives: int | None = _setting(int, "False pairs for each true edge.", only=PAPER)
    learning_rate: float | None = _setting(float, "Adam's learning rate.", only=PAPER)
    beta: float | None = _setting(float, "Above 0, train Gumbel boxes of this scale.", only=PAPER)
    regularization: float | None = _setting(float, "The volume penalty's weight.", only=PAPER)
    volume_bound: str | None = _setting(
        str, "upper penalises volumes above the threshold, lower those below.", only=PAPER
    )
    volume_threshold: float | None = _setting(float, "Where the penalty begins.", only=PAPER)
    patience: int | None = _setting(
        int, "Stop after this many epochs without a better dev F1.", only=PAPER
    )

    def __post_init__(self) -> None:
        checks.one_of("recipe", self.recipe, RECIPES)
        for field in dataclasses.fields(self):
            only, value = field.metadata["only"], getattr(self, field.name)
            if value is None:
                continue
            if only not in (None, self.recipe):
                raise InputError(
                    f"`{field.name}` is a setting of the {only} recipe, but the recipe is "
                    f"{self.recipe}. Leave it out, or set recipe={only}."
                )
            object.__setattr__(self, field.name, self._checked(field.name, value))

    def _checked(self, name: str, value: Any) -> Any:
        """Returns the value as a plain Python one, which JSON can store."""
        match name:
            case "dim" | "batch_size" | "negatives" | "patience":
                return checks.whole(name, value)
            case "epochs":
                return checks.whole(name, value, least=int(self.recipe == PAPER))
            case "seed":
                return checks.whole(name, value, least=0, most=2**31 - 2)
            case "closure_percent":
                return checks.whole(name, value, least=0, most=90)
            case "temperature" | "learning_rate":
                return checks.positive(name, value)
            case "beta" | "regularization" | "volume_threshold":
                return checks.positive(name, value, or_zero=True)
            case "holdout":
                return checks.positive(name, value, or_zero=True, most=1)
            case "volume_bound":
                return checks.one_of(name, value, BOUNDS)
        return os.fspath(value)

    def given(self) -> dict[str, Any]:
        """Returns the settings that are not `None`."""
        return {
            name: value for name, value in dataclasses.asdict(self).items() if value is not None
        }
