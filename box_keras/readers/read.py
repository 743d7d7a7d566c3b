"""`read_hierarchy`: the one way from a file or a data set's name to a `Hierarchy`."""

import os

from box_keras.graphs.hierarchy import Hierarchy
from box_keras.readers import wordnet


def read_hierarchy(source: str | os.PathLike[str]) -> Hierarchy:
    """Reads a bundled data set such as `wordnet:joint`."""
    return wordnet.read_wordnet(os.fspath(source))
