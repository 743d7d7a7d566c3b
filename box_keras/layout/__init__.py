"""Places boxes so that containment is a given partial order. NumPy only; see `nested`."""
