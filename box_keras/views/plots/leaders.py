"""Straight lines from a column of labels to the things that they name. Lengths are in points."""

import itertools

import numpy as np

_STEP = 2.0


def leader_lines(ends: np.ndarray, x: float, pitch: float, bottom: float, top: float) -> np.ndarray:
    """Returns `(k, 2, 2)` lines to `ends` that do not cross, and are as level as there is room for.

    They start on the vertical at `x`, in rows of height `pitch` between `bottom` and `top`.
    """
    order, steps = np.argsort(ends[:, 1], kind="stable"), pitch * np.arange(len(ends))
    wanted = ends[order, 1] - steps
    level = (np.maximum.accumulate(wanted) + np.minimum.accumulate(wanted[::-1])[::-1]) / 2
    level = np.clip(level, bottom + pitch / 2, top - pitch / 2 - steps.max(initial=0))
    starts = np.full(ends.shape, x)
    starts[order, 1] = level + steps
    lines = np.stack([starts, ends], axis=1).tolist()
    tangled = True
    while tangled:  # each swap shortens the lines, so this ends
        tangled = False
        for a, b in itertools.combinations(lines, 2):
            if _straddles(a, b) and _straddles(b, a):
                a[0], b[0], tangled = b[0], a[0], True
    return np.reshape(lines, (-1, 2, 2))


def crossed(rectangles: np.ndarray, lines: list[np.ndarray]) -> np.ndarray:
    """Says for each of `(m, 2, 2)` rectangles whether a line runs through it."""
    hit = np.zeros(len(rectangles), dtype=bool)
    for start, end in lines:
        points = np.linspace(start, end, int(np.linalg.norm(end - start) / _STEP) + 2)[:, None]
        hit |= ((rectangles[:, 0] < points) & (points < rectangles[:, 1])).all(axis=-1).any(axis=0)
    return hit


def _straddles(line: list[list[float]], other: list[list[float]]) -> bool:
    """Says whether the ends of a line lie on different sides of another."""
    (x0, y0), (x1, y1) = other
    first, second = ((x1 - x0) * (y - y0) - (y1 - y0) * (x - x0) for x, y in line)
    return first * second < -1e-6
