"""The flags that say which data to read, and how."""

from absl import flags

from box_keras.graphs.hierarchy import Hierarchy
from box_keras.readers.read import read_hierarchy
from trainers.command import required


def define_data_flags(values: flags.FlagValues) -> None:
    flags.DEFINE_string("data", None, "A hierarchy file, or wordnet:joint.", flag_values=values)


def read_data(values: flags.FlagValues) -> Hierarchy:
    """Reads `--data`, and tells on standard error how it was understood."""
    return read_hierarchy(required(values, "data"))
