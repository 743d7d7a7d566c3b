"""Several relations in one space, with stored boxes and with derived ones.

python examples/many_relations.py
python examples/many_relations.py --data=po.obo --relations=is_a,part_of,develops_from
"""

import argparse

import box_keras

FACTS = [
    ("oak", "is_a", "tree"),
    ("cork oak", "is_a", "oak"),
    ("tree", "is_a", "plant"),
    ("acorn", "is_a", "seed"),
    ("twig", "is_a", "shoot"),
    ("bud", "part_of", "twig"),
    ("twig", "part_of", "tree"),
    ("oak", "grows_from", "acorn"),
    ("acorn", "grows_from", "flower"),
]


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data")
    parser.add_argument("--relations")
    parser.add_argument("--epochs", type=int)
    options = parser.parse_args(arguments)
    if options.data:
        hierarchy = box_keras.read_hierarchy(options.data, relations=options.relations)
    else:
        hierarchy = box_keras.Hierarchy.from_facts(FACTS, transitive=["part_of"])

    stored = box_keras.fit(hierarchy)
    if not options.data:
        print("A cork oak grows from:", list(stored.ancestors("cork oak", "grows_from")))
        print("A bud is part of:", list(stored.ancestors("bud", "part_of")))

    # Derived boxes are trained, and take three numbers a dimension for each further relation.
    derived = box_keras.fit(
        hierarchy,
        recipe="annealed",
        relation_boxes="derived",
        dim=stored.dim,
        epochs=options.epochs,
    )
    for name, space in ("stored", stored), ("derived", derived):
        scores = {relation: round(row["f1"], 1) for relation, row in space.evaluate().items()}
        print(f"{name}: {space.model.count_params():,} weights, all-pairs F1 {scores}")


if __name__ == "__main__":
    main()
