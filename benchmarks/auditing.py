"""How well `audit` finds errors that were planted, parents that were withheld, and real errors.

python benchmarks/auditing.py DATA --seeds=0,1

DATA/hierarchies/ has po.obo (github.com/Planteome/plant-ontology) and google_ids_en-US.txt
(Google's product taxonomy, with ids). DATA/tasks/errors/ has the entries to SemEval-2016 task 13
and its gold, gzipped (github.com/uhh-lt/Taxonomy_Refinement_Embeddings).

random, near  2% of the is_a facts get a wrong parent: any entity that is no ancestor and makes no
              cycle, or a sibling of the true parent or a child of one. R-precision is the share of
              the k planted facts among the first k doubtful ones, of all relations.
few           Only five facts get a random parent. The share of them that is listed by default.
withheld      A fifth of the entities with several parents lose one. Its MRR, and the share of the
              k withheld among the first 3k of all missing facts.
orphaned      Likewise, but 2% of the entities with one parent lose it.
real          Edge F1 after every suggestion that scores 0.5 or more, with the extracted terms alone
              and with all the task's terms, of which the others are entities without a parent.

The defaults were chosen on seeds from 100, and with --real=TAXI_environment,JUNLP_science.
"""

import argparse
import collections
import gzip
import itertools
import re
from pathlib import Path

import networkx as nx
import numpy as np

import box_keras
from box_keras import Hierarchy
from box_keras.curation.audit.findings import Findings
from box_keras.graphs.closure import reachability
from box_keras.graphs.revisions import has_facts
from box_keras.scoring.links import filtered_rank
from box_keras.text.terms import terms_of

Pairs = set[tuple[str, str]]

PLANTED = "random", "near", "few"
RUNS = {
    "po.obo": (*PLANTED, "withheld", "orphaned"),
    "google_ids_en-US.txt": PLANTED,
}
SHARE, CONFIDENT, BINS = 0.02, 0.5, (0.1, 0.3, 0.5, 0.7, 0.9, 1.01)


def planted(whole: Hierarchy, kind: str, seed: int) -> tuple[Hierarchy, Pairs]:
    rng, edges, wrong = np.random.default_rng(seed), whole.edges(), []
    graph = nx.DiGraph(edges.tolist())
    for child, parent in rng.permutation(edges).tolist():
        siblings = {one for top in graph[parent] for one in graph.pred[top]} - {parent}
        pool = siblings.union(*map(graph.pred.get, siblings)) if kind == "near" else set(graph)
        pool -= nx.descendants(graph, child) | nx.ancestors(graph, child) | {child}
        if pool:
            wrong.append((child, int(rng.choice(sorted(pool)))))
            graph.remove_edge(child, parent)
            graph.add_edge(*wrong[-1])
        if len(wrong) == (5 if kind == "few" else round(SHARE * len(edges))):
            break
    return whole.with_edges({"is_a": np.array(graph.edges)}), set(whole.named(np.array(wrong)))


def withheld(whole: Hierarchy, kind: str, seed: int) -> tuple[Hierarchy, Pairs]:
    rng, edges = np.random.default_rng(seed), whole.edges()
    counts = np.bincount(edges[:, 0])
    pool = np.flatnonzero(counts > 1 if kind == "withheld" else counts == 1)
    chosen = rng.choice(pool, round(len(pool) * (0.2 if kind == "withheld" else SHARE)), False)
    gone = [rng.choice(np.flatnonzero(edges[:, 0] == entity)) for entity in chosen]
    return whole.with_edges({"is_a": np.delete(edges, gone, 0)}), set(whole.named(edges[gone]))


def cosines(data: Hierarchy, encode: box_keras.TextEncoder) -> tuple[np.ndarray, np.ndarray]:
    """Returns those of the stated facts, and of all pairs, with -1 for what cannot be missing."""
    vectors = encode([term.text for term in terms_of(data)])
    alike, above = vectors @ vectors.T, reachability(data.edges(), data.n_entities).toarray()
    return alike[*data.edges().T], np.where(above | above.T | ~has_facts(data), -1, alike)


def by_cosine(data: Hierarchy, truth: Pairs, kind: str, encode: box_keras.TextEncoder) -> list:
    stated, alike = cosines(data, encode)
    if kind in PLANTED:
        return [share(data.named(data.edges()[np.argsort(stated)[: len(truth)]]), truth)]
    ranks = [filtered_rank(alike[head], tail) for head, tail in map(data.index.numbers, truth)]
    first = np.unravel_index(np.argsort(-alike, axis=None)[: 3 * len(truth)], alike.shape)
    return [100 * np.mean(1 / np.array(ranks)), share(data.named(np.transpose(first)), truth)]


