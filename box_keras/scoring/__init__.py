"""Measures of a model: F1 on labelled pairs, all-pairs F1, and ranks."""
