"""Small hierarchies that several tests share."""

import zlib

import numpy as np

from box_keras import Hierarchy

IS_A = [
    ("car", "vehicle"),
    ("bicycle", "vehicle"),
    ("sedan", "car"),
    ("coupé", "car"),
    ("tandem", "bicycle"),
    ("houseboat", "vehicle"),
    ("houseboat", "dwelling"),
    ("cottage", "dwelling"),
    ("car door", "door"),
    ("door", "barrier"),
    ("spoked wheel", "wheel"),
    ("roof", "cover"),
]
HAS_PART = [("car", "car door"), ("bicycle", "spoked wheel"), ("dwelling", "roof")]


def vehicles():
    facts = [(a, "is_a", b) for a, b in IS_A] + [(a, "has_part", b) for a, b in HAS_PART]
    return Hierarchy.from_facts(facts)


def numbered(n, edges, **options):
    edges = edges if isinstance(edges, dict) else {"is_a": edges}
    return Hierarchy([f"n{at}" for at in range(n)], edges, **options)


def random_dag(n, second_parents=0.2, parts=0, seed=0):
    rng = np.random.default_rng(seed)
    children = np.concatenate([np.arange(1, n), rng.integers(1, n, int(n * second_parents))])
    edges = {"is_a": np.stack([children, rng.integers(0, children)], axis=1)}
    if parts:
        edges["has_part"] = rng.integers(n // 20, n, (parts, 2))
    return numbered(n, edges)


def bag_of_words(texts):
    """An encoder that needs no download: each word has a random vector."""

    def vector(word):
        return np.random.default_rng(zlib.crc32(word.encode())).normal(size=256)

    sums = np.array([sum(map(vector, text.replace(":", "").split() or [""])) for text in texts])
    return (sums / np.linalg.norm(sums, axis=1, keepdims=True)).astype(np.float32)
