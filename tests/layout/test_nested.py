import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from box_keras.layout import axes
from box_keras.layout.nested import nested_layout
from box_keras.layout.packing import pack_forest
from tests.oracles import as_set, edge_lists, truth
from tests.samples import numbered, random_dag


def said(hierarchy, **options):
    """Returns, for each relation, the pairs whose boxes lie one inside the other."""
    n = hierarchy.n_entities
    layout = nested_layout(hierarchy.containment_graph(), hierarchy.n_nodes, n, **options)
    lower, upper = layout.lower, layout.lower + layout.sides
    inside = ((lower[:n, None] >= lower) & (upper[:n, None] <= upper)).all(axis=2)
    return {
        relation: as_set(np.argwhere(block & ~np.eye(n, dtype=bool)))
        for relation, block in zip(
            hierarchy.relations, np.hsplit(inside, len(hierarchy.relations)), strict=True
        )
    }


def f1(hierarchy, **options):
    found, true = said(hierarchy, **options)["is_a"], truth(hierarchy, "is_a")
    return 200 * len(found & true) / (len(found) + len(true))


@given(
    st.booleans().flatmap(lambda acyclic: edge_lists(14, acyclic)),
    edge_lists(14, most=8),
    st.booleans(),
)
def test_containment_is_exactly_the_hierarchy(is_a, parts, transitive):
    hierarchy = numbered(14, {"is_a": is_a, "part_of": parts}, transitive=["part_of"] * transitive)
    assert said(hierarchy) == {name: truth(hierarchy, name) for name in hierarchy.relations}


@pytest.mark.parametrize("dim", [1, 2, 3, 4, 40])
def test_a_tree_fits_in_any_dim(dim):
    assert f1(random_dag(200, second_parents=0), dim=dim) == 100


def test_sampled_intruders_still_end_in_an_exact_layout(monkeypatch):
    monkeypatch.setattr(axes, "_INTRUDER_BUDGET", 500)
    assert f1(random_dag(500, second_parents=0.3)) == 100


def test_epochs_improve_a_layout_that_is_short_of_dimensions():
    hierarchy = random_dag(500, second_parents=0.5)
    estimates = []
    after = f1(
        hierarchy, dim=8, epochs=6, report=lambda stage, *rest: estimates.append((stage, rest[2]))
    )
    by_epoch = [value for stage, value in estimates if stage == "epochs"]
    assert len(by_epoch) == 6
    assert by_epoch == sorted(by_epoch)
    assert f1(hierarchy, dim=8, epochs=0) < after < 100


def test_with_very_few_dimensions_it_is_no_worse_than_a_spanning_tree():
    hierarchy = random_dag(500, second_parents=0.1)
    tree = numbered(500, list(dict(hierarchy.edges().tolist()).items()))
    kept, every = len(truth(tree, "is_a")), len(truth(hierarchy, "is_a"))
    assert f1(hierarchy, dim=1) >= 200 * kept / (kept + every)


@given(st.integers(0, 10**6), st.integers(1, 6))
def test_packed_siblings_are_disjoint_and_strictly_inside_their_parent(seed, dim):
    parent = np.append(-1, np.random.default_rng(seed).integers(0, np.arange(1, 60) // 3 + 1))
    offset, sides = pack_forest(parent, dim)
    assert (offset >= 0).all()
    assert ((offset + sides)[1:] <= sides[parent[1:]]).all()
    assert (sides[1:].prod(axis=1) < sides[parent[1:]].prod(axis=1)).all()
    overlap = (offset[:, None] < (offset + sides)) & (offset < (offset + sides)[:, None])
    assert np.array_equal(overlap.all(axis=2) & (parent[:, None] == parent), np.eye(60, dtype=bool))
