import networkx as nx
import numpy as np
import pytest

import box_keras
from box_keras import DataWarning, Hierarchy, InputError, Placer
from box_keras.curation.place.habits import taken_out
from tests.samples import IS_A, bag_of_words, random_dag

KINDS = ["piano", "drum", "flute", "horn", "harp"]
SIZES = ["tiny", "small", "large", "bass", "toy", "steel"]


@pytest.fixture(scope="module")
def space():
    edges = [(f"{size} {kind}", kind) for kind in KINDS for size in SIZES]
    return box_keras.fit(Hierarchy.from_edges(edges + [(kind, "instrument") for kind in KINDS]))


def parents(placer, *term):
    return {one.parent: one.probability for one in placer.positions([term], limit=None)[0]}


def test_it_learns_the_hierarchys_habits(space):
    placer = Placer(space, bag_of_words)
    found = placer.positions([f"tiny electric {kind}" for kind in KINDS], limit=None)
    assert [some[0].parent for some in found] == KINDS  # although "tiny piano" is more alike
    for some in found:
        shares = [one.probability for one in some]
        assert shares == sorted(shares, reverse=True)
        assert 0.7 < shares[0] < sum(shares) <= 1
    assert parents(placer, "tiny electric harp")["harp"] == pytest.approx(found[-1][0].probability)


@pytest.fixture(scope="module")
def three_levels():
    """A placer for a hierarchy that lacks "bass drum", but has what belongs under it."""
    edges = [(kind, "instrument") for kind in KINDS]
    for name, kind in ((f"{size} {kind}", kind) for kind in KINDS for size in SIZES):
        edges += [(f"{x} {name}", kind if name == "bass drum" else name) for x in ("red", "old")]
        edges += [(name, kind)] * (name != "bass drum")
    return Placer(box_keras.fit(Hierarchy.from_edges(edges)), bag_of_words)


def test_an_inner_term_gets_its_children_and_a_leaf_none(three_levels):
    (inner,), (leaf,) = three_levels.positions(["bass drum", "glass harp"], limit=1)
    assert (inner.parent, leaf.parent) == ("drum", "harp")
    moved = {id for id, chance in inner.children.items() if chance > 0.5}
    assert moved == {"red bass drum", "old bass drum"}
    assert max(inner.is_leaf, *leaf.children.values()) < 0.5 < leaf.is_leaf


def test_new_terms_go_under_each_other_in_any_order(three_levels):
    parents = {"red glass harp": "glass harp", "glass harp": "harp", "blue toy horn": "toy horn"}
    for terms in list(parents), list(parents)[::-1]:
        found = three_levels.positions(terms, limit=None)
        assert [some[0].parent for some in found] == [parents[term] for term in terms]
        assert all(sum(one.probability for one in some) <= 1 for some in found)


def test_a_term_under_a_new_one_keeps_its_children(three_levels):
    terms = [("bass drum", "a deep drum"), "deep drum", "Bass Drums", "old bass drum"]
    with pytest.warns(DataWarning, match="already"):
        found = three_levels.positions(terms, limit=None)
    under = {one.parent: one for one in found[0]}
    assert under["deep drum"].children == under["drum"].children != {}
    assert "Bass Drums" not in under
    assert not any("drum" in one.children for one in found[3])  # its own ancestor


def test_no_choice_among_the_proposals_closes_a_cycle(three_levels):
    terms = [(f"{x} harp", f"a {y} harp") for x, y in ("ab", "bc", "ca")] + ["gong", "gong"]
    found = zip(
        ["a harp", "b harp", "c harp", "gong", "gong"],
        three_levels.positions(terms, None),
        strict=True,
    )
    graph = nx.DiGraph((term, one.parent) for term, some in found for one in some)
    assert graph.subgraph(["a harp", "b harp", "c harp"]).edges
    assert nx.is_directed_acyclic_graph(graph)


@pytest.mark.parametrize("seed", range(5))
def test_taking_entities_out_keeps_the_order_of_the_rest(seed):
    data, gone = random_dag(40), np.random.default_rng(seed).choice(40, 12, replace=False)
    rest, answers = taken_out(data, gone)
    graph = nx.DiGraph(data.named(data.edges()))
    order = nx.transitive_closure(graph).subgraph(rest.names)
    assert set(rest.named(rest.edges())) == set(nx.transitive_reduction(order).edges)
    for answer in answers:
        name, out = data.names[answer.entity], {data.names[at] for at in gone}
        for ends, way in (answer.parents, graph), (answer.children, graph.reverse()):
            reached = {x for x in rest.names if nx.has_path(way.subgraph({x, *out}), name, x)}
            assert {rest.names[at] for at in ends} == reached
        assert {data.names[gone[at]] for at in answer.peers} == set(graph[name]) & out


def test_definitions_decide_where_names_say_nothing():
    names = [*KINDS, *(f"x{at}" for at in range(30))]
    definitions = [""] * 5 + [f"a {SIZES[at % 6]} {KINDS[at % 5]}" for at in range(30)]
    edges = {"is_a": [[5 + at, at % 5] for at in range(30)]}
    placer = Placer(box_keras.fit(Hierarchy(names, edges, definitions=definitions)), bag_of_words)
    assert [next(iter(parents(placer, "y", f"a loud {kind}"))) for kind in KINDS] == KINDS


def test_the_top_of_nearly_everything_may_have_no_candidate():
    edges = [(f"{size} x{at}", f"x{at}") for at in range(30) for size in SIZES]
    edges += [(f"x{at}", "x") for at in range(30)]
    data = Hierarchy.from_facts([*((a, "is_a", b) for a, b in edges), ("?", "eats", "x")])
    placer = Placer(box_keras.fit(data), bag_of_words)
    with pytest.warns(DataWarning, match="in the hierarchy already"):
        assert set(parents(placer, "x")) <= {"?"}


def test_a_retired_entity_is_not_proposed(space):
    kept = np.delete(np.arange(len(space.names)), space.names.index("toy drum"))
    placer = Placer(box_keras.extend(space, space.hierarchy.subset(kept)).space, bag_of_words)
    assert "toy drum" not in parents(placer, "red toy drum")


def test_a_known_term_is_not_put_below_itself(space):
    placer = Placer(space, bag_of_words)
    with pytest.warns(DataWarning, match="in the hierarchy already"):
        assert not any("drum" in parent for parent in parents(placer, "drum"))
    assert placer.positions([("drum", "", "drum2")], limit=None)[0][0].parent.endswith("drum")
    with pytest.raises(InputError, match="root"):
        parents(placer, "instrument")


@pytest.mark.parametrize("edges", [[("a", "b")], [("a", "b"), ("b", "a")], IS_A])
def test_the_smallest_hierarchies_and_the_oddest_terms_get_an_answer(edges):
    placer = Placer(box_keras.fit(Hierarchy.from_edges(edges)), bag_of_words)
    for some in placer.positions(["???", "自動車", ("s", "word " * 9999)]):
        assert 0 < sum(one.probability for one in some) <= 1
    assert [len(some) for some in placer.positions(["???", "自動車", "!"], 1)] == [1, 1, 1]
    assert placer.positions([]) == []
    for bad in " ", None, ("a", None):
        with pytest.raises(InputError, match="A term is a name"):
            placer.positions([bad])
