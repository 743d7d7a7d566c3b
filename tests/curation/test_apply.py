# ruff: noqa: E501
import csv
import difflib
import gzip
import json
import random

import networkx as nx
import pyoxigraph
import pytest

import box_keras
from box_keras import DataWarning, InputError

HEADER = "Action,Head,relation,tail,Head Label,definition,tail_label\n"


@pytest.fixture
def applied(tmp_path):
    def apply(content, rows, name="data.txt", **options):
        data, decisions, output = (tmp_path / one for one in (name, "decisions.csv", "out"))
        data.write_bytes(content if isinstance(content, bytes) else content.encode())
        decisions.write_text(HEADER + "\n".join(rows), encoding="utf-8")
        box_keras.apply(data, decisions, output, **options)
        return output.read_bytes() if isinstance(content, bytes) else output.read_bytes().decode()

    return apply


MOVE = ["remove,whale,is_a,fish", "add,whale,is_a,mammal"]
EDGES = "mammal,animal\nfish,animal\nwhale,fish\ndog,mammal\ncod,fish\n"
RECORDS = '1;Animal;;x\n2;Mammal;1;\n3;Fish;1;\n4;Whale;3;"a;\nb"\n5;Dog;2;\n'
OBO = """format-version: 1.2

[Term]
id: A:1
name: animal

[Term]
id: A:2
name: mammal
is_a: A:1 ! animal

[Term]
id: A:3
name: whale
is_a: A:1 {source="x"} ! animal
relationship: BFO:0000050 A:2
created_by: x

[Typedef]
id: BFO:0000050
name: part of
"""
PATHS = "A\nA > Fish\nA > Fish > Whale\nA > Fish > Whale > Orca\nA > Mammal\nA > Mammal > Dog\n"
WITH_IDS = "".join(f"{at} - {line}\n" for at, line in enumerate(PATHS.splitlines(), 1))


