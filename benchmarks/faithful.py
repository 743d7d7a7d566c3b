"""The default recipe, as a user runs it: all-pairs F1, dim and time, and how graded the scores are.

    python benchmarks/faithful.py                   the WordNet data sets
    python benchmarks/faithful.py a.obo b.csv ...   your own files

Seconds cover the whole `fit` command, from process start to the export. F1 is then measured on
*all* heads. An "uncle" is a sibling of one of the head's parents that is not itself an ancestor.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import box_keras
from box_keras.graphs.edges import PairSet, adjacency

WORDNET = [
    ["--data=wordnet:hypernym"],
    ["--data=wordnet:hypernym", "--dim=5"],
    ["--data=wordnet:meronym"],
    ["--data=wordnet:joint"],
]
SAMPLE = 5000


def grades(space: box_keras.BoxSpace) -> str:
    """Compares a random uncle with a random entity, as the tail for the same heads."""
    hierarchy, rng = space.hierarchy, np.random.default_rng(0)
    n = hierarchy.n_entities
    up, heads = adjacency(hierarchy.reduction(), n), rng.integers(n, size=SAMPLE)
    uncles = (up[heads] @ up @ up.T).tolil().rows
    rows = np.array(
        [(x, rng.choice(row), rng.integers(n)) for x, row in zip(heads, uncles, strict=True) if row]
    )
    if not len(rows):
        return "no uncles"
    true = PairSet(hierarchy.implied(heads=heads))
    false = [~true.contains(rows[:, [0, at]]) & (rows[:, 0] != rows[:, at]) for at in (1, 2)]
    head, uncle, stranger = np.array(space.names)[rows[false[0] & false[1]].T]
    near, far = space.log_probability(head, uncle), space.log_probability(head, stranger)
    return (
        f"uncle above stranger {np.mean(near > far):.1%}; mean log P {near.mean():.0f} and "
        f"{far.mean():.0f}; mean P {np.exp(near).mean():.1e} and {np.exp(far).mean():.1e}"
    )


def ancestors_milliseconds(space: box_keras.BoxSpace) -> float:
    times = []
    for name in np.random.default_rng(0).choice(space.names, 100):
        start = time.perf_counter()
        space.ancestors(name)
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)


def main() -> None:
    for flags in [[f"--data={path}"] for path in sys.argv[1:]] or WORDNET:
        with tempfile.TemporaryDirectory() as folder:
            start = time.perf_counter()
            command = [sys.executable, "-m", "trainers.fit", f"--export_dir={folder}", *flags]
            result = subprocess.run(command, capture_output=True, text=True)
            seconds = time.perf_counter() - start
            if result.returncode:
                sys.exit(result.stderr)
            space = box_keras.load(folder)
        assert isinstance(space, box_keras.BoxSpace)
        scores = ", ".join(
            f"{name} {row['f1']:.3f}" for name, row in space.evaluate(all_heads=True).items()
        )
        title = " ".join(Path(flag.removeprefix("--data=")).name for flag in flags)
        print(f"{title}: {len(space.names):,} entities, dim {space.dim}, {seconds:.0f} s; {scores}")
        print(f"    ancestors {ancestors_milliseconds(space):.1f} ms; {grades(space)}", flush=True)


if __name__ == "__main__":
    main()
