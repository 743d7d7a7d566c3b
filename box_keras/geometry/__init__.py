"""The formulas. They are written here and nowhere else.

`boxes` defines the score, in `keras.ops`. `compiled` rearranges it for XLA and `served` for a
server, and one suite of laws holds all three to the same values.
"""

# Importing Keras registers every layer, so it must happen before any module here is half loaded.
import keras  # noqa: F401
