"""Adds entities to a model without starting again, and then follows a correction.

python examples/grow.py
"""

import box_keras


def main() -> None:
    space = box_keras.fit(box_keras.read_hierarchy("wordnet:mammals"))

    more = [("labradoodle", "dog.n.01"), ("sphynx", "domestic_cat.n.01")]
    grown = box_keras.extend(space, add=box_keras.Hierarchy.from_edges(more))
    print("Added", grown.added, "and moved", grown.moved)
    print("A labradoodle is a:", list(grown.space.ancestors("labradoodle")))

    # A complete newer hierarchy may also take facts away.
    graph = grown.space.hierarchy.to_networkx()
    graph.remove_edge("killer_whale.n.01", "dolphin.n.02")
    graph.add_edge("killer_whale.n.01", "toothed_whale.n.01")
    corrected = box_keras.extend(grown.space, box_keras.Hierarchy.from_networkx(graph))
    for fact, holds in corrected.removed_facts.items():
        print("Removed:", *fact, "(still holds)" if holds else "(no longer holds)")
    print("Moved:", corrected.moved)
    print("All-pairs F1:", corrected.space.metrics["all_pairs"]["is_a"]["f1"])


if __name__ == "__main__":
    main()
