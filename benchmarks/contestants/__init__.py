"""Each contestant trains in a process of its own, and imports its framework only there."""
