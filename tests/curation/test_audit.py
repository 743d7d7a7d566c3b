import itertools
import re
import sys

import networkx as nx
import numpy as np
import pytest
import threadpoolctl

import box_keras
from box_keras import DataWarning, Hierarchy, InputError
from box_keras.curation.audit import slips
from tests.samples import IS_A, bag_of_words, random_dag

KINDS = ["piano", "drum", "flute", "horn", "harp", "lute", "bell", "organ"]
SIZES = ["tiny", "small", "large", "bass", "toy", "steel", "brass", "folk"]
WRONG = [
    ("toy drum", "is_a", "horn", "drum"),
    ("folk harp stand", "part_of", "tiny bell", "folk harp"),
]
MISSING = [
    ("bass lute", "is_a", "bass instrument"),
    ("glass flute", "is_a", "flute"),
    ("tiny horn stand", "part_of", "tiny horn"),
]

pytestmark = pytest.mark.filterwarnings("ignore:There are only")


@pytest.fixture(scope="module")
def damaged():
    facts = {(top, "is_a", "instrument") for top in [*KINDS, *(f"{x} instrument" for x in SIZES)]}
    for size, kind in itertools.product(SIZES, KINDS):
        name = f"{size} {kind}"
        facts |= {(name, "is_a", kind), (name, "is_a", f"{size} instrument")}
        facts |= {(f"{name} stand", "part_of", name), (f"{name} stand", "is_a", "stand")}
    facts -= {*MISSING, *((head, relation, right) for head, relation, _, right in WRONG)}
    facts |= {one[:3] for one in WRONG} | {("glass flute", "is_a", None)}
    return Hierarchy.from_facts(sorted(facts, key=str), transitive=["part_of"])


@pytest.fixture(scope="module")
def stages():
    return {}


@pytest.fixture(scope="module")
def found(damaged, stages):
    return box_keras.audit(
        box_keras.fit(damaged), bag_of_words, progress=lambda name, *x: stages.update({name: x})
    )


def everything(found):
    return found.doubtful(min_score=0), found.missing(min_score=0)


def test_planted_errors_come_first_with_their_remedy(found):
    first, second = found.doubtful()
    assert {(*one[:3], one.instead) for one in (first, second)} == set(WRONG)
    assert first.score >= second.score > 0.5
    assert found.doubtful(1, relation="part_of")[0].head == "folk harp stand"


def test_withheld_facts_come_first(found):
    assert set(MISSING) <= {one[:3] for one in found.missing(limit=5)}
    for fact in MISSING:
        assert found.missing(fact[0], limit=1)[0][:3] == fact


def test_nothing_missing_is_implied_or_closes_a_cycle(found, damaged):
    for relation in found.relations:
        known = set(damaged.named(damaged.implied(relation)))
        above = set(damaged.named(damaged.closure(relation)))
        for head, _, tail, score, _ in found.missing(None, 1000, relation=relation, min_score=0):
            assert head != tail
            assert (head, tail) not in known
            assert (tail, head) not in above
            assert 0 <= score <= 1


def test_the_reasons_are_true(found, damaged):
    graphs = {name: nx.DiGraph(damaged.named(damaged.edges(name))) for name in found.relations}
    claims = {
        r"name ends in '(.*?)'": lambda x: one.head.endswith(x),
        r"name contains '(.*?)'": lambda x: x in one.head,
        r"resembles '(.*?)', which is \w+ '(.*?)'": lambda x, y: x != one.head and y in graph[x],
        r"most like '(.*?)', which is \w+ '(.*?)'": lambda x, y: x != one.head and y in graph[x],
        r"othing else is directly \w+ '(.*?)'": lambda x: set(graph.pred[x]) == {one.head},
        r"has no \w+ fact()": lambda _: one.head not in graph or not graph[one.head],
        r"(\d+) of the \d+ others directly \w+ '(.*?)' are also \w+ '(.*?)'": lambda n, x, y: (
            int(n) == len(set(graph.pred[x]) & set(graph.pred[y]) - {one.head})
        ),
    }
    checked = set()
    for one in [*found.doubtful(300, min_score=0), *found.missing(limit=300, min_score=0)]:
        graph = graphs[one.relation]
        for pattern, holds in claims.items():
            if said := re.search(pattern, one.why):
                assert holds(*said.groups()), one
                checked.add(pattern)
    assert len(checked) >= len(claims) - 1


