"""Describes all that a program can call: names, arguments, settings, commands and flags."""

import dataclasses
import importlib
import inspect

import box_keras
from box_keras.settings import Settings
from trainers.__main__ import COMMANDS
from trainers.flag import defined


def surface():
    return {"python": _python(), "commands": {name: _flags(name) for name in COMMANDS}}


def _python():
    found = {"settings.Settings": _arguments(Settings)}
    for name in box_keras.__all__:
        value = getattr(box_keras, name)
        found[name] = _arguments(value)
        for member, one in _own_members(value) if inspect.isclass(value) else ():
            found[f"{name}.{member}"] = _arguments(one)
    result = inspect.signature(box_keras.extend).return_annotation.__origin__
    return found | {f"extend().{field.name}": [] for field in dataclasses.fields(result)}


def _own_members(cls):
    for base in cls.__mro__:
        for name in vars(base) if base.__module__.startswith("box_keras") else ():
            if name == "__call__" or not name.startswith("_"):
                yield name, getattr(cls, name)


def _arguments(value):
    """Each is `[name, kind]`, and then its default if it has one."""
    is_error = inspect.isclass(value) and issubclass(value, Exception)
    if is_error or not callable(value):
        return []
    return [
        [one.name, one.kind.name, *([] if one.default is one.empty else [repr(one.default)])]
        for one in inspect.signature(value).parameters.values()
    ]


def _flags(command):
    values = defined(importlib.import_module(f"trainers.{command}").COMMAND.table)
    return {
        name: [
            values[name].flag_type(),
            values[name].default,
            *getattr(values[name].parser, "enum_values", ()),
        ]
        for name in values
    }
