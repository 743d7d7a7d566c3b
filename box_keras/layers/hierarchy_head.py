"""`HierarchyHead`, an output layer for labels that form a hierarchy, and how its weights start.

The bias starts from the labels' frequencies, and the kernel may start from a vector for each label.
"""

import functools
from typing import Any, Self

import keras
import numpy as np
from keras import ops
from numpy.typing import ArrayLike

from box_keras.core import checks
from box_keras.core.errors import InputError
from box_keras.core.messages import listed
from box_keras.geometry import faces, regions
from box_keras.geometry.numerics import Tensor
from box_keras.geometry.tracing import full_precision
from box_keras.graphs.edges import matrix_edges
from box_keras.graphs.hierarchy import Hierarchy, check_hierarchy
from box_keras.layers.base import Shape
from box_keras.layers.formulas import by_columns
from box_keras.layers.label_layer import LabelLayer, hierarchy_config
from box_keras.layers.probability import PROBABILITY

# A bias has far to go, and Adam moves all weights at one pace. So it is stored in larger units,
# and saved weights depend on their size.
_BIAS_UNIT = 10.0
_SHARPNESS = 24.0  # logits for a step as long as a label's vector
_ANCHOR = 3e-3
_PSEUDO_COUNT = 2  # examples of each parent, spread evenly over its children and "none of them"


