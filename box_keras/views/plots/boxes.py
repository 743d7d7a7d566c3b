"""`plot_boxes`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from box_keras.views.plots.drawing import draw_scene
from box_keras.views.plots.scene import Scene, compose
from box_keras.views.plots.selection import boxes_of, select

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from box_keras.space.boxes import BoxSpace


def plot_boxes(
    space: "BoxSpace",
    names: str | Sequence[str],
    *,
    relations: str | Sequence[str] | None = None,
    parents: int | None = None,
    children: int | None = None,
    siblings: int | None = None,
    dims: Sequence[int] | None = None,
    scale: str = "auto",
    title: str | None = None,
    ax: "Axes | None" = None,
) -> "Figure":
    """Draws the boxes of some entities and of their neighbours, in two dimensions.

    By default, one or two names get 2 ancestors, 3 children and 2 siblings each, and more names
    get none. Write the figure to a file with its `savefig`.

    >>> from box_keras import Hierarchy, fit
    >>> space = fit(Hierarchy.from_edges([("dog", "pet"), ("cat", "pet")]))
    >>> figure = plot_boxes(space, "dog")
    >>> {"cat", "dog", "pet"} <= {text.get_text() for text in figure.axes[0].texts}
    True

    Args:
        space: The model.
        names: Ids, or labels that only one entity has.
        relations: Whose boxes to draw for each name; by default all. A neighbour gets the first.
        parents: The most ancestors to add for each name, nearest first.
        children: The most children to add for each name, those with most children first.
        siblings: The most siblings to add for each name, likewise.
        dims: The dimensions to draw across and up, counted from 0. By default, the pair that best
            shows which boxes are apart.
        scale: `linear`; `rank`, which keeps only the order of the edges; or `auto`, which is `rank`
            where `linear` would hide a box or an edge.
        title: Text above the figure.
        ax: Axes to draw on, at their final size. By default a new figure, as large as it needs.

    Raises:
        InputError: An argument cannot be used, or the labels do not fit into `ax`.
        BoxKerasError: matplotlib is not installed.
    """
    counts = {"parents": parents, "children": children, "siblings": siblings}
    return draw_scene(box_scene(space, names, relations, dims, scale, **counts), title, ax)


def box_scene(
    space: "BoxSpace",
    names: str | Sequence[str],
    relations: str | Sequence[str] | None = None,
    dims: Sequence[int] | None = None,
    scale: str = "auto",
    **counts: int | None,
) -> Scene:
    """Returns what `plot_boxes` draws."""
    temperature = boxes_of(space).architecture.temperature
    shown = select(space.hierarchy, names, relations, **counts)
    corners = np.array([space.box(box.name, box.relation) for box in shown])
    return compose(shown, corners, space.relations, temperature, dims, scale)
