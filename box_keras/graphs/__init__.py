"""Hierarchies as arrays. NumPy and SciPy only; networkx is the way in and out."""
