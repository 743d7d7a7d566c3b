"""`Placer` on the published splits for adding terms to a taxonomy.

python benchmarks/completion.py FOLDER [--sets=semeval_food,science] [--dev] [--encoder=NAME]

FOLDER has semeval_food/, mesh/ and semeval_verb/ (from github.com/wullli/foodtaxo), and science/
and environment/ (from github.com/songjiang0909/BoxTaxo), with each file gzipped.

The first three remove the validation and test terms, and bridge their edges. A position is an
ancestor, or none, with a descendant, or none. All are ranked for each term alone, unfiltered, and
one that is not proposed counts 0. Scaled MRR is the mean of 1 / ceil(rank / 10) over the true
positions. Hit@1 is by term, and is given for the leaves too. The other two remove leaves, and ask
for the parent. The baseline ranks positions by the mean cosine of the term with their ends.
The minutes leave out the encoding of texts that are cached.

The defaults were chosen with --dev: on the validation terms, or on leaves of the training part.
"""

import argparse
import gzip
import itertools
import json
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import networkx as nx
import numpy as np

import box_keras
from box_keras import Hierarchy
from box_keras.graphs.closure import reduction
from box_keras.text.files import DEFAULT_ENCODER
from box_keras.text.terms import Term, terms_of

SETS = ("semeval_food", "mesh", "semeval_verb", "environment", "science")

Position = tuple[str | None, str | None]


class Task(NamedTuple):
    """`asked` has each term's name, definition and id, `truth` its positions, and `parents` its
    direct parents, which may be asked too.
    """

    known: Hierarchy
    asked: list[tuple[str, str, str]]
    truth: list[set[Position]]
    parents: list[set[str]]
    leaves_only: bool


def rows(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in gzip.decompress(path.read_bytes()).decode().splitlines()]


def without(graph: nx.DiGraph, gone: list[str]) -> nx.DiGraph:
    """Edges go from child to parent. Those that others imply are dropped."""
    graph = graph.copy()
    for one in gone:
        graph.add_edges_from(list(itertools.product(graph.pred[one], graph[one])))
        graph.remove_node(one)
    names = list(graph)
    edges = np.array(nx.convert_node_labels_to_integers(graph).edges)
    graph.clear_edges()
    graph.add_edges_from((names[x], names[y]) for x, y in reduction(edges, len(names)))
    return graph


def task_of(graph: nx.DiGraph, terms: dict[str, Term], asked: list[str], leaves: bool) -> Task:
    seed = without(graph, asked)

    def nearest(one: str, step: nx.DiGraph) -> set[str | None]:
        return {end for x in step[one] for end in ({x} if x in seed else nearest(x, step))}

    ends = [
        [nearest(one, way) or {None} for way in (graph, graph.reverse(copy=False))] for one in asked
    ]
    number = {name: at for at, name in enumerate(sorted(seed))}
    labels, definitions = zip(*map(terms.get, number), strict=True)
    edges = {"is_a": sorted([number[child], number[parent]] for child, parent in seed.edges)}
    return Task(
        Hierarchy(list(number), edges, labels=labels, definitions=definitions),
        [(*terms[one], one) for one in asked],
        [set(itertools.product(above, below)) for above, below in ends],
        [set(graph[one]) for one in asked],
        leaves,
    )


def completion(stem: Path, dev: bool) -> Task:
    def read(ending: str) -> list[list[str]]:
        return rows(Path(f"{stem}.{ending}.gz"))

    terms = {
        id: Term(name.partition("||")[0].replace("_", " "), definition)
        for (id, name), (_, definition) in zip(read("terms"), read("desc"), strict=True)
    }
    graph, ids = nx.DiGraph((child, parent) for parent, child in read("taxo")), list(terms)
    graph.add_nodes_from(ids)
    parts = ["terms.test", "terms.validation"]
    other, asked = ([ids[int(at)] for (at,) in read(x)] for x in (parts if dev else parts[::-1]))
    return task_of(without(graph, other), terms, asked, leaves=False)


