"""The ways in which `fit` gets from a hierarchy to a model."""
