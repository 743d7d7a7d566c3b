"""Does the same work on two devices, and compares the results and the speeds."""
