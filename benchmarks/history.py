"""`audit` and `place` against what curators did later, and the audit of sound files.

python -m benchmarks.history OLD NEW [--seeds=2] [--jobs=audit,place]
python -m benchmarks.history --sound FILE [FILE ...]

OLD and NEW are two releases of one ontology. The results use eco.obo from
github.com/evidenceontology/evidenceontology (152ed03 and 28e39bd), and to.obo from
github.com/Planteome/plant-trait-ontology (cfb00af and b91296f).

Only is_a facts between terms that are in both count.
A doubt is right if NEW no longer implies the fact, and a missing fact if NEW does. The first 50 of
each are taken whatever their scores, and then those that are listed by default. Curators change
only a part of what is wrong, so these figures are floors.

The terms of NEW that have a parent in OLD are placed in OLD as one batch. The first proposal is
direct if NEW states it, and right if NEW implies it.

With --sound it counts, among the first 20 findings of each kind, those that cannot be useful.
"""

import argparse
import itertools
from collections.abc import Iterator

import numpy as np

import box_keras
from box_keras import Hierarchy
from box_keras.curation.audit.findings import MIN_SCORE
from box_keras.graphs.closure import reachability
from box_keras.graphs.revisions import has_facts
from box_keras.text.terms import terms_of

FIRST, CARDS, ALL = 50, 20, 2000

Figures = Iterator[tuple[str, float]]


def live(data: Hierarchy) -> set[str]:
    return set(itertools.compress(data.names, has_facts(data)))


def audited(old: Hierarchy, new: Hierarchy, seed: int) -> Figures:
    both, implied = live(old) & live(new), set(new.named(new.closure("is_a")))
    found = box_keras.audit(old, seed=seed, cache=False)
    stated = [pair for pair in old.named(old.edges()) if both.issuperset(pair)]
    yield "% of all facts retracted", 100 * np.mean([x not in implied for x in stated]).item()
    for title, find in ("doubts", found.doubtful), ("missing facts", found.missing):
        every, listed = (
            [
                ((one.head, one.tail) in implied) != (title == "doubts")
                for one in find(limit=ALL, relation="is_a", min_score=least)
                if one.head in both and one.tail in both
            ]
            for least in (0, MIN_SCORE)
        )
        yield f"% of the first {FIRST} {title} right", 100 * np.mean(every[:FIRST]).item()
        yield f"{title} listed", len(listed)
        yield f"listed {title} right", sum(listed)


def by_rules(old: Hierarchy, new: Hierarchy) -> Figures:
    """Doubts the facts with the lowest cosine, and adds the unrelated pairs with the highest."""
    both, implied = live(old) & live(new), set(new.named(new.closure("is_a")))
    vectors = box_keras.TextEncoder()([term.text for term in terms_of(old)])
    is_shared, alike = np.isin(old.names, list(both)), vectors @ vectors.T
    edges = old.edges()[is_shared[old.edges()].all(axis=1)]
    doubts = old.named(edges[np.argsort(alike[*edges.T])[:FIRST]])
    yield "% of cosine's doubts right", 100 * np.mean([x not in implied for x in doubts]).item()
    above = reachability(old.edges(), old.n_entities).toarray()
    sizes = above.sum(axis=0)
    is_open = ~above & ~above.T & is_shared & is_shared[:, None] & (sizes[:, None] < sizes)
    first = np.argsort(-np.where(is_open, alike, -1), axis=None)[:FIRST]
    gaps = old.named(np.transpose(np.unravel_index(first, alike.shape)))
    yield "% of cosine's missing facts right", 100 * np.mean([x in implied for x in gaps]).item()


def placed(old: Hierarchy, new: Hierarchy, seed: int) -> Figures:
    stated, implied = (set(new.named(edges)) for edges in (new.edges(), new.closure("is_a")))
    known = live(old)
    heads = {head for head, tail in stated if tail in known and head not in old.index.table}
    entries = zip(new.labels, new.definitions, new.names, strict=True)
    terms = [term for term in entries if term[0] and term[2] in heads]
    positions = box_keras.Placer(box_keras.fit(old), seed=seed).positions(terms, limit=1)
    facts = [(term[2], best.parent) for term, (best,) in zip(terms, positions, strict=True)]
    yield "terms placed", len(terms)
    yield "% under a right parent", 100 * np.mean([one in implied for one in facts]).item()
    yield "% under a direct parent", 100 * np.mean([one in stated for one in facts]).item()
    yield "mean probability, %", 100 * np.mean([best.probability for (best,) in positions]).item()


def sound(data: Hierarchy) -> Figures:
    found = box_keras.audit(data, cache=False)
    doubts, gaps = found.doubtful(CARDS), found.missing(limit=CARDS)
    heads, tails = map(set, zip(*data.named(data.edges()), strict=True))
    implied = set(data.named(data.closure("is_a")))
    yield "doubts", len(doubts)
    yield "missing facts", len(gaps)
    yield "roots with a branch offered a parent", sum(one.head in tails - heads for one in gaps)
    yield "moves to an ancestor", sum((one.tail, one.instead) in implied for one in doubts)
    yield "doubts over 0.8", sum(one.score > 0.8 for one in doubts)


def show(*runs: Figures) -> None:
    for cells in zip(*map(list, runs), strict=True):
        titles, values = zip(*cells, strict=True)
        print(f"  {titles[0]}: {np.mean(values):.1f} {np.round(values, 1)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("files", nargs="+")
    parser.add_argument("--sound", action="store_true")
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--jobs", default="audit,place")
    options = parser.parse_args()
    if options.sound:
        for file in options.files:
            print(file)
            show(sound(box_keras.read_hierarchy(file)))
        return
    old, new = map(box_keras.read_hierarchy, options.files)
    if "audit" in options.jobs:
        show(*(audited(old, new, seed) for seed in range(options.seeds)))
        show(by_rules(old, new))
    if "place" in options.jobs:
        show(*(placed(old, new, seed) for seed in range(options.seeds)))


if __name__ == "__main__":
    main()
