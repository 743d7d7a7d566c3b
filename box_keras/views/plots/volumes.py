"""`plot_volumes`."""

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from box_keras.core import checks
from box_keras.views.plots.canvas import COLOURS, INK, Canvas, kind, meaning
from box_keras.views.plots.selection import boxes_of, chosen_relations

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from box_keras.space.boxes import BoxSpace

BINS, MOST_BINS = 40, 1000
_FRAME = 520.0, 280.0


class Histogram(NamedTuple):
    """How many boxes have each volume.

    Attributes:
        edges: The bins' edges, as log10 of the volume.
        counts: For each relation drawn, the number of its boxes in each bin.
        relations: All of the model's relations.
    """

    edges: np.ndarray
    counts: dict[str, np.ndarray]
    relations: tuple[str, ...]


def plot_volumes(
    space: "BoxSpace",
    *,
    relations: str | Sequence[str] | None = None,
    bins: int = BINS,
    title: str | None = None,
    ax: "Axes | None" = None,
) -> "Figure":
    """Draws the histogram of log10 of every box's soft volume, with a series for each kind of box.

    >>> from box_keras import Hierarchy, fit
    >>> space = fit(Hierarchy.from_edges([("dog", "pet"), ("cat", "pet")]))
    >>> plot_volumes(space).axes[0].get_ylabel()
    'boxes (log scale)'

    Args:
        space: The model.
        relations: Whose boxes to count; by default all.
        bins: The number of bins, which all series share.
        title: Text above the figure.
        ax: Axes to draw on. By default a new figure.

    Raises:
        InputError: An argument cannot be used.
        BoxKerasError: matplotlib is not installed.
    """
    return draw_histogram(volume_histogram(space, relations, bins), title, ax)


def volume_histogram(
    space: "BoxSpace", relations: str | Sequence[str] | None = None, bins: int = BINS
) -> Histogram:
    """Returns what `plot_volumes` draws."""
    from box_keras.geometry import boxes

    scale, bins = boxes_of(space).architecture.scale, checks.whole("bins", bins, most=MOST_BINS)
    volumes = {}
    for relation in chosen_relations(space.hierarchy, relations):
        logs = boxes.log_volume(boxes.unstack(space.relation_boxes(relation)), *scale)
        volumes[relation] = np.asarray(logs, dtype=np.float64) / np.log(10)
    edges = np.histogram_bin_edges(np.concatenate(list(volumes.values())), bins)
    counts = {relation: np.histogram(logs, edges)[0] for relation, logs in volumes.items()}
    return Histogram(edges, counts, space.relations)


def draw_histogram(
    histogram: Histogram, title: str | None = None, ax: "Axes | None" = None
) -> "Figure":
    canvas = Canvas(ax, [*histogram.counts, title or ""])
    canvas.request(np.array(_FRAME))
    ax, legend = canvas.ax, {}
    for relation, counts in histogram.counts.items():
        slot = histogram.relations.index(relation)
        (linestyle, hatch), colour = kind(slot), COLOURS[slot % len(COLOURS)]
        steps = functools.partial(ax.stairs, counts, histogram.edges, fill=True)
        legend[meaning(canvas.letters.plain(relation), slot)] = (
            steps(fc=(colour, 0 if hatch else 0.25), ec=(colour, 0.35), hatch=hatch, lw=0),
            steps(fc="none", ec=colour, ls=linestyle, lw=1.5, zorder=2, gid=f"volumes-{slot}"),
        )
    tallest = max(counts.max() for counts in histogram.counts.values())
    ax.set(yscale="log", ylim=(0.6, max(12, 1.6 * tallest)), axisbelow=True)
    ax.yaxis.set_major_formatter("{x:,.0f}")
    ax.tick_params(which="minor", labelleft=False)
    ax.grid(axis="y", color="#e6e6e6")
    ax.spines[["top", "right"]].set_visible(False)
    ax.set_xlabel("log₁₀ of the volume", size=9.5, color=INK, **canvas.letters.style)
    ax.set_ylabel("boxes (log scale)", size=9.5, color=INK)
    is_plain = list(histogram.counts) == [histogram.relations[0]]
    each = "" if len(legend) == 1 else " of each kind"
    caption = f"The soft volumes of all {counts.sum():,} boxes{each}."
    canvas.annotate(title, {} if is_plain else legend, caption)
    return canvas.finish()
