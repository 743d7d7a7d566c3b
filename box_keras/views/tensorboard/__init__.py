"""What TensorBoard shows of a model: histograms, a picture of boxes, and the projector."""
