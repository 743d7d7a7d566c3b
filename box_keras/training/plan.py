"""What decides a run's result, in a form that a checkpoint can keep and compare."""

import hashlib
import json
from collections.abc import Iterable
from typing import Any

import numpy as np

from box_keras.checkpoints import Plan
from box_keras.graphs.hierarchy import Hierarchy
from box_keras.graphs.splits import Split
from box_keras.settings import Settings


def plan_of(hierarchy: Hierarchy, settings: Settings, split: Split | None = None) -> Plan:
    """Files count by what was read from them, so they may be moved."""
    texts = hierarchy.names, hierarchy.labels, hierarchy.definitions, hierarchy.relations
    data = [*texts, sorted(hierarchy.transitive), *map(hierarchy.edges, hierarchy.relations)]
    plan = settings.given() | {"data": _digest(hierarchy.source or "the hierarchy", data)}
    if split and settings.split_dir:
        held = [*split.dev.values(), *split.test.values()]
        pairs = [some for one in held for some in (one.true, one.false)]
        plan["split_dir"] = _digest(settings.split_dir, [split.train.containment_graph(), *pairs])
    return plan


def _digest(name: str, parts: Iterable[Any]) -> dict[str, str]:
    digest = hashlib.sha256()
    for part in parts:
        is_array = isinstance(part, np.ndarray)
        content = part.astype("<i8").tobytes() if is_array else json.dumps(part).encode()
        digest.update(hashlib.sha256(content).digest())
    return {"name": name, "sha256": digest.hexdigest()}