def expansion(stem: Path, dev: bool, seed: int) -> Task:
    graph = nx.DiGraph((child, parent) for parent, child in rows(Path(f"{stem}_train.taxo.gz")))
    asked, parents = ([x for (x,) in rows(Path(f"{stem}_eval.{y}.gz"))] for y in ("terms", "gt"))
    if dev:
        leaves = sorted(one for one in graph if not graph.pred[one])
        asked = np.random.default_rng(seed).choice(leaves, len(leaves) // 4, False).tolist()
        parents = [min(graph[one]) for one in asked]
        graph.remove_nodes_from(asked)
    texts = json.loads(gzip.decompress((stem.parents[1] / "science/dic.json.gz").read_bytes()))
    texts = {name.lower(): text for name, (text, *_) in texts.items()}
    terms = {one: Term(one, texts.get(one.lower(), "")) for one in [*graph, *asked]}
    return task_of(graph, terms, [], leaves=True)._replace(
        asked=[(*terms[one], f"new {one}") for one in asked],
        truth=[{(one, None)} for one in parents],
    )


def by_placer(task: Task, placer: box_keras.Placer) -> Iterator[list[Position]]:
    """The protocol places each term by itself, so that none can be the parent of another."""
    for term in task.asked:
        (found,) = placer.positions([term], limit=None)
        chances: dict[Position, float] = {
            (one.parent, None): one.probability * one.is_leaf for one in found
        }
        for one in [] if task.leaves_only else found:
            chances |= {(one.parent, x): one.probability * y for x, y in one.children.items()}
        yield sorted(chances, key=chances.__getitem__, reverse=True)


def by_cosine(task: Task, encode: box_keras.TextEncoder) -> Iterator[list[Position]]:
    """A position with one end scores as that end does."""
    names, vectors = task.known.names, encode([term.text for term in terms_of(task.known)])
    pairs = task.known.edges()[: 0 if task.leaves_only else None, ::-1]
    ends = np.vstack([np.arange(len(names))[:, None].repeat(2, axis=1), pairs])
    positions = [(names[top], None if top == low else names[low]) for top, low in ends]
    for vector in encode([Term(*one[:2]).text for one in task.asked]):
        yield [positions[at] for at in np.argsort(-(vectors @ vector)[ends].mean(axis=1))[:3000]]


def figures(task: Task, rankings: Iterator[list[Position]]) -> list[float]:
    """Returns scaled MRR, Hit@1, and Hit@1 of the leaves."""
    scaled, hits = [], []
    for ranking, truth in zip(rankings, task.truth, strict=True):
        found = [1 / (at // 10 + 1) for at, one in enumerate(ranking) if one in truth]
        scaled += found + [0] * (len(truth) - len(found))
        hits.append(ranking[0] in truth)
    is_leaf = [all(child is None for _, child in truth) for truth in task.truth]
    return [100 * np.mean(x) for x in (scaled, hits, np.compress(is_leaf, hits))]


def as_a_batch(task: Task, placer: box_keras.Placer) -> str:
    is_new = np.array([not some & set(task.known.names) for some in task.parents])
    said = []
    alone = [placer.positions([term], limit=1)[0] for term in task.asked]
    for found in alone, placer.positions(task.asked, limit=1):
        hits = 100 * np.array([x.parent in y for (x,), y in zip(found, task.parents, strict=True)])
        said.append(f"{hits.mean():.1f} ({hits[is_new].mean():.1f})")
    title = f"top-1 of the direct parent (for the {is_new.sum()} under another new term)"
    return f"  {title}: {said[0]} alone, {said[1]} together"


def load(folder: Path, name: str, dev: bool, seed: int) -> Task:
    stem = folder / name / name
    return completion(stem, dev) if name in SETS[:3] else expansion(stem, dev, seed)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sets", default=",".join(SETS))
    parser.add_argument("--methods", default="place,cosine")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--dev", action="store_true")
    parser.add_argument("--encoder", default=DEFAULT_ENCODER)
    options = parser.parse_args()
    encode = box_keras.TextEncoder(options.encoder)
    for name, method in itertools.product(options.sets.split(","), options.methods.split(",")):
        runs = []
        for seed in range(options.seeds):
            task = load(options.folder, name, options.dev, seed)
            space, start = box_keras.fit(task.known), time.process_time()
            if method == "place":
                placer = box_keras.Placer(space, encode, seed)
            ranked = by_placer(task, placer) if method == "place" else by_cosine(task, encode)
            runs.append([*figures(task, ranked), (time.process_time() - start) / 60])
            if method == "place" and not task.leaves_only:
                print(as_a_batch(task, placer), flush=True)
        mrr, hit, leaves, _ = np.mean(runs, axis=0)
        print(
            f"{name}, {method}: scaled MRR {mrr:.1f}, Hit@1 {hit:.1f}, of leaves {leaves:.1f}; "
            f"with CPU minutes, each seed: {np.round(runs, 1).tolist()}",
            flush=True,
        )


if __name__ == "__main__":
    main()