@keras.saving.register_keras_serializable("box_keras")
class HierarchyHead(LabelLayer):
    """Turns features `(..., f)` into P for each entity of a hierarchy, `(..., n)`.

    It takes the place of `Dense(n, "sigmoid")`, has as many weights, and takes the same losses.
    Whatever its weights, no label is likelier than a parent. `geometry.faces` has the formula,
    and `geometry.regions` the one for `softmax`.

    >>> head = HierarchyHead(Hierarchy.from_edges([("dog", "pet"), ("cat", "pet")]))
    >>> head.labels, head.targets(["cat"]).tolist(), tuple(head(ops.ones((5, 8))).shape)
    (('dog', 'pet', 'cat'), [[0.0, 1.0, 1.0]], (5, 3))

    Args:
        hierarchy: Its entities are the labels, and its first relation gives their parents.
        exclusive: An example has at most one of a parent's children, so their probabilities add
            up to no more than the parent's. It needs a tree, or several.
        vectors: A vector for each label, `(n, f)`, from the encoder that gives the features, such
            as `TextEncoder.entities`. Each label starts out preferring what is near its vector.
            They only set the first weights, so `clone_model` drops them.
        softmax: An example has one most specific label, or none. All labels then compete, and a
            label's P is the sum of its own share and its descendants'. That is far better with few
            examples, and is the default if there are `vectors` and `exclusive` is not set.
        anchor: With `softmax`, the weight of a loss that holds the kernel and the bias near their
            first values, so that training does not forget the `vectors`. By default 0.003 with
            them, which suits a few hundred examples, and else 0. Lower it in proportion for more.
        kernel_regularizer: As in `Dense`.
        output: `"probability"`, or `"log_probability"` for log P, which needs `BoxLoss`.
    """

    def __init__(
        self,
        hierarchy: Hierarchy,
        *,
        exclusive: bool = False,
        vectors: ArrayLike | None = None,
        softmax: bool | None = None,
        anchor: float | None = None,
        kernel_regularizer: Any = None,
        output: str = PROBABILITY,
        **kwargs: Any,
    ) -> None:
        check_hierarchy(type(self).__name__, hierarchy)
        super().__init__(hierarchy, output, **kwargs)
        self.exclusive = bool(exclusive)
        self.kernel_regularizer = keras.regularizers.get(kernel_regularizer)
        has_vectors = vectors is not None
        self.softmax = has_vectors and not self.exclusive if softmax is None else bool(softmax)
        usual_anchor = _ANCHOR if has_vectors and self.softmax else 0.0
        self.anchor = checks.positive(
            "anchor", usual_anchor if anchor is None else anchor, or_zero=True
        )
        if (self.exclusive and self.softmax) or (self.anchor and not self.softmax):
            raise InputError("`softmax=True` cannot go with `exclusive`, and `anchor` needs it.")
        if self.exclusive:
            self._check_tree()
        self._is_leaf = np.diff(self._lower.indptr) == 0
        self._shift = np.zeros(len(self.labels))
        self.bias = self.add_weight(self._shift.shape, "zeros", name="bias")
        if self.anchor:
            self.first_bias = self.add_weight(
                self._shift.shape, "zeros", trainable=False, name="first_bias"
            )
        if vectors is not None:
            rows = self._checked_vectors(vectors)
            kernel, self._shift = (
                _regions_from_vectors(rows, self._is_leaf)
                if self.softmax
                else _weights_from_vectors(rows, self._lineage.parent)
            )
            self.start_from(kernel)
        self.adapt(np.zeros((0, len(self.labels))))

    def build(self, input_shape: Shape) -> None:
        shape = input_shape[-1], len(self.labels)
        self.kernel = self.add_weight(shape, regularizer=self.kernel_regularizer, name="kernel")
        if self.anchor:
            self.first_kernel = self.add_weight(
                shape, "zeros", trainable=False, name="first_kernel"
            )

    def start_from(self, kernel: np.ndarray, bias: np.ndarray | None = None) -> None:
        """Sets the weights as those of `Dense`, and makes them the ones that `anchor` holds."""
        if not self.built:
            self.build((None, len(kernel)))
        self.kernel.assign(kernel)
        if self.anchor:
            self.first_kernel.assign(kernel)
        if bias is not None:
            self._start_bias(bias)

    def dense_weights(self) -> tuple[Tensor, Tensor]:
        """Returns the kernel and the bias, as `start_from` takes them."""
        return ops.convert_to_tensor(self.kernel), _BIAS_UNIT * self.bias

    def scores(self, features: Tensor) -> Tensor:
        """Returns each label's own linear score, from which its P is made."""
        kernel, bias = self.dense_weights()
        with full_precision():
            return ops.matmul(ops.cast(features, self.compute_dtype), kernel) + bias

    def call(self, features: Tensor, training: bool | None = None) -> Tensor:
        self._check_features(features.shape)
        z = self.scores(features)
        if self.softmax:
            pairs = matrix_edges(self._above.T.tocsr().sorted_indices())
            formula = functools.partial(faces.summed_upwards, pairs=pairs)
        else:
            formula = functools.partial(faces.log_probability, exclusive=self.exclusive)
        if self.anchor and training:  # the loss is a mean over the labels, and so is this
            drift = ops.sum(ops.square(self.kernel - self.first_kernel))
            drift += ops.sum(ops.square(_BIAS_UNIT * (self.bias - self.first_bias)))
            self.add_loss(self.anchor * drift / len(self.labels))
        formula = functools.partial(formula, lineage=self._lineage)
        log_p = by_columns(formula, ops.reshape(z, (-1, len(self.labels))), training)
        return self._as_output(ops.reshape(log_p, ops.shape(z)), training)

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        self._check_features(input_shape)
        return (*input_shape[:-1], len(self.labels))

    def adapt(self, targets: ArrayLike) -> None:
        """Starts each label at its frequency in `targets`. Rare labels are then learned better."""
        rows = self._checked_rows(targets, "what `targets` returns")
        self._check_targets(rows)
        if self.softmax:
            counts = np.where(self._is_leaf, (rows == 1).sum(axis=0), 0) + _PSEUDO_COUNT
            logits = np.log(counts / counts[self._is_leaf].mean())
            logits += regions.offsets(self._is_leaf, self._above, regions.SHARPNESS)
        else:
            logits = _prior_logits(rows, self._lineage.parent, self.exclusive)
        self._start_bias(logits + self._shift)

    def get_config(self) -> dict[str, Any]:
        regularizer = keras.regularizers.serialize(self.kernel_regularizer)
        own = {"exclusive": self.exclusive, "softmax": self.softmax, "anchor": self.anchor}
        own["kernel_regularizer"] = regularizer
        return {**super().get_config(), **own, "hierarchy": hierarchy_config(self._hierarchy)}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        return super().from_config({**config, "hierarchy": Hierarchy(**config["hierarchy"])})

    def _start_bias(self, bias: np.ndarray) -> None:
        """`anchor` holds the bias too, or labels without examples would sink out of reach."""
        self.bias.assign(bias / _BIAS_UNIT)
        if self.anchor:
            self.first_bias.assign(bias / _BIAS_UNIT)

    def _check_features(self, shape: Shape) -> None:
        if self.built and shape[-1] != self.kernel.shape[0]:
            raise InputError(
                f"This head takes {self.kernel.shape[0]} features. Received the shape "
                f"{tuple(shape)}. Any `vectors` and the features must come from one encoder."
            )

    def _check_targets(self, targets: np.ndarray) -> None:
        super()._check_targets(targets)
        if not self.softmax:
            return
        marks = targets == 1
        sizes = marks * np.diff(self._above.indptr)  # of each marked label with its ancestors
        for row in np.flatnonzero(sizes.max(axis=1) < marks.sum(axis=1))[:1]:
            names = [self.labels[at] for at in self._most_specific(np.flatnonzero(marks[row]))]
            raise InputError(
                f"Row {row} of the targets has the labels {listed(names)}, but this head gives an "
                "example only one. For several, make it with `softmax=False`."
            )

    def _check_tree(self) -> None:
        if len(forks := self._lineage.forks):
            highest = forks[np.argmin(np.diff(self._above.indptr)[forks])]
            raise InputError(
                f"exclusive=True needs a tree, but {self.labels[highest]!r} has several parents "
                "or lies in a cycle. Leave the option out, or keep one parent for each label."
            )

    def _checked_vectors(self, vectors: ArrayLike) -> np.ndarray:
        rows = np.asarray(ops.convert_to_numpy(vectors), np.float32)
        if rows.ndim != 2 or len(rows) != len(self.labels) or not np.isfinite(rows).all():
            raise InputError(
                f"`vectors` needs a row of finite numbers for each of the {len(self.labels):,} "
                f"labels, in the order of hierarchy.names. Received the shape {rows.shape}."
            )
        return rows


