"""`RiemannianAdam`."""

from typing import Any

import keras
from keras import ops

from box_keras.geometry import hyperbolic, vectors
from box_keras.geometry.numerics import Tensor


@keras.saving.register_keras_serializable("box_keras")
class RiemannianAdam(keras.optimizers.Optimizer):
    """Adam for tables of points in the Poincaré ball (Bécigneul and Ganea 2019).

    Each point moves along a geodesic, its momentum goes with it by parallel transport, and it has
    one second moment. So `learning_rate` is a hyperbolic distance. Every variable that it is given
    must be such a table, as in the Poincaré and cone models. However large the step, a point
    stays inside the ball.

    >>> points = keras.Variable([[0.9, 0.0]])
    >>> _ = RiemannianAdam(learning_rate=2.0).apply([ops.array([[-1.0, 0.0]])], [points])
    >>> round(float(points[0, 0]), 2)
    0.99

    Args:
        learning_rate: As in Keras's Adam, like `beta_1`, `beta_2` and `epsilon`.
        axis: The axis of the coordinates.
    """

    def __init__(
        self,
        learning_rate: Any = 0.01,
        beta_1: float = 0.9,
        beta_2: float = 0.999,
        epsilon: float = 1e-12,
        axis: int = -1,
        **kwargs: Any,
    ) -> None:
        super().__init__(learning_rate=learning_rate, **kwargs)
        self.beta_1, self.beta_2, self.epsilon, self.axis = beta_1, beta_2, epsilon, axis

    def build(self, variables: list[keras.Variable]) -> None:
        if self.built:
            return
        super().build(variables)
        self._momentums = [
            self.add_variable_from_reference(weight, "momentum") for weight in variables
        ]
        self._velocities = []
        for variable in variables:
            shape = list(variable.shape)
            shape[self.axis] = 1
            self._velocities.append(self.add_variable(shape, dtype=variable.dtype, name="velocity"))

    def update_step(self, gradient: Tensor, variable: keras.Variable, learning_rate: Any) -> None:
        at, axis = self._get_variable_index(variable), self.axis
        point = ops.convert_to_tensor(variable)
        count = ops.cast(self.iterations + 1, variable.dtype)
        tangent = hyperbolic.riemannian_gradient(point, ops.convert_to_tensor(gradient), axis)
        momentum = self._momentums[at] * self.beta_1 + tangent * (1 - self.beta_1)
        squared = vectors.dot(tangent, tangent, axis)
        velocity = self._velocities[at] * self.beta_2 + squared * (1 - self.beta_2)
        spread = ops.sqrt(velocity / (1 - self.beta_2**count)) + self.epsilon
        rate = ops.cast(learning_rate, variable.dtype) / (1 - self.beta_1**count)
        point, momentum = hyperbolic.follow(point, momentum * (-rate / spread), momentum, axis)
        self.assign(variable, point)
        self.assign(self._momentums[at], momentum)
        self.assign(self._velocities[at], velocity)

    def get_config(self) -> dict[str, Any]:
        names = ("beta_1", "beta_2", "epsilon", "axis")
        return {**super().get_config(), **{name: getattr(self, name) for name in names}}
