"""OBO, OBO Graphs and RDF. One ontology gets the same names from each of them."""
