"""The IRIs that ontologies share, and the words for what a hierarchy cannot hold."""

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
XSD = "http://www.w3.org/2001/XMLSchema#"
OWL = "http://www.w3.org/2002/07/owl#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
SKOS_XL = "http://www.w3.org/2008/05/skos-xl#"
OBO = "http://purl.obolibrary.org/obo/"
OBO_IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"
DC_TERMS = "http://purl.org/dc/terms/"

# The properties that give a text, the preferred one first.
LABELS = (SKOS + "prefLabel", RDFS + "label", SKOS_XL + "prefLabel")
DEFINITIONS = (
    OBO + "IAO_0000115",
    OBO_IN_OWL + "hasDefinition",
    SKOS + "definition",
    DC_TERMS + "description",
    RDFS + "comment",
    SKOS + "scopeNote",
)
SYNONYMS = (
    *(OBO_IN_OWL + f"has{scope}Synonym" for scope in ("Exact", "", "Narrow", "Broad", "Related")),
    *(space + kind for kind in ("altLabel", "hiddenLabel") for space in (SKOS, SKOS_XL)),
    OBO + "IAO_0000118",
)
TITLES = (DC_TERMS + "title", "http://purl.org/dc/elements/1.1/title")
VERSIONS = (OWL + "versionInfo", OWL + "versionIRI")
ALTERNATIVE_ID = OBO_IN_OWL + "hasAlternativeId"
SUCCESSORS = (OBO + "IAO_0100001", DC_TERMS + "isReplacedBy", OBO_IN_OWL + "consider")
DEPRECATED = OWL + "deprecated"

# Keys of `Draft.dropped`, the same for every format.
IMPORTS = "imports"
DISJOINTNESS = "disjointness axioms"
EQUIVALENCES = "equivalences of named classes"
CONDITIONAL = "conditional axioms"
NOT_EXISTENTIAL = "restrictions that state no fact"
EXPRESSIONS = "other class expressions"
ABOUT_RELATIONS = "axioms about relations"
NAMELESS = "links of blank nodes"
INDIVIDUALS = "individuals"
ANNOTATIONS = "other annotations"


def is_true(value: object) -> bool:
    return str(value).strip().lower() in ("true", "1")
