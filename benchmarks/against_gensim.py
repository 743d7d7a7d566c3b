"""The default recipe and gensim's `PoincareModel` on WordNet's nouns: all-pairs F1 and time.

    pip install ".[peers]"
    python benchmarks/against_gensim.py [EPOCHS]

gensim has its own defaults, which begin with ten epochs of burn-in, and is given the whole closure
as in its tutorial. It then trains for EPOCHS, by default 50. Its score is that of Nickel and Kiela,
with the alpha and the threshold that are best on the very heads that are reported. Its time runs
from process start and leaves all measuring out. box-keras's time is that of the whole command.
"""

import itertools
import json
import sys
import tempfile
import time
from collections.abc import Iterator

import numpy as np
from processes import FIT, Worker, measured

import box_keras
from box_keras.graphs.hierarchy import Hierarchy
from box_keras.scoring.f1 import Counts, best_gap

DATA, HEADS = "wordnet:hypernym", 300
ALPHAS = (1000, 100, 30, 10, 3, 1, 0.3, 0.1, 0)


def gensim_epochs() -> Iterator[tuple[np.ndarray, int]]:
    """Yields the points after each epoch, the first with the burn-in, and the pairs scored."""
    from gensim.models.poincare import PoincareModel

    closure = box_keras.read_hierarchy(DATA).closure()
    model = PoincareModel(list(map(tuple, closure.tolist())), seed=0)
    for epoch in itertools.count(model.burn_in + 1):
        model.train(1, print_every=sys.maxsize)
        points = model.kv.vectors[np.argsort(model.kv.index_to_key)]
        yield points, epoch * len(closure) * (1 + model.negative)


def best_f1(points: np.ndarray, hierarchy: Hierarchy) -> float:
    heads = np.sort(np.random.default_rng(0).permutation(len(points))[:HEADS])
    facts, squares = hierarchy.implied(heads=heads), np.square(points).sum(axis=1)
    gaps = np.maximum(squares[heads, None] + squares - 2 * points[heads] @ points.T, 0)
    distance = np.arccosh(1 + 2 * gaps / np.outer(1 - squares[heads], 1 - squares))
    rise = np.sqrt(squares) - np.sqrt(squares[heads, None])
    is_true = np.zeros(distance.shape, dtype=bool)
    is_true[np.searchsorted(heads, facts[:, 0]), facts[:, 1]] = True
    is_false = ~is_true & (heads[:, None] != np.arange(len(points)))
    found = []
    for alpha in ALPHAS:
        scores = (-(1 + alpha * rise) * distance).astype(np.float32)
        true, false = scores[is_true], scores[is_false]
        found.append(Counts.at(best_gap(true, false)[1], true, false).f1)
    return max(found)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        ours = measured([*FIT, f"--data={DATA}", f"--export_dir={folder}", "--json"])
    f1 = json.loads(ours.output)["metrics"]["all_pairs"]["is_a"]["f1"]
    print(f"box-keras: F1 {f1:.1f} in {ours.seconds:.1f} s and {ours.gigabytes:.2f} GB", flush=True)
    hierarchy, seconds, curve = box_keras.read_hierarchy(DATA), 0.0, []
    start, worker = time.perf_counter(), Worker(gensim_epochs)
    for epoch in range(1, int(sys.argv[1]) + 1 if sys.argv[1:] else 51):
        points, pairs = next(worker)
        seconds += time.perf_counter() - start
        curve.append((best_f1(points, hierarchy), seconds))
        print(f"gensim, epoch {epoch}: F1 {curve[-1][0]:.1f} after {seconds:.0f} s", flush=True)
        start = time.perf_counter()
    best = max(curve)[0]
    at = next(seconds for f1, seconds in curve if f1 >= best - 1)
    print(
        f"gensim's best: F1 {best:.1f}; within 1 of it after {at:.0f} s, "
        f"{at / ours.seconds:.0f} times as long; "
        f"{pairs / seconds / 1e6:.2f} million pairs a second, {worker.close():.2f} GB"
    )


if __name__ == "__main__":
    main()
