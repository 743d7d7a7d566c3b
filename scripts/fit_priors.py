"""Fits the weights from which the rankers of `audit` and `place` start. It needs the text extra.

python scripts/fit_priors.py

Run it after a change to the evidence. It learns from five parts of WordNet's nouns, so a figure
measured on those is flattered.
"""

import collections
import json

import numpy as np

import box_keras
from box_keras.curation.audit.judge import Judge
from box_keras.curation.parents.evidence import Evidence
from box_keras.curation.parents.ranker import PRIORS, Choice, Lesson, Ranker
from box_keras.curation.parents.structure import Structure
from box_keras.curation.parents.texts import Texts
from box_keras.curation.place.habits import Habits

TOPS = ("device.n.01", "worker.n.01", "illness.n.01", "structure.n.01", "vertebrate.n.01")
EXAMPLES = 1400  # from each
TRUST = {"facts": 0.7, "parents": 0.7, "children": 1.0, "peers": 1.0}
"""Other hierarchies have other habits, so weights count fully only where examples are scarce."""


def silent(*_: object) -> None:
    pass


def lessons(data: box_keras.Hierarchy, encode: box_keras.TextEncoder) -> dict[str, Lesson]:
    habits = Habits(data, True, encode, 0, silent)
    texts = Texts(data, encode)
    evidence = Evidence(texts, Structure(data, "is_a"), 0)
    judge = Judge(evidence, texts.of_entities(silent), 0, silent)
    placing = {kind: habits.lesson(kind) for kind in ("parents", "children", "peers")}
    return {"facts": judge.lessons(0, silent)[0], **placing}


def main() -> None:
    nouns, encode = box_keras.read_hierarchy("wordnet:hypernym"), box_keras.TextEncoder()
    pooled: dict[str, list[Choice]] = collections.defaultdict(list)
    weights = {}
    for top in TOPS:
        found = lessons(nouns.below(top), encode)
        for kind, lesson in found.items():
            pooled[kind] += lesson.examples[:EXAMPLES]
    for kind, examples in pooled.items():
        mixed = [examples[at] for at in np.random.default_rng(0).permutation(len(examples))]
        ranker = Ranker(found[kind]._replace(examples=mixed), {}, 0, hidden=0)
        weights[kind] = {name: round(TRUST[kind] * x, 2) for name, x in ranker.weights().items()}
    PRIORS.write_text(json.dumps(weights, indent=1) + "\n")


if __name__ == "__main__":
    main()
