"""The labels, definitions, synonyms and title that RDF triples give."""

import collections
from collections.abc import Iterator, Mapping, Sequence

from box_keras.data.draft import Draft
from box_keras.data.languages import Text, is_english
from box_keras.data.ontologies import vocabulary as v
from box_keras.data.ontologies.naming import entity_name
from box_keras.data.ontologies.rdf_graph import VALUES, Graph, is_blank
from box_keras.data.spellings import local_name


def describe(draft: Draft, graph: Graph, named: Mapping[str, str]) -> None:
    """Gives the draft the texts of the `named` IRIs in all languages, and the file's own."""
    wording = draft.wording
    for predicates, texts in (
        (v.LABELS, wording.labels),
        (v.DEFINITIONS, wording.definitions),
        (v.SYNONYMS, wording.synonyms),
    ):
        for iri, text in _texts(graph, predicates):
            if iri in named:
                texts[draft.number(named[iri])].append(text)
    for iri, text in _texts(graph, [v.ALTERNATIVE_ID]):
        if iri in named:
            draft.add_alternative_id(named[iri], entity_name(text.text))
    for predicate in v.SUCCESSORS:
        for iri, other, *_ in [*graph.links[predicate], *graph.literals[predicate]]:
            if iri in named:
                draft.add_successor(named[iri], named.get(other) or entity_name(other))
    for iri, name in named.items():
        if entity_name(iri) == iri:
            wording.stand_ins[draft.number(name)] = local_name(iri)
    _read_header(draft, graph)


def relation_labels(graph: Graph, relations: set[str]) -> dict[str, str]:
    """Prefers English whatever `language` is, as a relation's label becomes its name."""
    found = (pair for pair in _texts(graph, v.LABELS) if pair[0] in relations)
    ranked = sorted(found, key=lambda pair: (not is_english(pair[1].language or "en"), pair[1]))
    return {iri: text.text for iri, text in reversed(ranked)}


def _read_header(draft: Draft, graph: Graph) -> None:
    """Takes the title and the version from the first ontology or scheme that has each."""
    imported = {iri for _, iri in graph.links[v.OWL + "imports"]}
    wholes = graph.typed(v.OWL + "Ontology") + graph.typed(v.SKOS + "ConceptScheme")
    titles: dict[str, list[Text]] = {iri: [] for iri in wholes if iri not in imported}
    for iri, text in _texts(graph, (*v.TITLES, *v.LABELS)):
        if iri in titles:
            titles[iri].append(text)
    draft.wording.titles = next(filter(None, titles.values()), [])
    versions = dict(graph.links[v.VERSIONS[1]])
    versions.update((iri, text.text) for iri, text in _texts(graph, v.VERSIONS[:1]))
    draft.version = next((versions[iri] for iri in titles if iri in versions), "")


def _texts(graph: Graph, predicates: Sequence[str]) -> Iterator[tuple[str, Text]]:
    """Yields each subject and text, whether that is a literal or the value of a resource."""
    for rank, predicate in enumerate(predicates):
        for subject, text, language in [*graph.literals[predicate], *_valued(graph, predicate)]:
            if text:
                yield subject, Text(rank, language, text)


def _valued(graph: Graph, predicate: str) -> Iterator[tuple[str, str, str]]:
    owners = collections.defaultdict(list)
    for subject, node in graph.links[predicate]:
        owners[node].append(subject)
    for giver in (*VALUES, v.RDFS + "label") if owners else ():
        for node, text, language in graph.literals[giver]:
            # A document's label is its title, but the first OBO in OWL wrote its texts as labels.
            if giver in VALUES or is_blank(node) or predicate.startswith(v.OBO_IN_OWL):
                yield from ((subject, text, language) for subject in owners.get(node, ()))
