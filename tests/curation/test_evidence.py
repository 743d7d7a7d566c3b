import numpy as np
import pytest
from hypothesis import given
from scipy import special

from box_keras.curation.parents import nearest
from box_keras.curation.parents.evidence import Evidence, Query
from box_keras.curation.parents.ranker import (
    Choice,
    Lesson,
    Ranker,
    prior_weights,
    probabilities,
)
from box_keras.curation.parents.structure import Structure
from box_keras.curation.parents.texts import Texts
from box_keras.curation.parents.wording import MARKS, Wording
from box_keras.curation.place.analogies import Analogies
from box_keras.curation.place.habits import Habits
from box_keras.text.spelling import spelled, unit
from box_keras.text.terms import Term
from tests.oracles import as_set, edge_lists, paths
from tests.samples import numbered, random_dag


def silent(*_):
    pass


def evidence_of(data, relation, entity):
    texts = Texts(data, spelled)
    evidence = Evidence(texts, Structure(data, relation), 0)
    return evidence.of(Query(texts.of_entities(silent)[entity], entity))


@pytest.mark.parametrize("relation", ["is_a", "has_part"])
def test_where_an_entity_hangs_leaves_no_trace_in_its_evidence(relation):
    data = random_dag(60, parts=50)
    edges = data.edges(relation)
    for at in range(3, len(edges), 4):
        entity, moved = edges[at, 0], edges.copy()
        moved[at, 1] = 0 if edges[at, 1] else 1
        if (edges[at, ::-1] == data.closure(relation)).all(axis=1).any():
            continue  # in a cycle
        first, second = (
            evidence_of(one, relation, entity) for one in (data, data.with_edges({relation: moved}))
        )
        both, *places = np.intersect1d(first.entities, second.entities, return_indices=True)
        assert len(both) > 3
        for name, values in first.columns.items():
            np.testing.assert_allclose(
                values[places[0]] * 1.0, second.columns[name][places[1]], atol=1e-5, err_msg=name
            )


@given(edge_lists(12))
def test_what_lies_under_what_is_the_closure_even_with_cycles(edges):
    heads, tails = np.array([7, 0, 3, 7, 11, 4]), np.arange(1, 12, 2)
    row, column = Structure(numbered(12, edges), "is_a").is_under(heads, tails).nonzero()
    true = paths(edges) | {(at, at) for at in range(12)}
    assert as_set(np.c_[heads[row], tails[column]]) == {
        (head, tail) for head, tail in true if head in heads and tail in tails
    }


def test_the_ranker_recovers_known_probabilities():
    rng = np.random.default_rng(0)
    rows, counts = rng.normal(size=(4000, 6, 2)).astype(np.float32), np.array([1.0] * 5 + [9])
    truths = special.softmax(rows @ [1.0, -2.0] + np.log(counts), axis=1)
    stated = [np.arange(6) == rng.choice(6, p=one) for one in truths]
    ranker = Ranker(
        Lesson("ab", [Choice(x, counts, y) for x, y in zip(rows, stated, strict=True)]), {}, 0
    )
    said = [probabilities(ranker.scores(one), counts) * counts for one in rows[:50]]
    assert np.abs(said - truths[:50]).mean() < 0.02


def test_options_that_are_true_on_their_own_give_their_log_odds_back_as_a_prior():
    rng = np.random.default_rng(0)
    rows = rng.normal(3, 2, (3000, 5, 2)).astype(np.float32)
    stated = rng.random((3000, 5)) < special.expit(rows @ [0.5, -1.0] + 1)
    examples = [Choice(x, np.ones(5), y) for x, y in zip(rows, stated, strict=True)]
    ranker = Ranker(Lesson("ab", examples, each=True), {}, 0, hidden=0)
    assert ranker.weights() == pytest.approx({"a": 0.5, "b": -1, "always": 1}, abs=0.12)
    unlearned = Ranker(Lesson("ab", [], each=True), ranker.weights(), 0)
    np.testing.assert_allclose(unlearned.scores(rows[0]), ranker.scores(rows[0]), atol=1e-4)


@pytest.mark.parametrize(("cell", "least"), [(1024, 1), (32, 0.9)])
def test_the_nearest_are_those_of_a_full_search(cell, least):
    rng, among = np.random.default_rng(0), np.arange(0, 2000, 2)
    vectors = unit(rng.normal(size=(2000, 6))).astype(np.float32)
    truth = among[np.argsort(-vectors[:200] @ vectors[among].T)[:, :5]]
    assert np.mean(nearest.Nearest(vectors, among, cell)(vectors[:200], 5) == truth) >= least


def test_the_ways_of_naming_are_told_apart():
    names = ["piano", "grand piano", "leg", "chemistry", "fiddle"]
    wording = Wording(list(map(Term, names)), [[], [], [], [], ["violin"]])

    def marks(*term):
        found = wording.mentions(Term(*term)).items()
        return {names[at]: set(np.compress(values, MARKS)) for at, values in found}

    assert marks("biochemistry") == {"chemistry": {"ends_last_word"}}
    assert marks("legs of a violin") == {
        "leg": {"inside_name", "heads_name"},
        "fiddle": {"ends_name"},
    }
    defined = marks("baby", "a small grand piano")
    assert defined["grand piano"] - defined["piano"] == {"opens_definition"}
    assert set(wording.naming(Term("Pianos"))) == {1}


@pytest.mark.parametrize("seed", range(5))
def test_analogies_are_counted_as_by_comparing_all_pairs_of_names(seed):
    rng = np.random.default_rng(seed)
    bags = list({frozenset(rng.choice(list("abcdef"), rng.integers(1, 4))) for _ in range(60)})
    bags.sort(key=sorted)
    edges = np.sort(rng.choice(len(bags), (40, 2)))
    data = numbered(len(bags), edges[edges[:, 0] < edges[:, 1]])
    terms, graph = [Term(" ".join(sorted(bag))) for bag in bags], Structure(data, "is_a")
    every, true = np.arange(len(bags)), paths(data.edges().tolist())
    hidden = np.array(sorted({9} | {head for head, tail in true if tail == 9}))
    seen = np.setdiff1d(every, hidden)
    columns = Analogies(terms, graph, every).columns(terms[9], seen, hidden)

    def difference(head, tail):
        return bags[head] - bags[tail], bags[tail] - bags[head]

    for at, tail in enumerate(seen):
        pairs = {(a, b) for a in seen for b in seen if difference(a, b) == difference(9, tail)}
        counts = np.expm1([columns["true_analogies"][at], columns["false_analogies"][at]])
        np.testing.assert_allclose(counts, [len(pairs & true), len(pairs - true)])


def test_every_feature_has_a_starting_weight():
    data = random_dag(40)
    habits = Habits(data, True, spelled, 0, silent)
    for kind in "parents", "children", "peers":
        assert set(habits.lesson(kind).names) == set(prior_weights(kind)) - {"always"}
