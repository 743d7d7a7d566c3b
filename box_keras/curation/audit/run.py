"""`audit`."""

import os
import re
import warnings

import numpy as np

from box_keras.core import checks
from box_keras.core.errors import DataWarning, InputError
from box_keras.curation.audit.cache import FindingsCache
from box_keras.curation.audit.findings import Findings, Judged
from box_keras.curation.audit.judge import Judge
from box_keras.curation.lists.decisions import rejected_changes
from box_keras.curation.parents.evidence import Evidence
from box_keras.curation.parents.ranker import in_one_thread
from box_keras.curation.parents.structure import Structure
from box_keras.curation.parents.texts import Encoder, Progress, Texts
from box_keras.graphs.hierarchy import Hierarchy, check_hierarchy
from box_keras.space.base import Space
from box_keras.text.encoder import MissingExtraError, TextEncoder
from box_keras.text.files import DEFAULT_ENCODER
from box_keras.text.spelling import spelled
from box_keras.text.terms import terms_of

_PART_OF = "part_of"
_FEWEST_FACTS = 100  # for scores that mean what they say
_ENOUGH = 0.2  # the share of entities that must have words, for the texts to count
_WORD = re.compile(r"(?<![\w:])(?:[^\W\d_]{3,}|[^\W\d_\0-\x7f]+)(?!\w|[:. -]?\d{3})")


def audit(
    space: Space | Hierarchy,
    encoder: str | os.PathLike[str] | Encoder | None = DEFAULT_ENCODER,
    *,
    decisions: str | os.PathLike[str] | None = None,
    seed: int = 0,
    cache: bool = True,
    progress: Progress | None = None,
) -> Findings:
    """Looks for wrong and missing facts in the first relation, usually `is_a`, and in `part_of`.

    It learns the hierarchy's own habits, and judges each fact as if it were not stated. So it finds
    slips, and not matters of judgement. In a sound hierarchy it may find nothing.

    >>> kinds = ["tea", "soup", "cake", "juice", "bread", "wine", "salad", "sauce"]
    >>> sorts = ["apple", "lemon", "ginger", "plum", "mint", "nut", "rice", "herb", "pear", "lime"]
    >>> facts = {f"{sort} {kind}": kind for kind in kinds for sort in sorts}
    >>> facts |= {name: "food" for name in kinds} | {f"hot {name}": name for name in kinds}
    >>> facts |= {f"cold {name}": name for name in kinds} | {"mint tea": "soup"}
    >>> (doubt,) = audit(Hierarchy.from_edges(facts.items()), None, cache=False).doubtful()
    >>> doubt.head, doubt.tail, doubt.instead
    ('mint tea', 'soup', 'tea')

    Args:
        space: A model, or just its hierarchy: fitted boxes repeat every stated fact, so they are
            no evidence.
        encoder: What `TextEncoder` takes, or any function from a list of texts to unit vectors.
            With `None`, only spelling and structure count.
        decisions: An earlier decisions file. What it rejects is not suggested again.
        seed: Picks the folds, the examples and the first weights.
        cache: Whether to keep the first findings beside the texts' vectors, and to use kept ones.
            Those from a function as the encoder are never kept.
        progress: Called with a stage's name, and its steps done and to do.
    """
    hierarchy = space.hierarchy if isinstance(space, Space) else space
    check_hierarchy("audit", hierarchy)
    seed, tell = checks.whole("seed", seed, least=0), progress or (lambda *_: None)
    wanted = dict.fromkeys([hierarchy.relations[0], *({_PART_OF} & set(hierarchy.relations))])
    counts = {name: count for name in wanted if (count := len(hierarchy.edges(name)))}
    if not counts:
        raise InputError(f"There is no {' or '.join(wanted)} fact to audit. Check with describe.")
    rejected = rejected_changes(decisions, hierarchy) if decisions else set()
    encode, notes = _encoder(hierarchy, encoder, tell)
    notes += [
        f"There are only {count} {name} facts to learn from, so their scores are rough."
        for name, count in counts.items()
        if count < _FEWEST_FACTS
    ]
    for note in notes:
        warnings.warn(note, DataWarning, stacklevel=2)

    @in_one_thread
    def judge() -> Judged:
        texts, judged = Texts(hierarchy, encode), Judged({}, [], [])
        readings, is_foreign = texts.of_entities(tell), _is_foreign(hierarchy)
        for name in counts:
            told = _of_relation(tell, name)
            evidence = Evidence(texts, Structure(hierarchy, name), seed)
            judged.judges[name] = Judge(evidence, readings, seed, told)
            doubts, gaps = judged.judges[name].verdicts(is_foreign, told)
            judged.doubts.extend((one, name) for one in doubts)
            judged.gaps.extend((one, name) for one in gaps)
        return judged

    known = encode.digest if isinstance(encode, TextEncoder) else encode is spelled and "spelling"
    kept = FindingsCache(hierarchy, known, seed) if cache and known else None
    return Findings(hierarchy, counts, notes, judge, kept, rejected)


def _of_relation(progress: Progress, relation: str) -> Progress:
    return lambda stage, done, total: progress(f"{relation}: {stage}", done, total)


def _encoder(
    hierarchy: Hierarchy, given: str | os.PathLike[str] | Encoder | None, progress: Progress
) -> tuple[Encoder, list[str]]:
    """Returns the encoder, and a note if it is not the one that was asked for."""
    if given is None or callable(given):
        return given or spelled, []
    if _has_words(hierarchy).mean() <= _ENOUGH:
        cause = "Most entities have only an id, and no label or definition."
    else:
        try:
            return TextEncoder(given, lambda done, total: progress("texts", done, total)), []
        except MissingExtraError as error:
            cause = f"{error}."
    return spelled, [f"The audit works from structure and spelling alone. {cause}"]


def _has_words(hierarchy: Hierarchy) -> np.ndarray:
    """Tells names from ids such as `GO:0008150`, `n17` and `4.2`."""
    return np.array([bool(_WORD.search(term.text)) for term in terms_of(hierarchy)])


def _is_foreign(hierarchy: Hierarchy) -> np.ndarray:
    """Among labelled entities, a bare id is one of another file. Nothing here can judge it."""
    has_label = np.array(list(map(bool, hierarchy.labels)))
    return ~has_label & ~_has_words(hierarchy) & (has_label.mean() > _ENOUGH)
