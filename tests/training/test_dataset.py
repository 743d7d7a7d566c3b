import numpy as np
import pytest
import tensorflow as tf

from box_keras import InputError, make_dataset
from box_keras.training.dataset import EdgeSampler
from tests.oracles import as_set, paths, truth
from tests.samples import numbered, random_dag

HIERARCHY = random_dag(60, parts=15)


def epoch(dataset):
    rows = [np.stack([*map(x.get, ("head", "relation", "tail")), y], axis=1) for x, y in dataset]
    return np.concatenate(rows).astype(int)


def pairs(rows, code, label):
    return as_set(rows[(rows[:, 1] == code) & (rows[:, 3] == label)][:, [0, 2]])


def test_an_epoch_has_every_stated_edge_under_its_code_and_no_true_negative():
    dataset = make_dataset(HIERARCHY, batch_size=16, negatives=6)
    rows = epoch(dataset)
    assert len(dataset) == len(list(dataset)) == 1 + (len(rows) // 7 - 1) // 16
    for code, relation in enumerate(["is_a", "has_part", "is_a"]):
        assert pairs(rows, code, 1) == as_set(HIERARCHY.edges(relation))
        assert len(pairs(rows, code, 0)) > 30
        assert not pairs(rows, code, 0) & truth(HIERARCHY, relation)


def test_unfiltered_negatives_replace_the_tail_and_the_head_in_turn():
    ((inputs, labels),) = make_dataset(HIERARCHY, batch_size=1000, filter_negatives=False)
    head, code, tail = (
        inputs[name].numpy().reshape(3, -1) for name in ("head", "relation", "tail")
    )
    assert labels.numpy().reshape(3, -1).mean(axis=1).tolist() == [1, 0, 0]
    assert (code == code[0]).all()
    assert np.array_equal(head[1], head[0])
    assert np.array_equal(tail[2], tail[0])
    assert len(set(tail[1]) | set(head[2])) > 55


def test_closure_trains_on_implied_edges():
    assert pairs(epoch(make_dataset(HIERARCHY, closure=True)), 0, 1) == paths(HIERARCHY.edges())


def test_epochs_differ_and_the_seed_fixes_them():
    one, same, other = (make_dataset(HIERARCHY, seed=seed) for seed in (0, 0, 1))
    first, second = epoch(one), epoch(one)
    assert not np.array_equal(first, second)
    assert np.array_equal(first, epoch(same))
    assert np.array_equal(second, epoch(same))
    assert not np.array_equal(first, epoch(other))


@pytest.mark.parametrize("power", [0.0, 0.75])
def test_negatives_keep_their_kind_of_node_and_follow_a_power_of_the_degree(power):
    edges = HIERARCHY.containment_graph()
    sampler = EdgeSampler(edges, 60, len(edges), 2000, power=power)
    ((nodes,),) = sampler.even_batches(tf.data.Dataset.from_tensors(np.array([0, 0])))
    (head, tail), drawn = nodes[:2].numpy(), nodes[2:].numpy()
    assert as_set(np.stack([head, tail], axis=1)) == as_set(edges)
    assert (drawn[:1000] // 60 == tail // 60).all()
    assert (drawn[1000:] // 60 == head // 60).all()
    due = np.array([1 + np.sum(edges == node) for node in range(120)]).reshape(2, 60) ** power
    counts = np.bincount(drawn.ravel(), minlength=120).reshape(2, 60)
    shares = [table / table.sum(axis=1, keepdims=True) for table in (counts, due)]
    np.testing.assert_allclose(*shares, rtol=0.25)


def test_a_group_of_edges_shares_negatives_and_no_edge_comes_twice():
    edges = HIERARCHY.containment_graph()
    sampler = EdgeSampler(edges, 60, 80, 6, group=5)
    (nodes,) = sampler.even_batches(tf.data.Dataset.from_tensors(np.array([0, 0])))
    heads, tails, new_tails, new_heads = np.split(nodes, np.cumsum(sampler.shape.sections[:3]), 1)
    assert heads.shape[1] in (4, 5)
    suits = (tails // 60 == new_tails[:, :1] // 60) & (heads // 60 == new_heads[:, :1] // 60)
    assert (~suits.all(axis=1)).sum(axis=1).max() <= 2  # where one kind of edge meets the next
    drawn = np.stack([heads, tails], axis=-1).reshape(-1, 2)
    assert as_set(drawn) <= as_set(edges)
    assert len(edges) - 6 * sampler.steps < len(as_set(drawn)) == len(drawn)


def test_no_edges_is_an_error():
    with pytest.raises(InputError, match="nothing to train on"):
        make_dataset(numbered(3, [[1, 1]]))
