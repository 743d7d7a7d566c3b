"""The models that the paper compares boxes with. Each embeds an entity as one point."""

# Importing Keras registers every layer, so it must happen before any module here is half loaded.
import keras  # noqa: F401