def test_each_stage_of_progress_ends(found, stages):
    assert {"is_a: ranker", "part_of: judging"} <= set(stages)
    assert all(done == total for done, total in stages.values())


def test_the_rate_of_errors_is_estimated_from_the_data():
    rng = np.random.default_rng(0)
    for rate in 0.005, 0.1:
        is_wrong = rng.random(40_000) < rate
        sign = rng.normal(4 * is_wrong)  # its likelihood ratio is exp(4 x - 8)
        chances = np.c_[np.ones(len(sign)), np.zeros(len(sign)), np.exp(4 * sign - 8)]
        scores = slips.mistaken(chances, np.zeros(len(sign), bool), inner=1)
        is_middling = (sign > 2.4) & (sign < 3)  # stronger evidence is damped
        assert scores[is_middling].mean() == pytest.approx(is_wrong[is_middling].mean(), abs=0.06)


@pytest.mark.parametrize("is_only_child", [False, True])
def test_a_lone_odd_fact_is_listed_but_only_many_score_high(is_only_child):
    def top_score(n_odd):
        chances = np.tile([0.5, 0.01, 1e-4], (5000, 1))
        chances[:n_odd] = 1e-7, 0, 1e-4
        return slips.mistaken(chances, np.full(5000, is_only_child), inner=0.2).max()

    assert 0.1 < top_score(1) < 0.4 < 0.8 < top_score(100)


def departments(*more, **options):
    edges = [(f"{size} {kind}", kind) for kind in KINDS for size in SIZES]
    return box_keras.audit(Hierarchy.from_edges([*edges, *more]), bag_of_words, **options)


def test_a_sound_file_gets_empty_lists():
    found = departments()
    assert found.doubtful() == found.missing() == []
    assert found.doubtful(min_score=0)
    assert found.missing("toy drum")


def test_a_root_with_a_branch_is_offered_a_parent_only_where_one_tree_holds_most():
    branch = [(f"{size} hand drum", "hand drum") for size in SIZES[:2]]
    assert "hand drum" not in {one.head for one in departments(*branch).missing(min_score=0)}
    joined = departments(*branch, *((kind, "instrument") for kind in KINDS))
    assert joined.missing(min_score=0)[0][:3] == ("hand drum", "is_a", "drum")


@pytest.mark.parametrize("seed", range(3))
def test_no_move_goes_to_an_ancestor_and_no_reason_names_the_root(seed):
    rng = np.random.default_rng(seed)
    edges = [(f"{size} {kind}", kind) for kind in KINDS for size in SIZES]
    edges += [(kind, "instrument") for kind in KINDS]
    edges += [(f"odd {kind}", f"{rng.choice(SIZES)} {kind}") for kind in KINDS]
    data = Hierarchy.from_edges([*edges, ("kazoo", "tiny horn"), ("instrument case", "bell")])
    doubts = box_keras.audit(data, bag_of_words, seed=seed).doubtful(min_score=0)
    assert not {(one.tail, one.instead) for one in doubts} & set(data.named(data.closure("is_a")))
    assert not any(one.instead and one.why.startswith(("None of", "Nothing")) for one in doubts)
    assert not any("entities are under 'instrument'" in one.why for one in doubts)


def test_a_bare_id_among_labelled_entities_is_not_judged(damaged):
    names = [f"X:{at:04}" for at in range(damaged.n_entities)]
    labels = ["" if "stand" in name or name in KINDS else name for name in damaged.names]
    found = box_keras.audit(Hierarchy(names, {"is_a": damaged.edges()}, labels=labels), None)
    every = [*found.doubtful(1000, min_score=0), *found.missing(limit=1000, min_score=0)]
    assert every
    bare = {name for name, label in zip(names, labels, strict=True) if not label}
    assert len(bare) > len(names) / 3
    assert not bare & {cell for one in every for cell in one}


