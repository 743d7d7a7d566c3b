import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from box_keras import InputError
from box_keras.graphs.closure import closure, reduction
from box_keras.graphs.order import cycles, depths
from tests.oracles import as_set, edge_lists, paths
from tests.samples import random_dag

N = 12


@given(edge_lists(N))
def test_closure_is_networkx_reachability_even_with_cycles(edges):
    assert closure(edges, N).tolist() == sorted(map(list, paths(edges)))


@given(edge_lists(N), st.lists(st.integers(0, N - 1)))
def test_closure_of_some_heads(edges, heads):
    found = closure(edges, N, np.array(heads, dtype=int))
    assert as_set(found) == {pair for pair in paths(edges) if pair[0] in heads}


@given(edge_lists(N, acyclic=True))
def test_reduction_is_networkx_reduction(edges):
    graph = nx.DiGraph((a, b) for a, b in edges.tolist() if a != b)
    assert as_set(reduction(edges, N)) == set(nx.transitive_reduction(graph).edges)


@given(edge_lists(N))
def test_reduction_with_cycles_keeps_every_path_and_adds_no_edge(edges):
    reduced = reduction(edges, N)
    assert as_set(reduced) <= as_set(edges)
    assert paths(reduced) == paths(edges)


@given(edge_lists(N))
def test_cycles_are_the_strong_components(edges):
    components = nx.strongly_connected_components(nx.DiGraph(as_set(edges)))
    expected = {frozenset(members) for members in components if len(members) > 1}
    assert {frozenset(members.tolist()) for members in cycles(edges, N)} == expected


def test_a_wide_level_is_built_in_batches(monkeypatch):
    monkeypatch.setattr("box_keras.graphs.closure._BATCH", 7)
    edges = random_dag(200, second_parents=1).edges()
    assert as_set(closure(edges, 200)) == paths(edges)


def test_depth_is_the_longest_path_to_a_root():
    assert depths(np.array([[0, 1], [1, 2], [0, 2]]), 4).tolist() == [2, 1, 0, 0]


@pytest.mark.parametrize("closing", [[], [[99, 0]]], ids=["chain", "ring"])
def test_a_closure_past_the_limit_is_refused(closing):
    edges = np.array([[at, at + 1] for at in range(99)] + closing)
    size = 9900 if closing else 4950
    assert len(closure(edges, 100, limit=size)) == size
    with pytest.raises(InputError, match=f"more than {size - 1:,} pairs"):
        closure(edges, 100, limit=size - 1)
