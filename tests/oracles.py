"""Slow, plain versions of the maths and the rules. They share no code with the package."""

import networkx as nx
import numpy as np
from hypothesis import strategies as st


def soft(x, t):
    return t * np.logaddexp(0, np.asarray(x, dtype=np.float64) / t)


def log_soft(x, t):
    z = np.asarray(x, dtype=np.float64) / t
    return np.log(t) + np.where(z < -40, z, np.log(np.logaddexp(0, np.maximum(z, -40))))


def boxes_of(table):
    table = np.asarray(table, dtype=np.float64)
    return np.stack([table[..., 0, :], table[..., 0, :] + soft(table[..., 1, :], 0.1)], axis=-2)


def meet(a, b, beta=0.0):
    a, b = np.asarray(a, dtype=np.float64), np.asarray(b, dtype=np.float64)
    largest = (lambda x, y: beta * np.logaddexp(x / beta, y / beta)) if beta else np.maximum
    return np.stack(
        [largest(a[..., 0, :], b[..., 0, :]), -largest(-a[..., 1, :], -b[..., 1, :])], axis=-2
    )


def log_volume(box, t, beta=0.0):
    box = np.asarray(box, dtype=np.float64)
    return log_soft(box[..., 1, :] - box[..., 0, :] - 2 * 0.5772156649 * beta, t).sum(axis=-1)


def log_p(head, tail, t, beta=0.0):
    return log_volume(meet(head, tail, beta), t, beta) - log_volume(head, t, beta)


def numeric_gradient(function, x, step=1e-6):
    x = np.asarray(x, dtype=np.float64)
    nudges = step * np.eye(x.size).reshape(-1, *x.shape)
    slopes = [(function(x + nudge) - function(x - nudge)) / (2 * step) for nudge in nudges]
    return np.reshape(slopes, x.shape)


def as_set(pairs):
    return set(map(tuple, np.asarray(pairs).tolist()))


def paths(edges):
    graph = nx.DiGraph(as_set(edges))
    return {(a, b) for a in graph for b in nx.descendants(graph, a)}


def inherited(is_a, other, transitive=False):
    """Applies both inheritance rules, and transitivity if asked, until nothing is new."""
    above, facts = paths(is_a), {(a, b) for a, b in as_set(other) if a != b}
    while True:
        new = {(a, d) for a, b in above for c, d in facts if b == c}
        new |= {(a, d) for a, b in facts for c, d in above if b == c}
        if transitive:
            new |= {(a, d) for a, b in facts for c, d in facts if b == c}
        if new <= facts:
            return {(a, b) for a, b in facts if a != b}
        facts |= new


def truth(hierarchy, relation):
    if relation == hierarchy.relations[0]:
        return paths(hierarchy.edges())
    return inherited(hierarchy.edges(), hierarchy.edges(relation), relation in hierarchy.transitive)


def edge_lists(n, acyclic=False, most=30):
    pair = st.tuples(st.integers(0, n - 1), st.integers(0, n - 1))
    pair = pair.map(lambda ends: tuple(sorted(ends))) if acyclic else pair
    return st.lists(pair, max_size=most).map(lambda rows: np.array(rows, np.int32).reshape(-1, 2))


def ball_distance(x, y):
    squared = np.sum((x - y) ** 2, axis=-1)
    return np.arccosh(1 + 2 * squared / ((1 - np.sum(x * x, -1)) * (1 - np.sum(y * y, -1))))


def mobius_sum(x, y):
    xx, yy, xy = (np.sum(a * b, -1, keepdims=True) for a, b in ((x, x), (y, y), (x, y)))
    return ((1 + 2 * xy + yy) * x + (1 - xx) * y) / (1 + 2 * xy + xx * yy)


def ball_step(x, step):
    """The exponential map, for a step whose Euclidean length is its hyperbolic one."""
    length = np.linalg.norm(step, axis=-1, keepdims=True)
    return mobius_sum(x, np.tanh(length / 2) * step / length)


def cone_energy(apex, point, k=0.1):
    xx, yy, xy = (np.sum(a * b, -1) for a, b in ((apex, apex), (point, point), (apex, point)))
    below = np.sqrt(xx) * np.linalg.norm(apex - point, axis=-1) * np.sqrt(1 + xx * yy - 2 * xy)
    angle = np.arccos(np.clip((xy * (1 + xx) - xx * (1 + yy)) / below, -1, 1))
    return np.maximum(0, angle - np.arcsin(k * (1 - xx) / np.sqrt(xx)))


def energy(name, head, tail, vector=None, alpha=1.0):
    head, tail = np.asarray(head, np.float64), np.asarray(tail, np.float64)
    if name == "order":
        return np.sum(np.maximum(0, tail - head) ** 2, -1)
    if name == "poincare":
        rise = np.linalg.norm(tail, axis=-1) - np.linalg.norm(head, axis=-1)
        return (1 + alpha * rise) * ball_distance(head, tail)
    if name == "cones":
        return cone_energy(tail, head)
    if name == "transe":
        return np.linalg.norm(head + vector - tail, axis=-1)
    h, r, t = (a + 1j * b for a, b in (np.split(v, 2, -1) for v in (head, vector, tail)))
    return -np.sum(h * r * t.conj(), -1).real
