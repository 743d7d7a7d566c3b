"""The model that has the mended boxes."""

import keras
import numpy as np

from box_keras.geometry import boxes
from box_keras.growth import cells
from box_keras.models import SCORE, build_from_table, table_layer

_THINNEST = 1e-12


def grown_model(
    old: keras.Model, rows: np.ndarray, kept: np.ndarray, new_boxes: np.ndarray, n_relations: int
) -> keras.Model:
    """Returns a model of `new_boxes`. Old row `i` is row `rows[i]`, bit for bit if `kept[i]`."""
    embedding, score = table_layer(old), old.get_layer(SCORE)
    table, is_new = np.empty_like(new_boxes), np.ones(len(new_boxes), dtype=bool)
    table[rows], is_new[rows[kept]] = embedding.table.numpy(), False
    table[is_new] = _weights(new_boxes[is_new])
    return build_from_table(table, n_relations, temperature=score.temperature, beta=score.beta)


def _weights(some: np.ndarray) -> np.ndarray:
    """Rounds outward: a parent that fell short of its child by one bit could lose the fact."""
    lower, upper = some[:, 0], some[:, 1]
    raw = np.array(boxes.to_weights(lower, np.maximum(cells.sides(some), _THINNEST))[1])
    step = np.spacing(np.maximum(np.abs(raw), 1, dtype=raw.dtype))
    while (is_short := np.asarray(boxes.from_weights((lower, raw))[1]) < upper).any():
        raw, step = raw + is_short * step, 2 * step
    return np.stack([lower, raw], axis=1)
