"""Evidence from analogies: "leaf length" is to "leaf size" as "root length" is to "root size".

Two pairs of names are analogous if they differ in the same words. A name's code is the sum of its
words' hashes, so such pairs have the same difference of codes, and can be looked up by it.
"""

import collections
import hashlib
from collections.abc import Sequence

import numpy as np

from box_keras.curation.parents.structure import Columns, Structure, among
from box_keras.graphs.edges import matrix_edges
from box_keras.text.terms import Term, words

_MOST_TRIED = 128  # of the names that have a word


class Analogies:
    """An index of the names of the `live` entities."""

    def __init__(self, terms: Sequence[Term], graph: Structure, live: np.ndarray) -> None:
        names = [words(term.name) for term in terms]
        self._words = list(map(frozenset, names))
        self._codes = np.array(list(map(_code, names)), np.int64)
        self._by_code = live[np.argsort(self._codes[live], kind="stable")]
        self._sorted_codes = self._codes[self._by_code]
        users = collections.defaultdict(list)
        for entity in np.random.default_rng(0).permutation(live).tolist():
            for word in self._words[entity]:
                users[word].append(entity)
        self._counts = collections.Counter({word: len(some) for word, some in users.items()})
        self._users = {word: np.array(some[:_MOST_TRIED]) for word, some in users.items()}
        self._stated, self._implied = (  # sorted, as the matrices are
            self._pairs(*matrix_edges(one).T) for one in (graph.parents, graph.above)
        )

    def columns(self, term: Term, found: np.ndarray, hidden: np.ndarray) -> Columns:
        """Says for each candidate how its analogous pairs are related. None is `hidden`."""
        owners, heads, tails = self._analogues(term, found, hidden)
        holds = among(self._pairs(heads, tails), self._implied)
        is_stated = among(self._pairs(heads, tails), self._stated)
        is_reversed = among(self._pairs(tails, heads), self._implied)
        true, false, stated, backwards = (
            np.bincount(owners, marks, len(found))
            for marks in (holds, ~holds, is_stated, is_reversed)
        )
        return {
            "true_analogies": np.log1p(true),
            "false_analogies": np.log1p(false),
            "share_of_true_analogies": true / (true + false + 0.5),
            "share_of_false_analogies": false / (true + false + 0.5),
            "share_of_stated_analogies": stated / (true + false + 0.5),
            "share_of_reversed_analogies": backwards / (true + false + 0.5),
        }

    def _analogues(self, term: Term, found: np.ndarray, hidden: np.ndarray) -> list[np.ndarray]:
        """Finds the pairs whose names differ as the term's and a candidate's do.

        Returns:
            For each pair: that candidate's place in `found`, the head and the tail.
        """
        name = words(term.name)
        own, tried, is_head = frozenset(name), [], []
        for entity in found.tolist():
            # One end of every analogous pair has the rarest word in which the two names differ.
            rarest = min(
                sorted(own ^ self._words[entity]), key=self._counts.__getitem__, default=""
            )
            tried.append(self._users.get(rarest, found[:0]))
            is_head.append(rarest in own)
        owners = np.repeat(np.arange(len(found)), list(map(len, tried)))
        ends, signs = np.concatenate([found[:0], *tried]), np.where(is_head, 1, -1)[owners]
        wanted = self._codes[ends] - signs * (_code(name) - self._codes[found])[owners]
        places = self._sorted_codes.searchsorted(wanted) % len(self._by_code)
        is_pair = self._sorted_codes[places] == wanted
        owners, ends, others = owners[is_pair], ends[is_pair], self._by_code[places[is_pair]]
        heads, tails = np.where(signs[is_pair] > 0, [ends, others], [others, ends])
        is_seen = ~among(heads, hidden) & ~among(tails, hidden)
        return [owners[is_seen], heads[is_seen], tails[is_seen]]

    def _pairs(self, heads: np.ndarray, tails: np.ndarray) -> np.ndarray:
        return heads.astype(np.int64) * len(self._codes) + tails


def _code(name: Sequence[str]) -> int:
    """Six bytes a word leave room for the sums."""
    digests = (hashlib.blake2b(word.encode(errors="replace"), digest_size=6) for word in name[:999])
    return sum(int.from_bytes(one.digest()) for one in digests)
