"""The sizes of the data sets, counted from the data."""

from box_keras.graphs.closure import closure
from box_keras.graphs.hierarchy import Hierarchy
from box_keras.settings import PAPER, Settings
from box_keras.training.recipes.protocol_data import protocol_split


def sizes_of(hierarchy: Hierarchy) -> dict[str, int]:
    """Counts a joint hierarchy as its containment graph, and the pairs of its second relation."""
    split, relation = protocol_split(hierarchy, Settings(PAPER)), hierarchy.relations[-1]
    edges = split.train.containment_graph()
    return {
        "entities": hierarchy.n_entities,
        "nodes": hierarchy.n_nodes,
        "training edges at 0%": len(edges),
        "their closure": len(closure(edges, hierarchy.n_nodes)),
        "true dev pairs": len(split.dev[relation].true),
        "true test pairs": len(split.test[relation].true),
    }