def test_the_findings_do_not_depend_on_the_number_of_threads(damaged):
    lists = []
    for threads in 1, 4:
        with threadpoolctl.threadpool_limits(threads):
            lists.append(everything(box_keras.audit(damaged, None, cache=False)))
    assert lists[0] == lists[1]


def test_it_says_when_it_works_without_an_encoder(monkeypatch):
    with pytest.warns(DataWarning, match="structure and spelling alone. Most entities have only"):
        assert box_keras.audit(random_dag(30)).doubtful(min_score=0)
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.warns(DataWarning, match="structure and spelling alone.*pip install"):
        assert "spelling" in box_keras.audit(Hierarchy.from_edges(IS_A)).notes[0]


@pytest.mark.parametrize(
    "edges",
    [[("a", "b")], [("a", "b"), ("b", "a")], [(f"x{at}", "?") for at in range(60)], IS_A],
    ids=["pair", "cycle", "flat", "forest"],
)
def test_odd_hierarchies_get_an_answer_that_repeats(edges):
    first, second = (
        box_keras.audit(Hierarchy.from_edges(edges), None, cache=False) for _ in range(2)
    )
    assert everything(first) == everything(second)
    assert all(0 <= one.score < 0.9 and one.why for one in first.doubtful(min_score=0))
    assert all(0 <= one.score <= 1 for one in first.missing(edges[0][0]))


def test_findings_are_kept_until_the_hierarchy_changes(tmp_path, monkeypatch):
    monkeypatch.setenv("BOX_KERAS_CACHE", str(tmp_path))
    data, steps = random_dag(30), []

    def is_judged(data, **options):
        steps.clear()
        found = box_keras.audit(data, None, progress=lambda *x: steps.append(x), **options)
        return everything(found), bool(steps), found

    lists, at_first, first = is_judged(data)
    again, later, second = is_judged(data)
    assert (at_first, later, again) == (True, False, lists)
    assert second.missing(data.names[9]) == first.missing(data.names[9])
    next(tmp_path.iterdir()).write_text("{")
    assert is_judged(data)[:2] == (lists, True)
    assert is_judged(data, seed=1)[1]
    assert is_judged(data.with_edges({"is_a": data.edges()[1:]}))[1]
    assert is_judged(Hierarchy(data.names, {"is_a": data.edges()}, definitions=["x"] * 30))[1]
    monkeypatch.setenv("BOX_KERAS_CACHE", str(next(tmp_path.iterdir())))
    with pytest.warns(DataWarning, match="not cached"):
        assert is_judged(data)[0] == lists


def test_what_was_rejected_is_not_repeated(tmp_path):
    data, path = random_dag(90), tmp_path / "decisions.csv"
    first = box_keras.audit(data, None)
    doubts, gaps = first.doubtful(min_score=0), first.missing(limit=201, min_score=0)
    rows = [("remove", *doubts[0][:3], "rejected"), ("add", *gaps[1][:3], "Rejected")]
    rows += [("add", *gaps[0][:3], "accepted"), ("add", "gone", "is_a", "x", "rejected")]
    path.write_text("\n".join(map(",".join, [["action,head,relation,tail,decision"], *rows])))
    later = box_keras.audit(data, None, decisions=path)
    assert later.doubtful(3, min_score=0) == doubts[1:4]
    for limit in 3, 200:  # from the cache, and past it
        assert later.missing(limit=limit, min_score=0) == gaps[:1] + gaps[2 : limit + 1]


def test_bad_input_is_refused(found):
    for call, message in [
        (lambda: box_keras.audit("po.obo"), "read_hierarchy"),
        (lambda: box_keras.audit(Hierarchy(["a"], {"is_a": []})), "no is_a fact"),
        (lambda: found.doubtful(0), "limit"),
        (lambda: found.doubtful(min_score=50), "min_score"),
        (lambda: found.missing("toy drun"), "toy drum"),
        (lambda: found.missing(relation="eats"), "Unknown relation"),
    ]:
        with pytest.raises(InputError, match=message):
            call()
