"""`Space`: the questions that boxes and baselines both answer."""

import abc
import functools
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, Self, TypeVar, cast

import numpy as np

from box_keras.core import checks
from box_keras.core.errors import DataWarning, InputError, Option
from box_keras.graphs import joint
from box_keras.graphs.chains import chain
from box_keras.graphs.hierarchy import Hierarchy, check_hierarchy
from box_keras.graphs.names import UnknownNameError
from box_keras.graphs.revisions import NamedFact
from box_keras.models.blueprint import BOX, CLASSIFIER, Snapshot
from box_keras.models.kinds import KINDS, one_layer_kind
from box_keras.scoring.all_pairs import AllPairs, head_samples
from box_keras.scoring.scorer import Scorer
from box_keras.space.export.succession import POOR_F1
from box_keras.space.named import NamedSpace, OneOrMany, as_list

if TYPE_CHECKING:
    import keras

    from box_keras.models.probe import Watch

MOST_CELLS = 100_000_000
"""The size of the largest `probability_matrix`, which takes 400 MB."""

_Scorer = TypeVar("_Scorer", bound=Scorer)
_Method = TypeVar("_Method", bound=Callable[..., Any])


def current(question: _Method) -> _Method:
    """Makes a space catch up with its model before it answers."""

    @functools.wraps(question)
    def answer(space: "Space[Any]", *args: Any, **kwargs: Any) -> Any:
        if space._is_current or "model" not in vars(space):
            return question(space, *args, **kwargs)
        space.refresh()
        space._is_current = True
        try:
            return question(space, *args, **kwargs)
        finally:
            space._is_current = False

    return cast(_Method, answer)


class Fact(NamedTuple):
    """A sentence about two entities, and the model's probability for it."""

    head: str
    relation: str
    tail: str
    probability: float


