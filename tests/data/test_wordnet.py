import functools
import lzma
import subprocess
import sys
from pathlib import Path

import networkx as nx
import pytest

from box_keras import InputError, read_hierarchy
from box_keras.data.wordnet import DEFINITIONS_FILE, NOUNS_FILE, SYNONYMS_FILE
from box_keras.graphs.closure import closure
from box_keras.graphs.splits import closure_split, joint_split

DATABASE = Path("/usr/share/wordnet")
# Runs a script without the two costs that its text does not depend on: packing and collecting.
QUICKLY = """
import gc, lzma, runpy, sys
gc.disable()
lzma.compress = lambda data, preset, compress=lzma.compress: compress(data, preset=0)
del sys.argv[0]
runpy.run_path(sys.argv[0], run_name="__main__")
"""


@pytest.fixture(scope="module")
def bundled():
    return functools.cache(read_hierarchy)


@pytest.mark.parametrize(
    ("name", "relation", "counts"),
    [
        ("hypernym", "is_a", (82_114, 84_363, 661_127)),
        ("meronym", "part_of", (11_235, 9_679, 30_335)),
        ("mammals", "is_a", (1_182, 1_182, 6_542)),
    ],
)
def test_nodes_reduction_and_closure(bundled, name, relation, counts):
    hierarchy = bundled(f"wordnet:{name}")
    assert hierarchy.relations == (relation,)
    assert (hierarchy.n_entities, len(hierarchy.reduction()), len(hierarchy.closure())) == counts


def test_the_part_lies_inside_the_whole(bundled):
    graph = bundled("wordnet:meronym").to_networkx()
    assert graph.has_edge("car_door.n.01", "car.n.01")
    parents = [count for _, count in graph.out_degree]
    assert (parents.count(0), sum(count > 1 for count in parents)) == (2_860, 1_013)
    assert (graph.size(), nx.number_weakly_connected_components(graph)) == (9_894, 2_083)


def test_a_noun_has_its_own_definition(bundled):
    mammals = bundled("wordnet:mammals")
    assert mammals.definitions[mammals.names.index("tom.n.02")] == "male cat"


def test_the_joint_graph_and_its_split():
    hierarchy = read_hierarchy("wordnet:joint")
    assert hierarchy.n_nodes == 164_228
    assert len(closure(hierarchy.containment_graph(), 164_228)) == 2_233_874
    split = joint_split(hierarchy, closure_split(hierarchy))
    assert len(closure(split.train.containment_graph(), 164_228)) == 2_227_512
    assert len(split.dev["has_part"].true) + len(split.test["has_part"].true) == 189_366
    assert len(split.test["is_a"].true) == 28_838


def test_the_artifacts_are_a_branch_of_the_joint_hierarchy(bundled):
    nouns, joint, artifacts = (bundled(f"wordnet:{x}") for x in ("hypernym", "joint", "artifacts"))
    names = nx.ancestors(nouns.to_networkx(), "artifact.n.01") | {"artifact.n.01"}
    assert set(artifacts.names) == names
    assert artifacts.relations == ("is_a", "has_part")
    for relation in artifacts.relations:
        facts = {pair for pair in joint.named(joint.edges(relation)) if names.issuperset(pair)}
        assert set(artifacts.named(artifacts.edges(relation))) == facts


def test_an_unknown_data_set_lists_the_known():
    with pytest.raises(InputError, match="wordnet:hypernym"):
        read_hierarchy("wordnet:verbs")


@pytest.mark.skipif(not DATABASE.is_dir(), reason="needs Debian's wordnet-base")
def test_the_script_rebuilds_the_shipped_files(tmp_path):
    script = Path(__file__).parents[2] / "scripts/build_wordnet.py"
    subprocess.run([sys.executable, "-c", QUICKLY, script, f"--output={tmp_path}"], check=True)
    for shipped in NOUNS_FILE, DEFINITIONS_FILE, SYNONYMS_FILE:
        rebuilt = tmp_path / shipped.name
        assert lzma.decompress(rebuilt.read_bytes()) == lzma.decompress(shipped.read_bytes())
