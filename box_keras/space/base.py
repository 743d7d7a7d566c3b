"""`Space`: the questions that boxes and baselines both answer."""

import abc
import functools
import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

import keras
import numpy as np

from box_keras import checks
from box_keras.composed import volume_scales
from box_keras.errors import InputError
from box_keras.graphs import joint
from box_keras.graphs.hierarchy import Hierarchy
from box_keras.models import Anatomy, Architecture
from box_keras.scoring.all_pairs import AllPairs, head_samples
from box_keras.scoring.blocks import require_tensorflow
from box_keras.scoring.missing import likely_missing
from box_keras.scoring.scorer import Scorer
from box_keras.space.export.record import Record
from box_keras.space.export.saved_model import write_model
from box_keras.space.export.signatures import DEFAULT_K, MOST_K

OneOrMany = str | Sequence[str]
_Scorer = TypeVar("_Scorer", bound=Scorer)


class Fact(NamedTuple):
    """A sentence about two entities, and the model's probability for it."""

    head: str
    relation: str
    tail: str
    probability: float


class Space(abc.ABC, Generic[_Scorer]):
    """A trained model and the names of its entities. Abstract.

    An entity is named by its id, or by a label that only it has; an unknown name raises
    `InputError` with suggestions. `relation=None` means the first relation, usually `is_a`.
    Every probability is the model's own, but that of an entity against itself is always 1.

    Args:
        model: One that `Architecture.of` accepts. After training it further, call `refresh`.
        hierarchy: Names the model's entities and relations.
        thresholds: For each relation, the least probability at which a fact holds; 0.5 if left out.
        settings: How the model was trained.
        metrics: What was measured.

    Attributes:
        anatomy: The layers that hold the weights. It is for the package's own use.
        k: The length of the served lists: 100, or what a loaded model was exported with.
    """

    k = DEFAULT_K

    def __init__(
        self,
        model: keras.Model,
        hierarchy: Hierarchy,
        thresholds: Mapping[str, float] | None = None,
        settings: Mapping[str, Any] | None = None,
        metrics: Mapping[str, Any] | None = None,
    ) -> None:
        self.model, self.hierarchy = model, hierarchy
        self.settings, self.metrics = dict(settings or {}), dict(metrics or {})
        self.thresholds = dict.fromkeys(hierarchy.relations, 0.5)
        for relation, value in (thresholds or {}).items():
            self.thresholds[self._relation(relation)] = checks.positive("threshold", value, most=1)
        self._take_snapshot()

    @property
    def names(self) -> tuple[str, ...]:
        """The entities' ids, in the order of `boxes`."""
        return self.hierarchy.names

    @property
    def relations(self) -> tuple[str, ...]:
        return self.hierarchy.relations

    @property
    def architecture(self) -> Architecture:
        return self.anatomy.architecture

    @property
    def dim(self) -> int:
        return self.architecture.dim

    @property
    def scorer(self) -> _Scorer:
        """Scores in bulk, by number. It is for the package's own use."""
        return self._scorer

    def label(self, entity: str) -> str:
        """Returns an entity's label, or `""`."""
        return self.hierarchy.labels[self._number(entity)]

    def log_probability(
        self, heads: OneOrMany, tails: OneOrMany, relation: OneOrMany | None = None
    ) -> np.ndarray:
        """Returns log P for each fact. It still ranks the facts whose probability rounds to 0.

        Each argument is a list, all of one length, or one name that goes with every fact.
        """
        pairs = self._pairs(heads, tails, relation)
        log_p = self._scorer.log_probability(pairs.reshape(-1, 2)).reshape(pairs.shape[:-1])
        return np.where(pairs[..., 0] == pairs[..., 1], np.float32(0), log_p)[()]

    def probability(
        self, heads: OneOrMany, tails: OneOrMany, relation: OneOrMany | None = None
    ) -> np.ndarray:
        """Returns the probability of each `head relation tail`. See `log_probability`."""
        return np.exp(self.log_probability(heads, tails, relation))

    def holds(
        self, heads: OneOrMany, tails: OneOrMany, relation: OneOrMany | None = None
    ) -> np.ndarray:
        """Says for each fact whether its probability reaches the relation's threshold."""
        thresholds = np.array([self.thresholds[name] for name in self.relations], dtype=np.float32)
        return self.probability(heads, tails, relation) >= thresholds[self._slots(relation)]

    def missing_facts(
        self, entity: str | None = None, relation: str | None = None, limit: int = 20
    ) -> list[Fact]:
        """Returns the best-scoring facts that the data does not imply, of one head or all."""
        name, limit = self._relation(relation), checks.whole("limit", limit)
        heads = np.arange(len(self.names)) if entity is None else np.array([self._number(entity)])
        return self._facts(name, *likely_missing(self._scorer, self.hierarchy, name, heads, limit))

    def evaluate(self, all_heads: bool = False) -> dict[str, dict[str, float]]:
        """Returns each relation's all-pairs F1, precision and recall, in percent.

        Above 20,000 entities the heads are a seeded sample of 10,000, unless `all_heads` is set.
        """
        heads = self._heads(all_heads)
        return {
            name: AllPairs(self._scorer, self.hierarchy, name, heads).counts(least).as_dict()
            | {"heads": len(heads)}
            for name, least in self.thresholds.items()
        }

    def wrong_facts(self, all_heads: bool = False) -> Iterator[tuple[Fact, bool]]:
        """Yields each fact that `evaluate` counts as wrong, and whether it is in truth true."""
        for relation, threshold in self.thresholds.items():
            measure = AllPairs(self._scorer, self.hierarchy, relation, self._heads(all_heads))
            for wrong in measure.wrong_pairs(threshold):
                facts = self._facts(relation, wrong.pairs, wrong.probability)
                yield from zip(facts, wrong.truth.tolist(), strict=True)

    def refresh(self) -> None:
        """Catches up with `model`. If its answers have changed, `metrics` are measured anew."""
        if _checksum(self.model) != self._checksum:
            self._take_snapshot()
            self.metrics = {"all_pairs": self.evaluate()}

    def export(self, folder: str | os.PathLike[str], k: int | None = None) -> Path:
        """Writes the model as a SavedModel, the next version in `folder`, and returns its path.

        The served `ancestors` and `descendants` list up to `k` entities, by default `self.k`.
        """
        k = checks.whole("k", self.k if k is None else k, most=MOST_K)
        self.refresh()
        about = self.architecture.stored(), self.settings, self.metrics
        return write_model(folder, self.anatomy, Record(self.hierarchy, self.thresholds, *about, k))

    def __repr__(self) -> str:
        size, relations = f"{len(self.names):,} entities", ", ".join(self.relations)
        return f"<{type(self).__name__} of {size}, dim {self.dim}: {relations}>"

    @abc.abstractmethod
    def _new_scorer(self, anatomy: Anatomy) -> _Scorer:
        """Returns a scorer of the weights as they are now, once they are known to be sound."""

    def _take_snapshot(self) -> None:
        require_tensorflow()
        anatomy = Anatomy.of(self.model, self.hierarchy)
        self._scorer, self.anatomy = self._new_scorer(anatomy), anatomy
        self._checksum = _checksum(self.model)

    def _number(self, entity: str) -> int:
        return int(self.hierarchy.index.numbers([entity])[0])

    def _relation(self, relation: str | None) -> str:
        return self.relations[self.hierarchy.slot(relation)]

    def _slots(self, relation: OneOrMany | None) -> np.ndarray:
        if relation is None or isinstance(relation, str):
            return np.array(self.hierarchy.slot(relation))
        return np.array(list(map(functools.cache(self.hierarchy.slot), relation)), dtype=int)

    def _pairs(self, heads: OneOrMany, tails: OneOrMany, relation: OneOrMany | None) -> np.ndarray:
        head, tail = (
            np.array(self._number(names))
            if isinstance(names, str) or not isinstance(names, Iterable)
            else self.hierarchy.index.numbers(names)
            for names in (heads, tails)
        )
        slot = self._slots(relation)
        lengths = [len(column) for column in (head, tail, slot) if column.ndim]
        if len(set(lengths)) > 1:
            raise InputError(
                f"The lists of names must have one length. Received lengths: {lengths}"
            )
        return np.stack(np.broadcast_arrays(head, joint.node(slot, tail, len(self.names))), axis=-1)

    def _heads(self, all_heads: bool) -> np.ndarray:
        sample = head_samples(len(self.names), self.settings.get("seed", 0))[1]
        return np.arange(len(self.names)) if all_heads else sample

    def _facts(self, relation: str, pairs: np.ndarray, probability: np.ndarray) -> list[Fact]:
        named = zip(self.hierarchy.named(pairs), probability.tolist(), strict=True)
        return [Fact(head, relation, tail, p) for (head, tail), p in named]


def _checksum(model: keras.Model) -> list[object]:
    digests = [hashlib.sha256(np.ascontiguousarray(one).data) for one in model.get_weights()]
    return [volume_scales(model), *(one.digest() for one in digests)]