@pytest.mark.parametrize(
    ("before", "rows", "changes"),
    [
        ("child,parent\n" + EDGES, MOVE, {"whale,fish": "whale,mammal"}),
        ("# note\nchild, parent\n\n" + EDGES.replace(",", ", "), MOVE, {"e, fish": "e, mammal"}),
        ("child,parent\n" + EDGES, MOVE[:1], {"whale,fish": "whale,"}),
        ("child,parent\n" + EDGES, MOVE[1:], {"whale,fish\n": "whale,fish\nwhale,mammal\n"}),
        ("child,parent\n" + EDGES[:-1], ['add,"=a, b",,dog'], {"cod,fish": 'cod,fish\n"\'=a, b",dog'}),
        ('"parent","child"\n"animal","fish"\n"fish","whale"\n"animal","mammal"\n', MOVE, {'"fish","whale"': '"mammal","whale"'}),
        ("id;name;parent;note\n" + RECORDS, ["remove,Whale,,Fish", "add,4,,2"], {"Whale;3": "Whale;2"}),
        ("id;name;parent;note\n" + RECORDS, ["remove,5,,2"], {"Dog;2": "Dog;"}),
        ("id;name;parent;note\n" + RECORDS, ["add,6,,5,Pug"], {"Dog;2;\n": "Dog;2;\n6;Pug;5;\n"}),
        ("id\tparents\na\t\nb\ta\nc\ta\nd\tb|c\ne\tb\n", ["remove,d,,b", "add,e,,c"], {"d\tb|c\ne\tb": "d\tc\ne\tb|c"}),
        ("id,children\na,b|c\nb,d\nc,\nd,\n", ["remove,d,,b", "add,d,,c"], {"b,d\nc,": "b,\nc,d"}),
        ("head,relation,tail\na,narrower,b\na,narrower,c\nb,narrower,d\n", ["add,d,is_a,c"], {"b,narrower,d\n": "b,narrower,d\nc,narrower,d\n"}),
        ("id,name,parent,def\n1,A,,\n2,B,1,\n3,C,1,\n4,D,2,barks\n4,,3,\n", ["remove,4,,2"], {"2,barks\n4,,3,": "3,barks"}),
        ("id,name,parent_id,parent\n1,A,0,\n2,B,1,A\n3,C,1,A\n5,D,3,C\n", ["remove,5,,3", "add,5,,2"], {"3,C\n": "2,B\n"}),
        ("id,name,parent\n1,A,NULL\n2,B,1\n3,C,1\n5,D,3\n", ["remove,5,,3"], {"D,3": "D,NULL"}),
        ("id,name,parent\n1,A,1\n2,B,1\n3,C,2\n6,P,6\n", ["add,6,,1"], {"P,6": "P,1"}),
        ("id,name,parent\n1,A,\n2,B,1\n3,C,2\n", ["add,1,,9,,,Top"], {"1,A,\n2,B,1\n3,C,2\n": "1,A,9\n2,B,1\n3,C,2\n9,Top,\n"}),
        ("1 - A\n2 - B\n4 - A > Dog\n4 - B > Dog\n8 - B > Dog > Pug\n", ["remove,4,,2"], {"4 - B > Dog\n8 - B": "8 - A"}),
        (PATHS, ["add,A > Mammal > Cat,,A > Mammal"], {"Dog\n": "Dog\nA > Mammal > Cat\n"}),
        (OBO.replace("created_by: x", 'is_a: A:1 {gci_filler="A:2"}'), ["remove,A:3,,A:1"], {'is_a: A:1 {source="x"} ! animal\n': ""}),
        (OBO, ["remove,A:3,is_a,A:1", "add,whale,is_a,mammal"], {'A:1 {source="x"} ! animal': "A:2 ! mammal"}),
        (OBO, ["add,A:3,is_a,A:2"], {"relationship:": "is_a: A:2 ! mammal\nrelationship:"}),
        (OBO, ["add,A:3,part_of,A:1"], {"created_by": "relationship: BFO:0000050 A:1 ! animal\ncreated_by"}),
        (OBO, ['add,A:4,,A:3,orca!,"a ""killer"""'], {"[Typedef]": '[Term]\nid: A:4\nname: orca\\!\ndef: "a \\"killer\\"" []\nis_a: A:3 ! whale\n\n[Typedef]'}),
        (WITH_IDS, ["remove,3,,2", "add,3,,5"], {"Fish > Whale": "Mammal > Whale"}),
        (WITH_IDS, ["add,7,,4,Calf"], {"Orca\n": "Orca\n7 - A > Fish > Whale > Orca > Calf\n"}),
        (WITH_IDS, ["add,3,,5"], {"Dog\n": "Dog\n3 - A > Mammal > Whale\n4 - A > Mammal > Whale > Orca\n"}),
        (WITH_IDS, ["add,4,,5"], {"Dog\n": "Dog\n4 - A > Mammal > Orca\n"}),
        (PATHS, ["remove,Whale,,Fish", "add,Whale,,Mammal"], {"Fish > Whale": "Mammal > Whale"}),
        ("A/Fish/Whale\nA/Mammal/Dog\n", ["remove,Whale,,Fish", "add,Whale,,Mammal"], {"A/Fish/Whale\nA/Mammal/Dog\n": "A/Mammal/Whale\nA/Mammal/Dog\nA/Fish\n"}),
    ],
)  # fmt: skip
@pytest.mark.filterwarnings("ignore::box_keras.DataWarning")
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_only_what_was_decided_changes(applied, before, rows, changes, newline):
    ((old, new),) = changes.items()
    assert old in before
    after = before.replace(old, new)
    assert applied(before.replace("\n", newline), rows) == after.replace("\n", newline)


@pytest.mark.filterwarnings("ignore:.*not UTF-8")
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16-le", "utf-16-be", "cp1252"])
def test_the_encoding_stays(applied, encoding):
    text = "\ufeff" * ("16" in encoding) + "child,parent\ncafé crème,animal\r" + EDGES
    after = text.replace("whale,fish", "whale,mammal")
    assert applied(text.encode(encoding), MOVE) == after.encode(encoding)


