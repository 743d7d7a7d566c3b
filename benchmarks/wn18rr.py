"""Link prediction on WN18RR's published split: derived boxes, TransE and ComplEx at equal size.

python benchmarks/wn18rr.py FOLDER    # with wn18rr_train.txt, wn18rr_valid.txt, wn18rr_test.txt

Each model takes the trial with the best mean validation MRR on _hypernym and _has_part. That trial
is then trained with three other seeds, and measured on the test file.
"""

import argparse
import dataclasses
import itertools
from pathlib import Path
from typing import Any

import numpy as np
from links import LinkSettings, ranks, train

from box_keras.scoring.ranks import rank_summary

GRIDS: dict[str, dict[str, list[Any]]] = {
    "box": {"sharpness": [1.5], "power": [0.35, 0.5], "shrink": [0.0003, 0.001], "fit": [0.1]},
    "transe": {"sharpness": [1, 1.5], "power": [0.5, 0.7], "shrink": [0.003, 0.01, 0.02]},
    "complex": {"rate": [0.015, 0.03], "spread": [0.01], "shrink": [0.15, 0.25, 0.4]},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--models", nargs="+", default=list(GRIDS), choices=GRIDS)
    options = parser.parse_args()
    entities: dict[str, int] = {}
    relations = {"_hypernym": 0, "_has_part": 1}

    def read(name: str) -> np.ndarray:
        lines = (options.folder / f"wn18rr_{name}.txt").read_text().splitlines()
        tables = entities, relations, entities
        rows = [
            [
                table.setdefault(word, len(table))
                for table, word in zip(tables, line.split(), strict=True)
            ]
            for line in lines
        ]
        return np.array(rows, np.int32)

    training, valid, test = splits = [read(name) for name in ("train", "valid", "test")]
    known, n = np.concatenate(splits), len(entities)

    def ranked(trial: LinkSettings, asked: np.ndarray, n_slots: int) -> list[np.ndarray]:
        scores = train(training, n, len(relations), trial)
        return [np.array(list(ranks(scores, asked, known, n, slot))) for slot in range(n_slots)]

    for model in options.models:
        tried = {}
        for values in itertools.product(*GRIDS[model].values()):
            trial = LinkSettings(model, **dict(zip(GRIDS[model], values, strict=True)))
            tried[trial] = [rank_summary(some)["mrr"] for some in ranked(trial, valid, 2)]
            print(trial, "valid MRR", np.round(tried[trial], 3), flush=True)
        best = max(tried, key=lambda trial: sum(tried[trial]))
        runs = [
            ranked(dataclasses.replace(best, seed=seed), test, len(relations)) for seed in (1, 2, 3)
        ]
        print(f"Test, for {best}: triples, MRR (least to most of the seeds), Hits@10")
        by_relation = [np.array(some) for some in zip(*runs, strict=True)]
        for name, found in zip(
            [*relations, "all"], [*by_relation, np.hstack(by_relation)], strict=True
        ):
            mrr = np.array([rank_summary(of_seed)["mrr"] for of_seed in found])
            spread = f"({mrr.min():.3f} to {mrr.max():.3f})"
            hits = rank_summary(found)["hits_at_10"] / 100
            print(
                f"  {name:30}{found.shape[1] // 2:6} {mrr.mean():.3f} {spread} {hits:.3f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
