"""The three files from which TensorBoard's projector reads labelled points."""

import io
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from box_keras.graphs.hierarchy import Hierarchy
from box_keras.messages import printable
from box_keras.storage import write_whole

MOST_POINTS = 20_000

_POINTS, _LABELS = "projector_points.tsv", "projector_labels.tsv"
_CONFIG = f"""\
embeddings {{
  tensor_name: "entities"
  tensor_path: "{_POINTS}"
  metadata_path: "{_LABELS}"
}}
"""


def write_projector(
    folder: Path, hierarchy: Hierarchy, entities: np.ndarray, points: ArrayLike
) -> None:
    """Writes a point for each of these entities, with its label, its id and one of its parents."""

    def label(entity: int) -> str:
        return hierarchy.labels[entity] or hierarchy.names[entity]

    edges = hierarchy.edges()
    parents = dict(edges[np.isin(edges[:, 0], entities)].tolist())
    rows = [("label", "id", "parent")] + [
        (label(one), hierarchy.names[one], label(parents[one]) if one in parents else "(none)")
        for one in entities.tolist()
    ]
    numbers = io.StringIO()
    np.savetxt(numbers, np.asarray(points), fmt="%.8g", delimiter="\t")
    write_whole(folder / _POINTS, numbers.getvalue())
    write_whole(folder / _LABELS, "".join("\t".join(map(printable, row)) + "\n" for row in rows))
    write_whole(folder / "projector_config.pbtxt", _CONFIG)
