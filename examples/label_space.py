"""Classifies WordNet definitions into a subtree, with boxes as the labels and with a flat head.

python examples/label_space.py                   # 1,059 labels; about half an hour
python examples/label_space.py --root=dog.n.01 --dim=16 --epochs=10

The labels are the inner entities. Each entity's definition is one example, labelled with that
entity and its ancestors. A quarter of the entities, all leaves, are held out: 10% choose each
head's settings, and 15% measure it. It needs the text extra.
"""

import argparse
import itertools
from typing import Any

import keras
import numpy as np

import box_keras


def average_precision(truth: np.ndarray, scores: np.ndarray) -> float:
    """Returns the mean over the rows that have a true label, in percent."""
    ranked = np.take_along_axis(truth, np.argsort(-scores, axis=1), axis=1)[truth.any(axis=1)]
    precision = ranked.cumsum(axis=1) / np.arange(1, ranked.shape[1] + 1)
    return 100 * float(np.mean((precision * ranked).sum(axis=1) / ranked.sum(axis=1)))


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--root", default="animal.n.01")
    parser.add_argument("--dim", type=int, default=96)
    parser.add_argument("--epochs", type=int, default=30)
    parser.add_argument("--batch", type=int, default=64)
    parser.add_argument("--trials", type=int, default=8, help="of the flat head")
    parser.add_argument("--seed", type=int, default=0, help="of the training; the split stays")
    options = parser.parse_args(arguments)
    batch = options.batch

    whole = box_keras.read_hierarchy("wordnet:hypernym").below(options.root)
    n, inner = whole.n_entities, np.unique(whole.edges()[:, 1])
    leaves = np.random.default_rng(0).permutation(np.setdiff1d(np.arange(n), inner))
    test, dev, _ = np.split(leaves, [n * 15 // 100, n * 25 // 100])
    train = np.setdiff1d(np.arange(n), [*test, *dev])
    features = box_keras.TextEncoder()(whole.definitions)
    features = (features - features[train].mean(axis=0)) / features[train].std()

    labels = whole.subset(inner)
    space = box_keras.fit(labels, dim=options.dim)
    tuned = box_keras.BoxLabelHead.from_space(space, trainable=True, spread=0.1)
    frozen = box_keras.BoxLabelHead.from_space(box_keras.fit(labels, dim=16), spread=6)
    graph = whole.to_networkx()
    truth = tuned.targets([x] if x in labels.index.table else graph[x] for x in whole.names)

    def scores(head: list[Any], rate: float, scale: float, dropout: float, loss: Any) -> np.ndarray:
        keras.utils.set_random_seed(options.seed)
        front = [keras.layers.Dropout(dropout), keras.layers.Rescaling(scale)]
        model = keras.Sequential([keras.Input(features.shape[1:]), *front, *head])
        rates = keras.optimizers.schedules.CosineDecay(rate, options.epochs * len(train) // batch)
        model.compile(keras.optimizers.Adam(rates, epsilon=1e-9), loss, jit_compile=True)
        model.fit(features[train], truth[train], batch, options.epochs, verbose=0)
        return model.predict(features, batch, verbose=0)

    def report(name: str, found: np.ndarray) -> None:
        child, parent = tuned.edges.T
        is_above = found[test][:, child] > found[test][:, parent]
        print(
            f"{name:18} dev mAP {average_precision(truth[dev], found[dev]):.2f}, "
            f"test mAP {average_precision(truth[test], found[test]):.2f} "
            f"(by label {average_precision(truth[test].T, found[test].T):.1f}), "
            f"{is_above.sum():,} times a label above its parent, "
            f"in {is_above.any(axis=1).sum()} examples",
            flush=True,
        )

    def flat(rate: float, scale: float, dropout: float) -> np.ndarray:
        dense = keras.layers.Dense(len(inner), bias_initializer=keras.initializers.Constant(-5))
        return scores([dense], rate, scale, dropout, keras.losses.BinaryCrossentropy(True))

    print(f"{len(inner):,} labels, {len(train):,} examples to train on, {len(test):,} to test on")
    grid = itertools.product((0.03, 0.1), (0.1, 0.03), (0.3, 0.5))
    tried = (flat(*one) for one in itertools.islice(grid, options.trials))
    report("flat sigmoid", max(tried, key=lambda one: average_precision(truth[dev], one[dev])))
    loss = box_keras.BoxLoss()
    report(
        "fine-tuned boxes",
        scores([box_keras.BoxProjection(options.dim), tuned], 0.1, 0.02, 0.35, loss),
    )
    report("frozen boxes", scores([box_keras.BoxProjection(16), frozen], 0.1, 0.03, 0.2, loss))


if __name__ == "__main__":
    main()
