"""`Site`: a hierarchy made ready to receive new terms, and the evidence for each position in it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from box_keras.curation.parents.evidence import NEW, Candidates, Evidence, Query
from box_keras.curation.parents.retrieval import Kin
from box_keras.curation.parents.structure import Structure, among, row, totals
from box_keras.curation.parents.texts import VIEWS, Encoder, Texts
from box_keras.curation.parents.wording import MARKS
from box_keras.curation.place.analogies import Analogies
from box_keras.curation.place.pairs import NAMING, pair_columns, with_nothing
from box_keras.graphs.edges import as_edges
from box_keras.graphs.hierarchy import Hierarchy
from box_keras.text.spelling import unit
from box_keras.text.terms import Term

_MOST_ADOPTED = 64  # of one parent's children that are weighed
_BEST = (
    "text_alike",
    "text_gain",
    "name_gain",
    "name_fits_its_text",
    *(f"its_{x}" for x in NAMING),
)


class Visitor(NamedTuple):
    """A term, and the entities that name it, each with a value for each of `MARKS`."""

    query: Query
    named_by: dict[int, np.ndarray]


class Site:
    """Only the first relation counts: a new term has no other facts to be known by."""

    def __init__(self, hierarchy: Hierarchy, encode: Encoder, seed: int) -> None:
        relation = hierarchy.relations[0]
        self.texts = Texts(hierarchy, encode)
        backbone = hierarchy.with_edges(dict.fromkeys(hierarchy.relations[1:], as_edges([])))
        self.graph = Structure(backbone, relation)
        self.evidence = Evidence(self.texts, self.graph, seed)
        self._analogies = Analogies(self.texts.terms, self.graph, self.texts.live)

    def visitors(
        self, terms: Sequence[Term], entities: np.ndarray | None = None
    ) -> Iterator[Visitor]:
        """`entities` has the number of each term that is one already, and else `NEW`."""
        for at, reading in enumerate(self.texts.of_terms(terms)):
            query = Query(reading, NEW if entities is None else entities[at])
            yield Visitor(query, self.texts.wording.naming(reading.term))

    def parents(self, visitor: Visitor) -> Candidates:
        """To the usual evidence it adds analogies, and children that would fit under the term."""
        query, graph = visitor.query, self.graph
        naming = np.array(list(visitor.named_by), int)
        hidden = self.evidence.hidden(query.entity)
        is_seen = ~among(naming, hidden)
        above = Kin(graph.parents, naming[is_seen])
        found = self.evidence.of(query, also=above.entities)
        marks = np.reshape(list(visitor.named_by.values()), (-1, len(MARKS)))[is_seen]
        marks = marks[above.owners]
        columns = {
            f"children_whose_{name}": np.sqrt(
                totals(found.entities, above.entities, marks[:, MARKS.index(name)])
            )
            for name in NAMING
        }
        columns["named_by_any"] = np.full(len(found.entities), np.log1p(is_seen.sum()))
        below = Kin(graph.children, found.entities, hidden)
        owners = found.entities[below.owners]
        for name, vectors, own in zip(
            VIEWS[:2], self.texts.vectors, query.reading.vectors, strict=False
        ):
            children = vectors[below.entities]
            gain = children @ own - np.einsum("ij,ij->i", children, vectors[owners])
            columns[f"{name}_child_prefers_it"] = below.best(gain)
        columns |= self._analogies.columns(query.reading.term, found.entities, hidden)
        return found._replace(columns=found.columns | columns)

    def children(self, visitor: Visitor, parent: int) -> Candidates:
        """Returns those of a parent that might move under the term, and then `NOTHING`."""
        query, graph, texts = visitor.query, self.graph, self.texts
        own, text = query.reading.vectors, texts.vectors[0]
        family = row(graph.children, parent)
        family = family[~among(family, self.evidence.hidden(query.entity))]
        family = family[~among(family, row(graph.above, query.entity))]
        likely = text[family] @ own[0] + np.isin(family, list(visitor.named_by))
        found = np.sort(family[np.argsort(-likely, kind="stable")[:_MOST_ADOPTED]])
        columns = pair_columns(texts, query.reading, visitor.named_by, found)
        for name, vectors in zip(VIEWS, texts.vectors, strict=True):
            alike = columns[f"{name}_alike"]
            columns[f"{name}_like_parent"] = vectors[found] @ vectors[parent]
            columns[f"{name}_gain"] = alike - columns[f"{name}_like_parent"]
            columns[f"{name}_lead"] = alike - alike.sum() / max(len(found), 1)
        below, middle = Kin(graph.children, found), unit(text[family].sum(axis=0, keepdims=True))[0]
        places = graph.children.indptr[parent] + row(graph.children, parent).searchsorted(found)
        columns |= {
            "names_parent": self.evidence.habits["children_name_it"][places],
            "defined_by_parent": self.evidence.habits["children_define_by_it"][places],
            "parents_name_fits": text[found] @ texts.vectors[1][parent],
            "typical": text[found] @ middle,
            "its_children": np.log1p(graph.n_children[found]),
            "its_parents": np.log(graph.n_parents[found]),
            "its_children_alike": below.mean(text[below.entities] @ own[0]),
        }
        shared = {
            "parent_alike": text[parent] @ own[0],
            "parents_name_alike": texts.vectors[1][parent] @ own[1],
            "term_names_parent": parent in texts.wording.mentions(query.reading.term),
            "term_typical": middle @ own[0],
            "family": np.log1p(len(family)),
            "parents_depth": np.log(len(row(graph.above, parent))),
            "named_by_any": np.log1p(len(visitor.named_by)),
            "named_by_family": np.log1p(np.isin(family, list(visitor.named_by)).sum()),
            "term_words": np.log(len(query.reading.term.name.split()) or 1),
            "term_letters": np.log1p(len(query.reading.term.name)),
            "term_defined_in": np.log1p(len(query.reading.term.definition)),
        }
        shared |= {f"best_{name}": columns[name].max(initial=0) for name in _BEST}
        return with_nothing(found, columns, shared)
