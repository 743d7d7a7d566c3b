"""The compiled step against stock `model.fit`, on the same model, batches and optimizer.

    python benchmarks/step_speed.py

The work is the paper's step on WordNet's hypernyms: 5,000 edges with two negatives each, dense
Adam and the regulariser. Contestants take turns, and each one's median round counts.
"""

import itertools
import statistics
import time
from collections.abc import Callable

import tensorflow as tf

import box_keras
from box_keras.graphs.joint import model_inputs
from box_keras.settings import Settings
from box_keras.training.dataset import EdgeSampler
from box_keras.training.defaults import completed
from box_keras.training.descent import Descent
from box_keras.training.methods import METHODS
from box_keras.training.step import device_name

ROUNDS, EPOCHS = 5, 5


def main() -> None:
    hierarchy = box_keras.read_hierarchy("wordnet:hypernym")
    hierarchy = hierarchy.with_edges({"is_a": hierarchy.reduction()})
    settings = completed(hierarchy, Settings("paper"))
    use, n, edges = settings.given(), hierarchy.n_entities, hierarchy.edges()
    sampler = EdgeSampler(edges, n, use["batch_size"], use["negatives"])
    batches = sampler.labelled_batches(tf.data.Dataset.random(seed=1).batch(2))
    steps = EPOCHS * sampler.steps

    def stock(jit_compile: bool | str) -> Callable[[], object]:
        model = METHODS["box"].build(n, 1, use)
        model.compile(METHODS["box"].optimizer(use), box_keras.BoxLoss(), jit_compile=jit_compile)
        data = batches.map(lambda pairs, labels: (model_inputs(pairs, n, False), labels))
        return lambda: model.fit(data, steps_per_epoch=steps, shuffle=False, verbose=0)

    epochs = Descent(hierarchy, settings).epochs()
    contestants = {
        "stock model.fit": stock("auto"),
        "stock model.fit, jit_compile=True": stock(True),
        "compiled step": lambda: list(itertools.islice(epochs, EPOCHS)),
    }
    seconds: dict[str, list[float]] = {name: [] for name in contestants}
    for _ in range(1 + ROUNDS):  # the first round compiles
        for name, train in contestants.items():
            start = time.perf_counter()
            train()
            seconds[name].append(time.perf_counter() - start)

    pairs = EPOCHS * len(edges) * (1 + use["negatives"])
    rates = {name: pairs / statistics.median(times[1:]) for name, times in seconds.items()}
    print(f"{'device: ' + device_name():36}{'million pairs a second':>24}{'ratio':>8}")
    for name, rate in rates.items():
        print(f"{name:36}{rate / 1e6:24.2f}{rate / rates['stock model.fit']:8.1f}")


if __name__ == "__main__":
    main()
