"""JSON files that are no ontology: nested trees, records and lists of edges."""
