"""The words on a figure of boxes: each box's label, and what the reader must know of the view."""

import collections

import numpy as np

from box_keras.views.plots.lettering import Lettering
from box_keras.views.plots.scene import Scene

_LISTED_PAIRS = 3
_SOFT = 0.2  # a temperature of this share of the view blurs what the edges say


def label_texts(scene: Scene, letters: Lettering) -> list[str]:
    """Returns a different text for each box: a label where that is enough, or else the id."""
    labels = {box.name: box.label for box in scene.shown}
    texts = {
        name: letters.plain(label if label and letters.can_draw(label) else name)
        for name, label in labels.items()
    }
    uses = collections.Counter(texts.values())
    for name, text in texts.items():
        if uses[text] > 1 and labels[name]:
            texts[name] = f"{letters.plain(text, 26)} ({letters.plain(name, 18)})"
    uses = collections.Counter(texts.values())
    for number, (name, text) in enumerate(texts.items(), 1):
        if uses[text] > 1:  # the difference was in the part that is cut out
            texts[name] = f"{text} #{number}"
    prefixes = {relation: f"{letters.plain(relation, 24)} " for relation in scene.relations[1:]}
    return [prefixes.get(box.relation, "") + texts[box.name] for box in scene.shown]


def caption(scene: Scene, texts: list[str]) -> str:
    sentences = []
    if scene.dim == 1:
        sentences.append("The model has one dimension: each box is an interval, on its own row.")
    if scene.dim > 2:
        sentences += [f"A projection on 2 of {scene.dim} dimensions.", _honesty(scene, texts)]
    if scene.scale == "rank":
        sentences.append(
            "The rank scale keeps the order of the edges, so it keeps containment and overlap, "
            "but not size."
        )
    span = np.ptp(scene.corners[..., scene.dims], axis=(0, 1)).max()
    if len(texts) > 1 and scene.temperature > _SOFT * span:
        sentences.append(
            f"Edges are soft (temperature {scene.temperature:.2g}), so a box can score high in one "
            "that does not contain it."
        )
    if any(box.role != "named" for box in scene.shown):
        sentences.append("Bold labels mark the entities asked for; the rest are neighbours.")
    return " ".join(filter(None, sentences))


def _honesty(scene: Scene, texts: list[str]) -> str:
    count = len(scene.misleading)
    if len(texts) == 1:
        return ""
    if not count:
        return f"Each overlap and containment seen here holds in all {scene.dim}."
    if count > _LISTED_PAIRS:
        return f"Of the boxes, {count:,} pairs overlap or nest only in this view."
    listed = "; ".join(f"{texts[a]} and {texts[b]}" for a, b in scene.misleading)
    return f"These overlap or nest only in this view: {listed}."
