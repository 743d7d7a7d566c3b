import numpy as np
import pytest

import box_keras
from box_keras.views.plots.volumes import plot_volumes
from tests.samples import random_dag


def series(figure):
    return [patch.get_data() for patch in figure.axes[0].patches if patch.get_gid()]


def test_each_kind_of_box_is_counted_where_its_volume_lies(joint):
    figure = plot_volumes(joint, bins=7)
    for relation, (counts, edges, _) in zip(joint.relations, series(figure), strict=True):
        logs = np.array([joint.log_volume(name, relation) for name in joint.names]) / np.log(10)
        assert (edges[0] - 1e-4 < logs).all()
        assert (logs < edges[-1] + 1e-4).all()
        assert counts.tolist() == np.bincount(np.digitize(logs, edges[1:-1]), minlength=7).tolist()
    assert figure.axes[0].get_yscale() == "log"
    assert len(figure.axes[0].get_legend().get_texts()) == 2
    assert len(series(plot_volumes(joint, relations="has_part"))) == 1


def test_equal_volumes_that_overflow():
    cubes = box_keras.UniformBoxes(side=1e4, extent=1e-9)
    space = box_keras.BoxSpace(box_keras.build_model(5, 200, initializer=cubes), random_dag(5))
    ((counts, edges, _),) = series(plot_volumes(space))
    assert counts.sum() == 5
    assert edges[counts.argmax()] == pytest.approx(800, abs=0.1)


def test_mistakes(joint):
    with pytest.raises(box_keras.InputError, match="Only a model of boxes"):
        plot_volumes(joint.hierarchy)
    with pytest.raises(box_keras.InputError, match="bins=0"):
        plot_volumes(joint, bins=0)
