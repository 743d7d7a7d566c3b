"""Taking a trained model on to a newer hierarchy."""
