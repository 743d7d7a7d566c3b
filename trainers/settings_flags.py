"""A flag for each field of `Settings`."""

import dataclasses
import os
from typing import Any

from absl import flags

from box_keras.errors import InputError
from box_keras.settings import ALL_METHODS, FAITHFUL, Settings

_DEFINERS = {int: flags.DEFINE_integer, float: flags.DEFINE_float, str: flags.DEFINE_string}
_HOLDOUT = 0.2


class _ShareParser(flags.FloatParser):
    """Lets `--holdout` stand alone, or take a number."""

    def parse(self, argument: Any) -> float:
        return super().parse({"true": _HOLDOUT, "false": 0}.get(str(argument).lower(), argument))


def define_settings_flags(values: flags.FlagValues) -> None:
    for field in dataclasses.fields(Settings):
        text = field.metadata["help"] + _scope(field.metadata["only"])
        if field.name == "holdout":
            text += f" Alone, the flag means {_HOLDOUT}."
            flag = flags.Flag(
                _ShareParser(), flags.ArgumentSerializer(), field.name, None, text, boolean=True
            )
            flags.DEFINE_flag(flag, values)
        else:
            _DEFINERS[field.metadata["kind"]](field.name, field.default, text, flag_values=values)


def flagged_settings(values: flags.FlagValues) -> dict[str, Any]:
    """Returns the settings that have a value, as keywords of `Settings`."""
    named = {field.name: values[field.name].value for field in dataclasses.fields(Settings)}
    flagged_split_dir(values)
    return {name: value for name, value in named.items() if value is not None}


def flagged_split_dir(values: flags.FlagValues) -> str | None:
    """Returns `--split_dir`. A wrong path need not wait for TensorFlow."""
    if (folder := values["split_dir"].value) and not os.path.isdir(folder):
        raise InputError(f"--split_dir={folder} is not a folder. Give the published split's.")
    return folder or None


def _scope(only: tuple[str, ...] | None) -> str:
    if only is None:
        return ""
    if set(ALL_METHODS) - set(only) == {FAITHFUL}:
        return f" Not for {FAITHFUL}."
    return f" For {', '.join(only)}."
