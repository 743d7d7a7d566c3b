"""The SavedModel: its serving graph, what is stored beside it, and its versioned folder."""
