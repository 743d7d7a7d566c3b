"""Thin Keras layers over `box_keras.geometry`, with their initializers, regularizer and loss."""

# Importing Keras registers every layer, so it must happen before any module here is half loaded.
import keras  # noqa: F401
