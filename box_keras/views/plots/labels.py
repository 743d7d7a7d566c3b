"""Finds a place for the label of every rectangle, so that no two labels overlap.

A label is a tab on its rectangle's top or bottom edge, where it hides no other edge. If there is no
such place, it goes to a margin, with a leader line. Lengths are in points, and a rectangle is
`[[left, bottom], [right, top]]`.
"""

import itertools
from typing import NamedTuple

import numpy as np

from box_keras.layout.hard_boxes import within

_BORDER = 10.0  # between the frame and anything in it
_LEADER = 16.0  # between a margin's labels and the rectangles
_CLEAR = 2.5  # around a label
_GROWN = np.array([[-_CLEAR], [_CLEAR]])
_LEAST_SHARE = 0.3  # of the width, that the margins must leave
_TRIES = 16
_STEP = 2.0  # between the points at which a leader line is tested


class Arrangement(NamedTuple):
    """Where things go in a frame.

    Attributes:
        limits: The frame's corners, in the units of the given rectangles.
        labels: Each label's rectangle, in points from the frame's corner.
        leaders: For each label in a margin, a line from it to its rectangle's edge.
    """

    limits: np.ndarray
    labels: np.ndarray
    leaders: dict[int, np.ndarray]


def roomy_frame(sizes: np.ndarray) -> np.ndarray:
    """Returns a frame in which `place` succeeds, even if every label goes to a margin."""
    width, height = sizes.max(axis=0)
    rows = (len(sizes) + 1) // 2
    across = 2 * (width + _LEADER + _BORDER) / (1 - _LEAST_SHARE)
    return np.array([across, rows * (height + _CLEAR) + 2 * _BORDER]) + 1


def place(rectangles: np.ndarray, sizes: np.ndarray, frame: np.ndarray) -> Arrangement | None:
    """Fits rectangles and labels of these `(m, 2)` sizes into a frame, or returns `None`."""
    low, high = rectangles[:, 0].min(axis=0), rectangles[:, 1].max(axis=0)
    flat = np.isclose(low, high, rtol=1e-9, atol=1e-12)  # a lone box with a side of 0
    low, high = low - flat / 2, high + flat / 2
    pitch = sizes[:, 1].max() + _CLEAR
    rows = int((frame[1] - 2 * _BORDER) // pitch)
    margins, evicted = np.zeros(2), np.zeros(len(sizes), dtype=bool)
    while True:  # both only grow
        start = np.array([margins[0], 0]) + _BORDER
        room = frame - start - [margins[1], 0] - _BORDER
        if room[0] < _LEAST_SHARE * frame[0] or rows < 1:
            return None
        zoom, area = room / (high - low), np.array([start, start + room])
        drawn = start + (rectangles - low) * zoom
        labels = _tabs(drawn, sizes, area + _GROWN, evicted)
        homeless = np.flatnonzero(np.isnan(labels[:, 0, 0]))
        if len(homeless) > 2 * rows:
            return None
        sides = _sides(drawn, homeless, rows, area[:, 0].mean())
        needed = np.array([sizes[side, 0].max(initial=-_LEADER) + _LEADER for side in sides])
        if (needed > margins).any():  # that squeezes the rectangles, and may cost more tabs
            margins = np.maximum(margins, needed)
            continue
        leaders: dict[int, np.ndarray] = {}
        for right, side in enumerate(sides):
            x = area[1, 0] + _LEADER if right else area[0, 0] - _LEADER
            ends = [_anchor(drawn[at], right, x, labels, drawn) for at in side]
            lines = _leader_lines(np.reshape(ends, (-1, 2)), x, pitch, _BORDER, frame[1] - _BORDER)
            leaders.update(zip(side.tolist(), lines, strict=True))
        in_the_way = _crossed(labels, list(leaders.values()))
        if not in_the_way.any() or len(homeless) + in_the_way.sum() > 2 * rows:
            break
        evicted |= in_the_way
    for at, (mouth, end) in leaders.items():
        corner = mouth - sizes[at] * [mouth[0] < end[0], 0.5]
        labels[at] = corner, corner + sizes[at]
    return Arrangement(low + (np.array([[0, 0], frame]) - start) / zoom, labels, leaders)


def _tabs(
    drawn: np.ndarray, sizes: np.ndarray, bounds: np.ndarray, evicted: np.ndarray
) -> np.ndarray:
    """Returns each rectangle's tab, or NaN. The smallest, which have least choice, go first."""
    tabs = np.full(drawn.shape, np.nan)
    for at in np.flatnonzero(~evicted)[::-1]:
        spots = _spots(drawn[at], sizes[at])
        padded, others = spots + _GROWN, np.delete(drawn, at, axis=0)
        hides_edge = _overlap(padded, others) & ~within(padded[:, None], others).all(axis=-1)
        free = ~hides_edge.any(axis=1) & ~_overlap(padded, tabs).any(axis=1)
        free &= within(spots, bounds).all(axis=-1)
        if free.any():
            tabs[at] = spots[free.argmax()]
    return tabs


def _spots(rectangle: np.ndarray, size: np.ndarray) -> np.ndarray:
    """Returns the places for a tab, best first: inside, then outside."""
    (left, bottom), (right, top) = rectangle
    width, height = size
    fits = right - left >= width and top - bottom >= height
    heights = ([top - height, bottom] if fits else []) + [top, bottom - height]
    along = np.linspace(left, right - width, _TRIES)
    corners = np.array([(x, y) for y in heights for x in along])
    return np.stack([corners, corners + size], axis=1)


def _overlap(some: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.all((some[:, None, 0] < others[:, 1]) & (some[:, None, 1] > others[:, 0]), axis=-1)


def _sides(drawn: np.ndarray, homeless: np.ndarray, rows: int, middle: float) -> list[np.ndarray]:
    """Splits labels between the left and the right margin: the nearer one, while it has room."""
    centres = drawn[homeless, :, 0].mean(axis=1)
    n_left = int(np.clip((centres < middle).sum(), len(homeless) - rows, rows))
    return np.split(homeless[np.argsort(centres, kind="stable")], [n_left])


def _anchor(
    rectangle: np.ndarray, right: int, margin: float, tabs: np.ndarray, drawn: np.ndarray
) -> np.ndarray:
    """Returns the point on a rectangle's side from which the way to the margin is clearest."""
    x = rectangle[right, 0]
    heights = np.linspace(rectangle[0, 1], rectangle[1, 1], _TRIES + 1)[1:-1]
    ways = np.array([[[min(x, margin), y - 2], [max(x, margin), y + 2]] for y in heights])
    along_edge = np.abs(heights[:, None, None] - drawn[:, :, 1]).min(axis=-1) < _CLEAR
    cost = 3 * _overlap(ways, tabs).sum(axis=1) + (along_edge & _overlap(ways, drawn)).sum(axis=1)
    return np.array([x, heights[np.argmin(cost + np.abs(np.linspace(-0.5, 0.5, len(heights))))]])


def _leader_lines(
    ends: np.ndarray, x: float, pitch: float, bottom: float, top: float
) -> np.ndarray:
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


def _crossed(rectangles: np.ndarray, lines: list[np.ndarray]) -> np.ndarray:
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
