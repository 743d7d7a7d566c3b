"""From a hierarchy to trained boxes: batches, the compiled step, and the recipes."""
