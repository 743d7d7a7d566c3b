"""Seeded taxonomies of any size: 40 levels, and a second parent for 3% of the entities.

A second parent is any entity on a higher level, so it is unrelated to the first: the hard case.

    bushy   most entities lie near level 17, and a few parents have most children, as in NCBI's
    even    all levels below the root are equally large, and every parent is equally likely
"""

from pathlib import Path

import numpy as np

SHAPES = ("bushy", "even")
DEPTH, SECOND_PARENTS = 40, 0.03


def taxonomy(n_entities: int, shape: str = "bushy", seed: int = 0) -> np.ndarray:
    """Returns (child, parent) pairs. Entity 0 is the root, and level numbers rise with the ids."""
    rng, level = np.random.default_rng(seed), np.arange(1, DEPTH + 1)
    share = level**5.0 * np.exp(-level / 2.9) if shape == "bushy" else np.ones(DEPTH)
    below = np.round(np.cumsum(share) / share.sum() * (n_entities - 1 - DEPTH)).astype(int)
    starts = np.concatenate([[0, 1], 1 + level + below])
    parent = np.zeros(n_entities, dtype=int)
    for above, start, stop in zip(starts, starts[1:], starts[2:], strict=False):
        appeal = rng.lognormal(0, 2.5 * (shape == "bushy"), start - above)
        parent[start:stop] = above + rng.choice(len(appeal), stop - start, p=appeal / appeal.sum())
    forks = rng.choice(np.arange(starts[2], n_entities), round(SECOND_PARENTS * n_entities), False)
    second = rng.integers(starts[np.searchsorted(starts, forks, "right") - 1] - 1)
    second += second >= parent[forks]
    children = np.concatenate([np.arange(1, n_entities), forks])
    return np.stack([children, np.concatenate([parent[1:], second])], axis=1)


def write_taxonomy(path: Path, n_entities: int, shape: str) -> None:
    """Writes a table of children and parents, in random order and under random ids."""
    rng = np.random.default_rng(1)
    edges = rng.permutation(n_entities)[rng.permutation(taxonomy(n_entities, shape))]
    with path.open("w") as file:
        file.write("child\tparent\n")
        file.writelines(f"taxon:{child}\ttaxon:{parent}\n" for child, parent in edges.tolist())
