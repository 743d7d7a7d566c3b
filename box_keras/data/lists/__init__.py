"""Small lists that are no hierarchy: questions, new terms and additions."""
