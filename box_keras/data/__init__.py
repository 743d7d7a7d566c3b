"""Files and bundled data sets, read into a `Hierarchy`. Nothing here imports TensorFlow."""