def _prior_logits(targets: np.ndarray, parent: np.ndarray, exclusive: bool) -> np.ndarray:
    """Returns each label's smoothed log odds, among the examples that have its parent.

    An example in which the label is unknown (NaN) does not count.

    Args:
        parent: The number of each label's main parent. For a root it is the number of labels.
    """
    is_known = ~np.isnan(targets)
    marks = np.pad(np.where(is_known, targets, 0), ((0, 0), (0, 1)), constant_values=1)
    yes, asked = marks[:, :-1].sum(axis=0), marks[:, parent].sum(axis=0, where=is_known)
    share = _PSEUDO_COUNT / (np.bincount(parent)[parent] + 1)
    if exclusive:
        no = np.maximum(asked - np.bincount(parent, yes)[parent], 0) + share
    else:
        no = np.maximum(asked - yes, 0) + _PSEUDO_COUNT - share
    return np.log((yes + share) / no)


def _weights_from_vectors(vectors: np.ndarray, parent: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Returns a kernel and a bias under which each label prefers features like its own vector.

    A family is a parent and its children. A label's logit is 0 at the mean of its family's vectors,
    and grows in the direction of its own.
    """
    families = np.vstack([vectors, vectors.mean(axis=0)])  # the parents, and one for the roots
    np.add.at(families, parent, vectors)
    centres = families[parent] / (np.bincount(parent)[parent, None] + 1)
    away, unit = vectors - centres, np.linalg.norm(vectors, axis=1).mean()
    lengths = np.maximum(unit * np.linalg.norm(away, axis=1, keepdims=True), 1e-12)
    normals = _SHARPNESS * away / lengths
    if (is_root := parent == len(parent)).sum() == 1:  # a lone root has no sibling to differ from
        normals[is_root] = 0
    return normals.T.astype(np.float32), -(normals * centres).sum(axis=1)


def _regions_from_vectors(
    vectors: np.ndarray, is_leaf: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Returns a kernel and a bias that compare directions, as seen from the leaves' middle."""
    centre = vectors[is_leaf if is_leaf.sum() > 1 else slice(None)].mean(axis=0)
    away = vectors - centre
    lengths = np.maximum(np.linalg.norm(away, axis=1, keepdims=True), 1e-6)
    normals = regions.SHARPNESS * away / (lengths * lengths.mean())
    return normals.T.astype(np.float32), -normals @ centre
