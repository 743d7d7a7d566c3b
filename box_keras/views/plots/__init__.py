"""Figures of a model. They need matplotlib, which is imported only when one is drawn."""
