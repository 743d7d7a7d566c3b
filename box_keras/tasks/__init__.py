"""The verbs: fit, extend, place and search."""
