"""Trained models that answer by name."""
