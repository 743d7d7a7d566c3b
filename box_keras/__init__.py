"""Box embeddings of hierarchies, in Keras."""

__version__ = "0.1.0"
