"""Where two parents that do not overlap should meet, to hold a child of both.

In each dimension they, and their ancestors, have to reach over to one place. If one parent went all
the way in every dimension, it would take in all that lies between them. If they take turns, they
meet in a corner that is mostly empty.
"""

import numpy as np

from box_keras.layout import hard_boxes
from box_keras.layout.hard_boxes import OUTWARD

_STOPS = 9  # places on the way, with both ends
_STARTS = 4
_SAMPLE = 5000  # of the heads that one ancestor might take in


def meeting_place(
    first: np.ndarray,
    second: np.ndarray,
    ancestors: np.ndarray,
    heads: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """Returns a box that in each dimension lies somewhere on the way from `first` to `second`.

    Args:
        ancestors: The boxes that will be widened to hold it.
        heads: The boxes that they should not take in, times `OUTWARD`, shape `(2, dim, n)`.
    """
    both, dim = hard_boxes.hull(first, second), first.shape[1]
    places = np.linspace(first, second, _STOPS, dtype=first.dtype)
    keeps_out = [np.zeros((_STOPS, dim, 0), bool)]
    for box in ancestors[~hard_boxes.within(both, ancestors).all(axis=1)]:
        near = heads.compress(_fit(heads, hard_boxes.hull(box, both)).all(axis=0), axis=2)
        near = near.compress(~_fit(near, box).all(axis=0), axis=2)
        near = near[..., :: near.shape[2] // _SAMPLE + 1]
        keeps_out.append(~np.stack([_fit(near, one) for one in hard_boxes.hull(box, places)]))
    stops = _best_stops(np.concatenate(keeps_out, axis=2), rng)
    return places[stops, :, np.arange(dim)].T


def _fit(heads: np.ndarray, box: np.ndarray) -> np.ndarray:
    """Says in which dimensions each head lies within a box."""
    return (heads <= (box * OUTWARD)[..., None]).all(axis=0)


def _best_stops(keeps_out: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Picks a stop in each dimension, to keep out as many heads as possible.

    Args:
        keeps_out: Whether a stop in a dimension keeps a head out, shape `(stops, dim, n)`.
    """
    every = np.arange(keeps_out.shape[1])
    results = []
    for _ in range(_STARTS):
        stops = rng.integers(_STOPS, size=len(every))
        while True:
            kept = keeps_out[stops, every]
            count = kept.sum(axis=0)
            risky = np.flatnonzero(count <= 1)  # no single step lets any other head in
            depends = count[risky] == kept[:, risky]
            taken_in = (depends & ~keeps_out[..., risky]).sum(axis=2)
            if taken_in.min() >= (cost := np.count_nonzero(count == 0)):
                break
            stop, dim = np.unravel_index(taken_in.argmin(), taken_in.shape)
            stops[dim] = stop
        results.append((cost, stops))
        if not cost:
            break
    return min(results, key=lambda result: result[0])[1]
