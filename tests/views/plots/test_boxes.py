import itertools
import sys

import numpy as np
import pytest
from matplotlib.figure import Figure

from box_keras import BoxKerasError, DataWarning, Hierarchy, InputError
from box_keras.views.plots.boxes import box_scene, plot_boxes
from box_keras.views.plots.drawing import draw_scene
from box_keras.views.plots.scene import compose
from box_keras.views.plots.selection import Shown, select
from tests.samples import random_dag, vehicles

NESTED = [[[0, 0], [9, 9]], [[0, 0], [1, 1]], [[1, 0], [2, 1]]]


def scene_of(corners, labels=None, **options):
    labels = labels or [""] * len(corners)
    shown = [Shown(f"entity {at}", text, "is_a", "named") for at, text in enumerate(labels)]
    return compose(shown, np.array(corners), ("is_a",), 0.3, **options)


def artists(figure, kind):
    found = figure.findobj(lambda artist: (artist.get_gid() or "").startswith(f"{kind}-"))
    return {int(artist.get_gid().split("-")[1]): artist for artist in found}


def texts(figure):
    return [label.get_text() for _, label in sorted(artists(figure, "label").items())]


def caption(figure):
    return figure.axes[0].texts[0].get_text().replace("\n", " ")


def within(a, b):
    return bool((a[0] >= b[0]).all() and (a[1] <= b[1]).all())


def overlap(a, b):
    return bool((a[0] < b[1]).all() and (b[0] < a[1]).all())


def assert_legible(figure):
    """Labels are disjoint, each is by its box or joined to it, and nothing is cut off."""
    figure.draw_without_rendering()
    boxes, labels, leaders = (artists(figure, kind) for kind in ("box", "label", "leader"))
    assert boxes.keys() == labels.keys()
    extents = {at: label.get_window_extent() for at, label in labels.items()}
    assert not any(a.overlaps(b) for a, b in itertools.combinations(extents.values(), 2))
    for at, extent in extents.items():
        assert within(extent.get_points(), figure.axes[0].bbox.get_points())
        near, box = extent.padded(figure.dpi / 10), boxes[at].get_window_extent().padded(1)
        if at in leaders:
            start, end = leaders[at].get_transform().transform(leaders[at].get_xydata())
            assert near.contains(*start)
            assert box.contains(*end)
        else:
            assert near.overlaps(box)
    assert within(figure.get_tightbbox().get_points(), figure.bbox_inches.get_points())


def test_the_picture_keeps_containment_and_owns_up_to_false_overlaps(joint):
    scene = box_scene(joint, joint.names)
    figure = draw_scene(scene)
    drawn = {at: box.get_bbox().get_points() for at, box in artists(figure, "box").items()}
    real = [joint.box(box.name, box.relation) for box in scene.shown]
    assert len(drawn) == 2 * len(joint.names)
    for a, b in itertools.permutations(drawn, 2):
        assert within(drawn[a], drawn[b]) or not within(real[a], real[b])
        assert overlap(drawn[a], drawn[b]) or not overlap(real[a], real[b])
        if sorted([a, b]) not in scene.misleading.tolist():
            assert overlap(drawn[a], drawn[b]) == overlap(real[a], real[b])
            assert within(real[a], real[b]) or not within(drawn[a], drawn[b])
    assert f"projection on 2 of {joint.dim} dimensions" in caption(figure)
    assert "rank scale" in figure.axes[0].get_xlabel()
    assert_legible(figure)


def test_the_two_kinds_differ_by_more_than_colour(joint):
    figure = plot_boxes(joint, ["car", "sedan", "door"], title="Doors")
    boxes = {text: artists(figure, "box")[at] for at, text in enumerate(texts(figure))}
    assert len(boxes) == 6
    assert boxes["door"].get_linestyle() != boxes["has_part door"].get_linestyle()
    assert within(*(boxes[text].get_bbox().get_points() for text in ("sedan", "has_part door")))
    assert "have x as a part" in figure.axes[0].get_legend().get_texts()[1].get_text()
    assert figure.axes[0].get_title("left") == "Doors"
    assert figure.canvas.manager is None  # pyplot does not hold it


def test_neighbours_come_from_the_hierarchy():
    def roles(*names, **counts):
        return {box.name: box.role for box in select(vehicles(), names, "is_a", **counts)}

    assert roles("sedan", "sedan") == {
        "sedan": "named",
        "car": "parent",
        "vehicle": "parent",
        "coupé": "sibling",
    }
    assert list(roles("vehicle", children=2)) == ["vehicle", "car", "bicycle"]
    assert list(roles("car", "door", "roof")) == ["car", "door", "roof"]
    cycle = Hierarchy.from_edges([("a", "b"), ("b", "a")])
    assert [box.name for box in select(cycle, "a", parents=9)] == ["a", "b"]
    with pytest.raises(InputError, match="at most 150"):
        select(random_dag(200), [f"n{at}" for at in range(151)])


