"""What people look at: figures, the report, and TensorBoard."""
