"""Evidence from spelling: "grand piano" ends in "piano", and its definition names a piano."""

import collections

import numpy as np

from box_keras.data.text.terms import Term, words

_LONGEST_NAME, _OPENING = 4, 30  # words
_SHORTEST_ENDING = 4  # letters
_MOST_NAMESAKES = 20


class Wording:
    """An index of the entities' names."""

    def __init__(self, terms: list[Term]) -> None:
        self._words = [words(term.name) for term in terms]
        self._named: dict[tuple[str, ...], list[int]] = collections.defaultdict(list)
        self._ending: dict[tuple[str, ...], list[int]] = collections.defaultdict(list)
        for entity, name in enumerate(self._words):
            self._named[name].append(entity)
            self._ending[name[-1:]].append(entity)

    def mentions(self, term: Term) -> dict[int, np.ndarray]:
        """Returns the entities that a term names, each with five marks.

        They are: it ends the name; is elsewhere in it; ends its last word; is in the definition;
        and how early it is there.
        """
        found: dict[int, np.ndarray] = collections.defaultdict(lambda: np.zeros(5))

        def mark(name: tuple[str, ...], column: int, value: float) -> None:
            for entity in self._named.get(name, [])[:_MOST_NAMESAKES]:
                found[entity][column] = max(found[entity][column], value)

        name, definition = words(term.name)[-_OPENING:], words(term.definition)[:_OPENING]
        for start, stop in _spans(len(name)):
            if stop - start < len(name):
                mark(name[start:stop], int(stop < len(name)), np.sqrt(stop - start))
        for word in name[-1:]:
            for start in range(max(len(word) - _OPENING, 1), len(word) - _SHORTEST_ENDING + 1):
                mark((word[start:],), 2, 1.0)
        for start, stop in _spans(len(definition)):
            mark(definition[start:stop], 3, np.sqrt(stop - start))
            mark(definition[start:stop], 4, np.exp(-start / 4))
        return dict(found)

    def same_ending(self, term: Term) -> np.ndarray:
        """Returns the entities whose name has the same last word."""
        return np.array(self._ending.get(words(term.name)[-1:], []), dtype=int)


def _spans(length: int) -> list[tuple[int, int]]:
    return [
        (start, stop)
        for start in range(length)
        for stop in range(start + 1, min(start + _LONGEST_NAME, length) + 1)
    ]