def by_audit(found: Findings, truth: Pairs, kind: str) -> tuple[list, list]:
    """Returns the figures, and the score and the truth of the first is_a suggestions."""
    k, is_planted = len(truth), kind in PLANTED
    find = found.doubtful if is_planted else found.missing
    listed: list = find(limit=10 * k, min_score=0)
    pairs = [(one.head, one.tail) if one.relation == "is_a" else () for one in listed]
    scored = [(one.score, pair in truth) for one, pair in zip(listed, pairs, strict=True) if pair]
    if kind == "few":
        return [share([(one.head, one.tail) for one in found.doubtful()], truth)], []
    if is_planted:
        return [share(pairs[:k], truth)], scored
    ranks = []
    for head, tail in truth:
        tails = [one.tail for one in found.missing(head, 1000, relation="is_a")]
        ranks.append(tails.index(tail) + 1 if tail in tails else np.inf)
    return [100 * np.mean(1 / np.array(ranks)), share(pairs[: 3 * k], truth)], scored


def share(listed: list, truth: Pairs) -> float:
    return 100 * len(truth.intersection(listed)) / len(truth)


def real(folder: Path, name: str, encode: box_keras.TextEncoder) -> None:
    def read(stem: str) -> Pairs:
        text = gzip.decompress((folder / f"{stem}.taxo.gz").read_bytes()).decode().lower()
        return {(cells[-2], cells[-1]) for x in text.splitlines() if (cells := x.split("\t"))[0]}

    stated, gold = read(name), read(f"gold_{name.partition('_')[2]}")
    for title, named in ("extracted terms", stated), ("all terms", stated | gold):
        names = sorted(set(itertools.chain(*named)))
        data = Hierarchy(names, {"is_a": [list(map(names.index, pair)) for pair in stated]})
        results = {"as it is": stated}
        found = box_keras.audit(data, encode, cache=False)
        doubts = [one for one in found.doubtful(len(stated)) if one.score >= CONFIDENT]
        gaps = [one for one in found.missing(limit=len(names)) if one.score >= CONFIDENT]
        added = {(one.head, one.instead) for one in doubts if one.instead}
        added |= {(one.head, one.tail) for one in gaps}
        results["audit"] = stated - {(one.head, one.tail) for one in doubts} | added
        # As many entities without a parent as the audit attached go under their nearest entity.
        alike, loose = cosines(data, encode)[1], np.setdiff1d(range(len(names)), data.edges()[:, 0])
        loose = loose[np.argsort(-alike[loose].max(axis=1))[: len(results["audit"] - stated)]]
        results["cosine"] = stated | set(data.named(np.c_[loose, alike[loose].argmax(axis=1)]))
        figures = (
            f"{key} {200 * len(x & gold) / (len(x) + len(gold)):.1f}" for key, x in results.items()
        )
        print(f"{name}, {title}: {', '.join(figures)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", default="0,1", help="of the damage; empty for none")
    parser.add_argument("--real", default="TAXI_science", help="entries, joined by commas")
    parser.add_argument("--only", default="", help="a pattern, such as 'po.obo near|google'")
    options, encode = parser.parse_args(), box_keras.TextEncoder()
    for name in filter(None, options.real.split(",")):
        real(options.data / "tasks/errors", name, encode)
    seeds = [int(seed) for seed in options.seeds.split(",") if seed]
    scores: dict[str, list] = collections.defaultdict(list)
    for file, kinds in RUNS.items() if seeds else ():
        whole = box_keras.read_hierarchy(options.data / "hierarchies" / file)
        for kind in (one for one in kinds if re.search(options.only, f"{file} {one}")):
            damage, rows = (
                planted if kind in PLANTED else withheld,
                collections.defaultdict(list),
            )
            for seed in seeds:
                data, truth = damage(whole, kind, seed)
                figures, scored = by_audit(box_keras.audit(data, encode, cache=False), truth, kind)
                rows["audit"].append(figures)
                scores["doubtful" if damage is planted else "missing"] += scored
                rows["cosine"].append(by_cosine(data, truth, kind, encode))
            for method, found in rows.items():
                mean, each = np.mean(found, axis=0).round(1), np.round(found, 1).tolist()
                print(f"{file} {kind}, {len(truth)} facts, {method}: {mean} of {each}", flush=True)
    for title, scored in scores.items():
        score, is_right = np.transpose(scored)
        for low, high in itertools.pairwise(BINS):
            if (inside := (low <= score) & (score < high)).any():
                said, right = score[inside].mean(), is_right[inside].mean()
                print(f"{title}: {inside.sum()} at about {said:.2f}, of which {right:.2f} right")


if __name__ == "__main__":
    main()
