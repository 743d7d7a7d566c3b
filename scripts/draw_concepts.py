"""Draws the pictures of docs/concepts.md into docs/images. It needs the plots extra.

python scripts/draw_concepts.py
"""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from box_keras.geometry import boxes
from box_keras.geometry.numerics import softplus

FOLDER = Path(__file__).parents[1] / "docs/images"
BLUE, ORANGE, GREEN = "#0b63a8", "#c2410c", "#147a5a"

Corners = tuple[tuple[float, float], tuple[float, float]]


def draw_box(ax: Axes, corners: Corners, name: str, colour: str, is_further: bool = False) -> None:
    (left, bottom), (right, top) = corners
    shape = (left, bottom), right - left, top - bottom
    ax.add_patch(Rectangle(*shape, color=colour, alpha=0.06 if is_further else 0.18, lw=0))
    ax.add_patch(Rectangle(*shape, fill=False, ec=colour, lw=2, ls="--" if is_further else "-"))
    ax.text(left + 0.15, top - 0.15, name, color=colour, va="top", size=12, weight="bold")


def make_blank(ax: Axes, width: float, height: float) -> None:
    ax.set(xlim=(-0.1, width + 0.1), ylim=(-0.1, height + 0.1), aspect="equal")
    ax.set_axis_off()


def probability() -> Figure:
    figure = Figure((9, 2.1), layout="constrained")
    tail = (0.0, 0.0), (4.0, 3.5)
    cases = [("dog", "animal", 1.5), ("dog", "pet", 2.5), ("dog", "plant", 4.5)]
    for ax, (head_name, tail_name, left) in zip(figure.subplots(1, 3), cases, strict=True):
        head = (left, 0.5), (left + 2, 2.3)
        draw_box(ax, tail, tail_name, BLUE)
        draw_box(ax, head, head_name, ORANGE)
        with np.errstate(divide="ignore"):
            log_p = boxes.log_conditional(boxes.unstack(np.array(head)), tuple(np.array(tail)), 0)
        ax.set_title(f"P({tail_name} | {head_name}) = {np.exp(log_p):g}", size=13, loc="left")
        make_blank(ax, 6.5, 3.5)
    return figure


def soft_side() -> Figure:
    figure = Figure((6, 3.2), layout="constrained")
    ax, overlap = figure.subplots(), np.linspace(-1.5, 1.5, 301)
    ax.plot(overlap, np.maximum(overlap, 0), color=BLUE, lw=2, label="hard")
    ax.plot(overlap, softplus(overlap, 0.3), color=ORANGE, lw=2, label="soft, temperature 0.3")
    ax.set_xlabel("overlap of two boxes in one dimension (below 0, there is a gap)")
    ax.set_ylabel("length that is counted")
    ax.spines[["top", "right"]].set_visible(False)
    ax.legend(frameon=False)
    return figure


def joint() -> Figure:
    figure = Figure((8, 3.5), layout="constrained")
    ax = figure.subplots()
    draw_box(ax, ((0, 0), (7, 4.6)), "things that have a door", GREEN, is_further=True)
    draw_box(ax, ((0.5, 0.3), (6.5, 3.8)), "things that have a car door", GREEN, is_further=True)
    draw_box(ax, ((1, 0.6), (5, 3)), "car", BLUE)
    draw_box(ax, ((1.5, 0.9), (3.5, 2.2)), "sedan", BLUE)
    draw_box(ax, ((7.8, 0.6), (11, 3)), "door", BLUE)
    draw_box(ax, ((8.3, 0.9), (10.3, 2.2)), "car door", BLUE)
    make_blank(ax, 11, 4.6)
    return figure


if __name__ == "__main__":
    for draw in probability, soft_side, joint:
        draw().savefig(FOLDER / f"{draw.__name__}.png", dpi=100)