@pytest.mark.parametrize(
    ("before", "rows", "message"),
    [
        ("child,parent\n" + EDGES, [*MOVE, "add,animal,,whale"], "line 4: .* close a cycle"),
        ("child,parent\n" + EDGES, ["add,cod,,cod"], "line 2: .* close a cycle"),
        ("child,parent\n" + EDGES, ["remove,whale,,animal"], "line 2: .* not stated"),
        ("child,parent\n" + EDGES, ["add,whale,,mamal"], "line 2: .*mammal"),
        ("child,parent\n" + EDGES, ["add,whale,eats,cod"], "line 2: .*Unknown relation"),
        ("child,parent\n" + EDGES, [MOVE[0], "add,whale,,fish"], "line 3: .*line 2 does the opposite"),
        ("child,parent\n" + EDGES, ["move,whale,,fish"], "Line 2 has the action 'move'"),
        ("child,parent\n" + EDGES, [], "There is no decision"),
        (gzip.compress(EDGES.encode(), mtime=0), MOVE, "compressed"),
        (OBO, ["add,killer whale,,A:3"], "line 2: .* needs an id"),
        (OBO, ["add,A_3,,A:2,whale"], "line 2: .*Did you mean 'A:3'"),
        (OBO, ["add,A:3,,A:2,orca"], "line 2: .*That id is 'whale'"),
        ("child,parent\n" + EDGES, ["add,cod,,mammal,orca"], "line 2: .*That id is 'cod'"),
        (OBO + "\n[Term]\nid: A:4\nis_obsolete: true\n", ["add,A:4,,A:2,orca"], "line 2: .* is obsolete"),
        (WITH_IDS, ["add,Pugs,,6"], "line 2: .* needs an id"),
        (WITH_IDS, ["add,7,,6,Dog > Pug"], "line 2: .* 'Dog > Pug', would be read as a path"),
        (PATHS, ["add,Dogs > Pug,,Mammal"], "line 2: .* name without '>'"),
        (WITH_IDS + "7 - A > Fish > Dog\n", ["remove,7,,2", "add,7,,5"], "line 3: .* same path"),
        ("<http://x/a> <http://www.w3.org/2000/01/rdf-schema#subClassOf> <http://x/b> .", ["add,x:c,,http://x/a"], "whole IRI"),
        (OBO.replace("created_by: x", "intersection_of: A:1"), ["remove,A:3,,A:1"], "definition, on line 17"),
        (PATHS, ["add,Whale,,Mammal"], "line 2: .* has one parent"),
        (PATHS + "A > Fish > Dog\n", ["remove,A > Fish > Dog,,Fish", "add,A > Fish > Dog,,Mammal"], "same path"),
    ],
)  # fmt: skip
def test_a_row_that_does_not_fit_is_named_and_nothing_is_written(
    applied, tmp_path, before, rows, message
):
    with pytest.raises(InputError, match=message):
        applied(before, rows)
    assert {path.name for path in tmp_path.iterdir()} == {"data.txt", "decisions.csv"}


@pytest.mark.parametrize("verdict", ["rejected", ""])
def test_a_term_that_is_not_accepted_does_not_enter_as_a_parent(tmp_path, verdict):
    (data := tmp_path / "data.csv").write_text("child,parent\n" + EDGES)
    (tmp_path / "d.csv").write_text(
        f"action,head,tail,tail_label,decision\nadd,cat,mammal,,{verdict}\nadd,lynx,cat,cat,yes"
    )
    with pytest.raises(InputError, match="line 3: .* 'cat' is not accepted .*line 2"):
        box_keras.apply(data, tmp_path / "d.csv", data)


def test_in_a_list_of_paths_proposed_children_move_and_a_second_parent_is_flagged(
    applied, tmp_path
):
    with pytest.warns(DataWarning, match="'3' has a second parent"):
        applied(WITH_IDS, ["add,3,,5"])
    (tmp_path / "p.csv").write_text("term,id,rank,parent,children,decision\nBig,7,1,2,3,yes")
    box_keras.apply(data := tmp_path / "data.txt", tmp_path / "p.csv", data)
    moved = WITH_IDS.replace("> Whale", "> Big > Whale").splitlines()
    assert sorted(data.read_text().splitlines()) == [*moved, "7 - A > Fish > Big"]


def test_it_warns_of_what_it_cannot_keep_right(applied):
    with pytest.warns(DataWarning, match="check 'note'"):
        after = applied("id;name;parent;note\r\n" + RECORDS, ["remove,4,,3"])
    assert '4;Whale;;"a;\nb"\n' in after


WRITERS = {
    "edges": lambda graph: "child,parent\n" + "".join(f"{x},{y}\n" for x, y in graph.edges),
    "records": lambda graph: (
        "id,label,parents\n" + "".join(f"{x},{x.upper()},{'|'.join(graph[x])}\n" for x in graph)
    ),
    "obo": lambda graph: "".join(
        f"[Term]\nid: {x}\n" + "".join(f"is_a: {y}\n" for y in graph[x]) + "\n" for x in graph
    ),
}


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("format", WRITERS)
def test_random_decisions_give_their_graph(applied, tmp_path, format, seed):
    rng, names = random.Random(seed), [f"n{at}" for at in range(33)]
    pairs = [(names[at], rng.choice(names[:at])) for at in [*range(1, 33), *range(9, 33, 2)]]
    graph = nx.DiGraph(pair for pair in pairs[::2] + pairs[1:29:2] if pair[0] not in names[30:])
    removed = rng.sample(list(graph.edges), 5)
    added = [x for x in dict.fromkeys(pairs) if x not in graph.edges and x[1] in graph]
    rows = [f"remove,{x},,{y}" for x, y in removed] + [f"add,{x},,{y}" for x, y in added]
    before = WRITERS[format](graph)
    after = applied(before, rng.sample(rows, len(rows)))
    result = box_keras.read_hierarchy(tmp_path / "out", direction="forward")
    assert set(result.named(result.edges())) == set(graph.edges) - set(removed) | set(added)
    lost = [x for x in difflib.ndiff(before.splitlines(), after.splitlines()) if x[0] == "-"]
    assert len(lost) <= len(removed) + len(added) * (format == "records")


