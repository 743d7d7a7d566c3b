"""The settings and the data of the paper's experiments (Patel et al. 2020)."""

import dataclasses
from typing import Any

from box_keras.errors import InputError
from box_keras.graphs.hierarchy import Hierarchy
from box_keras.graphs.splits import Split, closure_split, joint_split
from box_keras.readers import wordnet
from box_keras.readers.published_split import read_published_split
from box_keras.settings import Settings

# Data set, then closure percentage: batch size, 1 / temperature, regularization, learning rate.
_AUTHORS = {
    wordnet.HYPERNYM: {
        0: (5000, 3.4, 4.55e-5, 0.043),
        10: (5000, 2.56, 1.735e-3, 0.0066),
        25: (5000, 3.13, 2.187e-3, 0.0097),
        50: (5000, 3.9, 1.015e-3, 0.0028),
    },
    wordnet.MERONYM: {
        0: (500, 9.8, 3.27e-4, 0.0061),
        10: (500, 1.82, 6.21e-4, 0.0115),
        25: (500, 1.88, 4.4e-4, 0.0071),
        50: (500, 2.4, 4.99e-5, 0.0047),
    },
    wordnet.JOINT: {0: (20000, 2.01, 3.008e-3, 0.0443)},
}
_LOWER_BOUND = 0.1  # the volume below which the authors' joint run penalises a box


def paper_settings(hierarchy: Hierarchy, settings: Settings) -> Settings:
    """Fills each setting that was left open with the authors' for the nearest experiment.

    Data other than WordNet gets the settings of WordNet's hypernyms.
    """
    percent = settings.closure_percent or 0
    rows = _AUTHORS.get(hierarchy.source, _AUTHORS[wordnet.HYPERNYM])
    batch_size, sharpness, regularization, rate = rows[min(rows, key=lambda p: abs(p - percent))]
    bound = settings.volume_bound or "upper"
    defaults: dict[str, Any] = {
        "dim": 5,
        "epochs": 5000,
        "patience": 200,
        "closure_percent": 0,
        "negatives": 2,
        "beta": 0.0,
        "batch_size": batch_size,
        "temperature": 1 / sharpness,
        "regularization": regularization,
        "learning_rate": rate,
        "volume_bound": bound,
        "volume_threshold": _LOWER_BOUND if bound == "lower" else 0.0,
    }
    return Settings(**defaults | settings.given())


def paper_data(hierarchy: Hierarchy, settings: Settings) -> tuple[Hierarchy, Split]:
    """Returns the hierarchy as the paper's protocol sees it, and its split.

    The split does not depend on the seed, so that runs with different seeds can be compared.
    """
    percent, is_meronym = settings.closure_percent or 0, hierarchy.source == wordnet.MERONYM
    if not len(hierarchy.edges()):
        raise InputError(f"There is no {hierarchy.relations[0]} edge to train on.")
    if settings.split_dir:
        split = read_published_split(settings.split_dir, hierarchy, percent)
    else:
        split = closure_split(hierarchy, percent, held_share=0.25 if is_meronym else 0.05)
    if is_meronym:
        padded = dataclasses.replace(split, train=_with_all_nouns(split.train))
        return _with_all_nouns(hierarchy), padded
    return hierarchy, joint_split(hierarchy, split) if hierarchy.is_joint else split


def _with_all_nouns(parts: Hierarchy) -> Hierarchy:
    """The paper draws meronymy's training negatives from all nouns, so each needs a box."""
    names = dict.fromkeys([*parts.names, *wordnet.read_wordnet(wordnet.HYPERNYM).names])
    return Hierarchy(list(names), {parts.relations[0]: parts.edges()}, source=parts.source)
