"""The errors and warnings that a user can act on. The commands print them without a traceback."""


class BoxKerasError(Exception):
    """The base of every error whose message is meant for the user."""


class InputError(BoxKerasError, ValueError):
    """A file, name or setting cannot be used. The message names it and gives the remedy."""


class TrainingError(BoxKerasError, ArithmeticError):
    """Training diverged, so there is no model."""


class DataWarning(UserWarning):
    """The data was used, but perhaps not as its author meant."""
