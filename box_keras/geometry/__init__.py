"""The formulas, as pure `keras.ops` functions. They are written here and nowhere else."""

# Importing Keras registers every layer, so it must happen before any module here is half loaded.
import keras  # noqa: F401