class Space(NamedSpace, abc.ABC, Generic[_Scorer]):
    """A trained model of a hierarchy, and the names of its entities. Abstract.

    `BoxSpace` explains the arguments.
    """

    _DERIVED = "model", "_model_aside", "_watch", "_scorer", "_is_current"
    _scorer: _Scorer
    _thresholds: dict[str, float]
    _chosen: dict[str, float]  # those of the thresholds that nobody gave
    _watch: "Watch | None" = None
    _has_changed = False  # since the space was made
    _is_current = False  # within a question, so that the questions it asks need not check again

    def __init__(
        self,
        model: "keras.Model",
        hierarchy: Hierarchy,
        thresholds: Mapping[str, float] | None = None,
        settings: Mapping[str, Any] | None = None,
        metrics: Mapping[str, Any] | None = None,
    ) -> None:
        check_hierarchy(type(self).__name__, hierarchy)
        self._describe(hierarchy, thresholds, settings, metrics)
        self.model = model
        self._catch_up()

    @functools.cached_property
    def model(self) -> "keras.Model":
        """The Keras model. A space that was loaded or unpickled builds one when first asked."""
        from box_keras.models.anatomy import Anatomy
        from box_keras.models.probe import Watch

        model = vars(self).pop("_model_aside", None) or Anatomy.restored(self.snapshot).model
        self._watch = Watch(model)
        return model

    @property
    @current
    def metrics(self) -> dict[str, Any]:
        """What was measured. After `model` has changed, that is all-pairs F1 alone."""
        if vars(self)["metrics"] is None:
            self.metrics = {"all_pairs": self._all_pairs()}
        return vars(self)["metrics"]

    @metrics.setter
    def metrics(self, measured: dict[str, Any] | None) -> None:
        vars(self)["metrics"] = measured

    @property
    @current
    def thresholds(self) -> dict[str, float]:
        """For each relation, the least probability at which a fact holds. You may change them."""
        if missing := [name for name in self.relations if name not in self._thresholds]:
            heads = self._samples()[0]
            chosen = {name: self._measure(name, heads).best_threshold() for name in missing}
            self._chosen, known = self._chosen | chosen, self._thresholds | chosen
            self._thresholds = {name: known[name] for name in self.relations}
        return self._thresholds

    @thresholds.setter
    def thresholds(self, given: Mapping[str, float]) -> None:
        checked = {
            self._relation(name): checks.positive("threshold", value, most=1)
            for name, value in given.items()
        }
        self._thresholds = {name: checked[name] for name in self.relations if name in checked}
        self._chosen = {}

    @property
    @current
    def scorer(self) -> _Scorer:
        """Scores in bulk, by number. It is for the package's own use."""
        return self._scorer

    @current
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

    @current
    def holds(
        self, heads: OneOrMany, tails: OneOrMany, relation: OneOrMany | None = None
    ) -> np.ndarray:
        """Says for each fact whether its probability reaches the relation's threshold."""
        thresholds = np.array([self.thresholds[name] for name in self.relations], dtype=np.float32)
        return self.probability(heads, tails, relation) >= thresholds[self._slots(relation)]

    @current
    def probability_matrix(
        self, heads: OneOrMany, tails: OneOrMany, relation: str | None = None
    ) -> np.ndarray:
        """Returns P for each head against each tail, shape `(len(heads), len(tails))`.

        Raises:
            InputError: That is more than 100,000,000 numbers.
        """
        heads, tails = as_list(heads), as_list(tails)
        if len(heads) * len(tails) > MOST_CELLS:
            raise InputError(
                f"A matrix of {len(heads):,} heads and {len(tails):,} tails has more than "
                f"{MOST_CELLS:,} cells, which is the limit. Ask for "
                f"{MOST_CELLS // len(tails):,} heads at a time."
            )
        rows, columns = map(self._numbers, (heads, tails))
        columns = joint.node(self.hierarchy.slot(relation), columns, len(self.names))
        log_p = self._scorer.grid(rows, columns)
        log_p[rows[:, None] == columns] = 0
        return np.exp(log_p, out=log_p)

    def why(self, head: str, tail: str, relation: str | None = None) -> list[NamedFact]:
        """Returns a shortest chain of stated facts from which a fact follows, or else nothing.

        Each is a (head, relation, tail), and starts where the one before it ends.
        """
        return chain(self.hierarchy, self._number(head), self._number(tail), relation)

    @current
    def evaluate(self, all_heads: bool = False) -> dict[str, dict[str, float]]:
        """Returns each relation's all-pairs F1, precision and recall, in percent.

        Above 20,000 entities the heads are a seeded sample of 10,000, unless `all_heads` is set.
        """
        heads = self._heads(all_heads)
        return {name: self._measure(name, heads).report(at) for name, at in self.thresholds.items()}

    def wrong_facts(self, all_heads: bool = False) -> Iterator[tuple[Fact, bool]]:
        """Yields each fact that `evaluate` counts as wrong, and whether it is in truth true."""
        for relation, threshold in self.thresholds.items():
            measure = self._measure(relation, self._heads(all_heads))
            for wrong in measure.wrong_pairs(threshold):
                facts = self._facts(relation, wrong.pairs, wrong.probability)
                yield from zip(facts, wrong.truth.tolist(), strict=True)

    def refresh(self) -> None:
        """Catches up with `model`, as every question does first.

        If its answers have changed, the thresholds that the space chose are chosen anew, and
        `metrics` are measured anew.
        """
        if "model" in vars(self) and self._catch_up():
            kept = self._thresholds.items() - self._chosen.items()
            self.thresholds = dict(kept)
            self.metrics, self._has_changed = None, True

    def put_model_aside(self) -> None:
        """Saves each question its check of a model that nobody else has, until one asks for it."""
        self._model_aside, self._watch = vars(self).pop("model"), None

    def __getstate__(self) -> dict[str, Any]:
        self.metrics = self.metrics  # it is measured now, if the model has changed
        return super().__getstate__()

    def __copy__(self) -> Self:
        """The copy shares `model`."""
        if "_model_aside" in vars(self):
            self.model = self.model
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _thresholds=dict(self._thresholds))
        return twin

    def __repr__(self) -> str:
        size, relations = f"{len(self.names):,} entities", ", ".join(self.relations)
        return f"<{type(self).__name__} of {size}, dim {self.dim}: {relations}>"

    @abc.abstractmethod
    def _new_scorer(self, snapshot: Snapshot) -> _Scorer:
        """Returns a scorer of these weights, once they are known to be sound."""

    def _describe(
        self,
        hierarchy: Hierarchy,
        thresholds: Mapping[str, float] | None = None,
        settings: Mapping[str, Any] | None = None,
        metrics: Mapping[str, Any] | None = None,
    ) -> None:
        super()._describe(hierarchy, thresholds, settings, metrics)
        self.thresholds = thresholds or {}

    def _take(self, snapshot: Snapshot) -> None:
        self._scorer, self.snapshot = self._new_scorer(snapshot), snapshot

    def _settled_thresholds(self) -> dict[str, float]:
        if "all_pairs" not in self.metrics:
            self.metrics = self.metrics | {"all_pairs": self._all_pairs()}
        found = {name: row["f1"] for name, row in self.metrics["all_pairs"].items()}
        facts = [
            name for name, f1 in found.items() if f1 < POOR_F1 and len(self.hierarchy.edges(name))
        ]
        is_judged = "recipe" in self.settings and not self._has_changed  # by `fit`, in its words
        if facts and not is_judged:
            warnings.warn(
                f"This model has not learned its hierarchy: all-pairs F1 is {found[facts[0]]:.0f} "
                f"for {facts[0]}. Train it for longer, or with a larger dim.",
                DataWarning,
                stacklevel=3,
            )
        return self.thresholds

    def _catch_up(self) -> bool:
        """Takes a new snapshot if `model` has changed, and says whether it had."""
        from box_keras.models.probe import Watch, refusal

        if self._watch and self._watch.sees_no_change_in(self.model):
            return False
        if other := one_layer_kind(self.model):
            space = f"{other.name.removesuffix('s').title()}Space"
            raise refusal(self.model, f"it is a model of {other.name}: use {space}.")
        self._take(KINDS[BOX].snapshot_of(self.model, self.hierarchy))
        self._watch = Watch(self.model)
        return True

    def _measure(self, relation: str, heads: np.ndarray) -> AllPairs:
        return AllPairs(self._scorer, self.hierarchy, relation, heads)

    def _all_pairs(self) -> dict[str, dict[str, float]]:
        """Returns what `evaluate` does, but on fewer heads where that would take long."""
        return {
            name: self._measure(name, self._heads(False)).affordable(least).report(least)
            for name, least in self.thresholds.items()
        }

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
            else self._numbers(names)
            for names in (heads, tails)
        )
        slot = self._slots(relation)
        lengths = [len(column) for column in (head, tail, slot) if column.ndim]
        if len(set(lengths)) > 1:
            raise InputError(
                f"The lists of names must have one length. Received lengths: {lengths}"
            )
        return np.stack(np.broadcast_arrays(head, joint.node(slot, tail, len(self.names))), axis=-1)

    def _samples(self) -> tuple[np.ndarray, np.ndarray]:
        return head_samples(len(self.names), self.settings.get("seed", 0))

    def _heads(self, all_heads: bool) -> np.ndarray:
        return np.arange(len(self.names)) if all_heads else self._samples()[1]

    def _facts(self, relation: str, pairs: np.ndarray, probability: np.ndarray) -> list[Fact]:
        named = zip(self.hierarchy.named(pairs), probability.tolist(), strict=True)
        return [Fact(head, relation, tail, p) for (head, tail), p in named]

    def _numbers(self, entities: Iterable[str]) -> np.ndarray:
        try:
            return super()._numbers(entities)
        except UnknownNameError as error:
            raise InputError(
                f"{error} To put any text into the hierarchy, fit a classifier, with "
                f"{Option('recipe', CLASSIFIER)}."
            ) from None