def test_the_dimensions_are_those_that_part_the_boxes():
    lower = np.zeros((3, 6))
    lower[1, 4] = lower[2, 2] = 5
    corners = np.stack([lower, lower + 1], axis=1)
    best, poor = scene_of(corners), scene_of(corners, dims=(0, 4))
    assert (sorted(best.dims), len(best.misleading)) == ([2, 4], 0)
    assert "only in this view: entity 0 and entity 2." in caption(draw_scene(poor))


def test_a_leaf_is_visible_in_a_huge_ancestor():
    figure = draw_scene(scene_of([[[0, 0], [1e7, 1e7]], [[5, 5], [6, 6]]]))
    assert artists(figure, "box")[1].get_window_extent().size.min() > figure.dpi / 6
    assert "not size" in caption(figure)


def test_forty_soft_boxes_are_drawn_to_scale():
    rng = np.random.default_rng(0)
    lower = rng.uniform(size=(40, 2))
    sides = rng.uniform(-0.2, 0.5, size=(40, 2)).clip(0)
    scene = scene_of(np.stack([lower, lower + sides], axis=1))
    figure = draw_scene(scene)
    for at, box in artists(figure, "box").items():
        number = int(scene.shown[at].name.split()[1])
        np.testing.assert_allclose(
            box.get_bbox().bounds, [*lower[number], *sides[number]], atol=1e-9
        )
    assert "Edges are soft" in caption(figure)
    assert_legible(figure)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("corners", "scale"),
    [
        ([[[0, 3], [0, 3]]], "auto"),
        ([[[0, 0], [1, 1]]] * 12, "linear"),
        ([[[0], [3]], [[0], [1]], [[1], [2]]], "auto"),
    ],
    ids=["a point", "equal boxes", "one dimension"],
)
def test_degenerate_boxes(corners, scale):
    assert_legible(draw_scene(scene_of(corners, scale=scale)))


@pytest.mark.filterwarnings("error")
def test_users_text_stays_text():
    labels = [r"$\nope{$ <b> \$5", "two\nlines", "W" * 500 + "end"]
    figure = draw_scene(scene_of(NESTED, labels), title=r"$x^{$ " + "long " * 200)
    plain, escaped, cut = texts(figure)
    assert (plain, escaped) == (labels[0], r"two\nlines")
    assert (len(cut), cut[-3:]) == (40, "end")
    assert_legible(figure)


@pytest.mark.filterwarnings("error")
def test_a_shared_label_or_one_without_a_font_gives_way_to_the_id():
    with pytest.warns(DataWarning, match="No font") as caught:
        figure = draw_scene(scene_of(NESTED, ["犬\U000e0fff", "Shoes", "Shoes"]), "犬")
    assert len(caught) == 1
    assert_legible(figure)
    assert texts(figure) == ["entity 0", "Shoes (entity 1)", "Shoes (entity 2)"]


@pytest.mark.parametrize("layout", [None, "constrained"])
def test_drawing_on_given_axes(joint, layout):
    figure = Figure(figsize=(10, 5), layout=layout)
    assert plot_boxes(joint, "car", title="Cars", ax=figure.subplots(1, 2)[0]) is figure
    assert figure.get_size_inches().tolist() == [10, 5]
    assert_legible(figure)


def test_axes_that_are_too_small_are_refused(joint):
    with pytest.raises(InputError, match="too small"):
        plot_boxes(joint, joint.names, ax=Figure(figsize=(2, 2)).subplots())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"names": []}, "at least one entity"),
        ({"names": "sedam"}, "Did you mean 'sedan'"),
        ({"relations": "likes"}, "Unknown relation 'likes'"),
        ({"relations": []}, "at least one relation"),
        ({"parents": -1}, "parents=-1"),
        ({"dims": (0, 99)}, "dims=99"),
        ({"dims": (1, 1)}, "two different"),
        ({"dims": 3}, "two different"),
        ({"scale": "log"}, "auto, linear, rank"),
        ({"space": object()}, "Only a model of boxes"),
    ],
)
def test_mistakes(joint, arguments, message):
    with pytest.raises(InputError, match=message):
        plot_boxes(**{"space": joint, "names": "car", **arguments})


def test_a_missing_matplotlib_names_the_extra(joint, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(BoxKerasError, match=r'pip install "\.\[plots\]"'):
        plot_boxes(joint, "car")