PREFIXES = """@prefix : <http://x.org/> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
"""


@pytest.mark.parametrize(
    ("before", "rows", "after"),
    [
        (
            "[] a owl:Axiom; owl:annotatedSource :c; owl:annotatedProperty rdfs:subClassOf; owl:annotatedTarget :a ."
            ":b rdfs:subClassOf :a . :c rdfs:subClassOf :a, [ a owl:Restriction; owl:onProperty :part_of; owl:someValuesFrom :b ] .",
            ["remove,:c,,:a", "add,:c,,:b", "remove,:c,part_of,:b", "add,:b,part_of,:a"],
            ":b rdfs:subClassOf :a, [ a owl:Restriction; owl:onProperty :part_of; owl:someValuesFrom :a ] . :c rdfs:subClassOf :b .",
        ),
        (
            ":b skos:broader :a; skos:inScheme :s . :c a skos:Concept; skos:topConceptOf :s . :s skos:hasTopConcept :c .",
            ["add,:c,,:a", "add,:d,,:c"],
            ":b skos:broader :a; skos:inScheme :s . :c a skos:Concept; skos:broader :a; skos:inScheme :s . :d a skos:Concept; skos:broader :c; skos:inScheme :s .",
        ),
        (
            ':a skos:narrower :b, :c; skos:prefLabel "A"@de . :b skos:broader :a . :c skos:broader :a .',
            ["remove,:c,,:a", "add,:c,,:b", 'add,:d,,:a,"""} ; DROP ALL"'],
            ':a skos:narrower :b, :d; skos:prefLabel "A"@de . :b skos:broader :a; skos:narrower :c . :c skos:broader :b .'
            ':d a skos:Concept; skos:broader :a; skos:prefLabel "\\"} ; DROP ALL"@de .',
        ),
    ],
)  # fmt: skip
def test_the_sparql_update_gives_the_wanted_triples(applied, before, rows, after):
    with pytest.warns(DataWarning, match="SPARQL Update"):
        update = applied(PREFIXES + before, [row.replace(",:", ",http://x.org/") for row in rows])
    graphs = []
    for text, change in (before, update), (after, ""):
        store = pyoxigraph.Store()
        store.load(PREFIXES + text, pyoxigraph.RdfFormat.TURTLE)
        store.update(change)
        graphs.append(pyoxigraph.Dataset(store))
        graphs[-1].canonicalize(pyoxigraph.CanonicalizationAlgorithm.UNSTABLE)
    assert set(graphs[0]) == set(graphs[1])


def test_another_format_gets_its_edges_and_is_never_overwritten(applied, tmp_path):
    tree = json.dumps({"animal": {"fish": {"whale": {}}, "mammal": {"dog": {}}}})
    with pytest.warns(DataWarning, match="cannot be edited, so this is a list of all its edges"):
        rows = list(
            csv.reader(applied(tree, ["remove,whale,,fish", "add,whale,,mammal"]).splitlines())
        )
    assert [row[2].endswith("mammal") for row in rows if row[0].endswith("whale")] == [True]
    with pytest.raises(InputError, match="Name another file"):
        box_keras.apply(tmp_path / "data.txt", tmp_path / "decisions.csv", tmp_path / "data.txt")


def test_the_proposals_of_place_are_decisions_too(tmp_path):
    (data := tmp_path / "data.csv").write_text("child,parent\n" + EDGES)
    (tmp_path / "p.csv").write_text(
        "term,rank,parent,children,decision\ncanid,1,mammal,dog,accepted\ncanid,2,fish,cod,"
    )
    done = box_keras.apply(data, tmp_path / "p.csv", data)
    assert done.added_facts == [("canid", "is_a", "mammal"), ("dog", "is_a", "canid")]
    assert data.read_text().endswith("dog,mammal\ndog,canid\ncod,fish\ncanid,mammal\n")
