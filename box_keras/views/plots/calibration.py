"""`plot_calibration`."""

from typing import TYPE_CHECKING, Any

import numpy as np

from box_keras.views.plots.canvas import COLOURS, FAINT, INK, Canvas

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_FRAME = 300.0, 300.0


def plot_calibration(
    metrics: dict[str, Any], *, title: str | None = None, ax: "Axes | None" = None
) -> "Figure":
    """Draws how often a classifier's best leaf is right, against the probability that it gave.

    >>> from box_keras import Hierarchy, fit_classifier
    >>> classifier = fit_classifier(Hierarchy.from_edges([("dog", "pet"), ("cat", "pet")]))
    >>> metrics = classifier.evaluate([("a puppy", "dog"), ("a kitten", "cat")])
    >>> figure = plot_calibration(metrics)
    >>> len(figure.axes), metrics["accuracy"]
    (1, 1.0)

    Args:
        metrics: From `Classifier.evaluate`.
        title: Text above the figure.
        ax: Axes to draw on. By default a new figure.
    """
    bins, canvas = metrics["calibration"]["bins"], Canvas(ax, [title or ""])
    canvas.request(np.array(_FRAME))
    x, y, counts = (
        np.array([row[key] for row in bins]) for key in ("probability", "accuracy", "count")
    )
    ax = canvas.ax
    ax.plot([0, 1], [0, 1], color=FAINT, ls="--", lw=1)
    ax.plot(x, y, color=COLOURS[0], lw=1)
    ax.scatter(x, y, 12 + 200 * counts / counts.max(), COLOURS[0], clip_on=False, zorder=3)
    ax.set(xlim=(0, 1), ylim=(0, 1))
    ax.spines[["top", "right"]].set_visible(False)
    ax.set_xlabel("probability of the best leaf", size=9.5, color=INK)
    ax.set_ylabel("share that is right", size=9.5, color=INK)
    caption = (
        f"{metrics['n_examples']:,} texts, in bins of probability; a larger dot has more of them. "
        "Below the dashed line, the classifier is too sure."
    )
    canvas.annotate(title, {}, caption)
    return canvas.finish()
