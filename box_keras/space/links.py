"""`LinkSpace`: ranked answers to "(head, relation, ?)" and "(?, relation, tail)"."""

import functools
import warnings
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from box_keras.core import checks
from box_keras.core.errors import DataWarning
from box_keras.graphs import links
from box_keras.models.blueprint import LINKS
from box_keras.scoring.links import link_metrics, link_ranks, link_scores
from box_keras.space.one_layer import OneLayerSpace

if TYPE_CHECKING:
    from box_keras.data.links import Facts


class Link(NamedTuple):
    """An answer. Its score ranks it, and is no probability. `stated` facts were in the data."""

    name: str
    score: float
    stated: bool


class LinkSpace(OneLayerSpace):
    """Boxes that predict links. `fit_links` and `load` return one.

    Entities are named as in `BoxSpace`. No entity is an answer about itself.

    >>> from box_keras import fit_links
    >>> space = fit_links([("Ann", "knows", "Bo"), ("Bo", "knows", "Cy")], epochs=1)
    >>> sorted((link.name, link.stated) for link in space.tails("Ann", "knows"))
    [('Bo', True), ('Cy', False)]

    Args:
        model: Has one `BoxLinks` layer, whose weights are copied.
        hierarchy: Names the layer's entities and relations, and has the stated facts. Nothing is
            inferred from them, so it need not be a hierarchy in shape.
    """

    DESCRIPTION = "a model of links, which answers tails and heads"
    KIND, _DERIVED = LINKS, ("model", "_stated")

    def tails(self, head: str, relation: str, limit: int = 10, new: bool = False) -> list[Link]:
        """Returns the likeliest tails, the best first. `new` leaves out the stated ones."""
        return self._answers(head, relation, links.TAILS, limit, new)

    def heads(self, relation: str, tail: str, limit: int = 10, new: bool = False) -> list[Link]:
        """Returns the likeliest heads, as `tails` does."""
        return self._answers(tail, relation, links.HEADS, limit, new)

    def evaluate(self, test: "Facts") -> dict[str, Any]:
        """Ranks each fact's tail, and its head, among all entities.

        Other answers that are stated or in `test` are left out, and a tie counts against the model.
        A fact with a name that the model lacks, or from an entity to itself, is a miss.

        Args:
            test: As `fit_links` takes facts.

        Returns:
            `mrr`, `hits@1`, `hits@3` and `hits@10`, from 0 to 1, and `n_facts`; the same for each
            of the `relations`; and `n_unanswerable`, which counts those misses.

        Warns:
            DataWarning: Some names are unknown, or some facts are stated.
        """
        from box_keras.data.links import held_out, read_links

        held = held_out(read_links(test), self.hierarchy)
        stated = links.triples_of(self.hierarchy)
        if seen := links.count_among(held.triples, stated):
            words = f"{seen:,} of these facts were among the training or validation facts."
            warnings.warn(f"{words} Leave them out for a fair figure.", DataWarning, stacklevel=2)
        ranks = link_ranks(self._scores, len(self.names), held.triples, stated)
        return link_metrics(ranks, held, self.relations)

    def __repr__(self) -> str:
        sizes = f"{len(self.names):,} entities and {len(self.relations):,} relations"
        return f"<LinkSpace of {sizes}, dim {self.dim}>"

    @functools.cached_property
    def _stated(self) -> links.Answers:
        return links.Answers(links.triples_of(self.hierarchy))

    def _scores(self, rows: np.ndarray) -> np.ndarray:
        return link_scores(self.snapshot.table, self.snapshot.small_weights["maps"], rows)

    def _answers(self, entity: str, relation: str, end: int, limit: int, new: bool) -> list[Link]:
        given, code = self._number(entity), links.question(self.hierarchy.slot(relation), end)
        (scores,) = self._scores(np.array([[given, code]]))
        is_stated = np.isin(np.arange(len(scores)), self._stated.to(given, code))
        order = np.argsort(-scores, kind="stable")
        order = order[(order != given) & ~(is_stated[order] & new)][: checks.whole("limit", limit)]
        return [Link(self.names[at], float(scores[at]), bool(is_stated[at])) for at in order]
