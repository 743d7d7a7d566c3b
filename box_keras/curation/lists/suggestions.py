"""The changes that `apply` and `extend` take: a decisions file, or the proposals of `place`."""

import os

from box_keras.core import checks
from box_keras.core.errors import InputError
from box_keras.curation.lists import decisions, proposals
from box_keras.curation.lists.decisions import Decision
from box_keras.data.lists.records import rows_if_any
from box_keras.graphs.hierarchy import Hierarchy


def has_changes(path: str | os.PathLike[str], encoding: str | None = None) -> bool:
    """Says whether a file has the columns of either kind."""
    return any(_has_columns(path, kind.NEEDED, encoding) for kind in (decisions, proposals))


def read_changes(
    path: str | os.PathLike[str],
    onto: Hierarchy,
    encoding: str | None = None,
    accept_above: float | None = None,
) -> list[Decision]:
    """Reads either kind, and refuses a file in which nobody has decided anything.

    Args:
        accept_above: Also accepts the undecided suggestions whose score is at least this.
    """
    if accept_above is not None:
        checks.positive("accept_above", accept_above, or_zero=True, most=1)
    if _has_columns(path, proposals.NEEDED, encoding):
        terms = proposals.read_proposals(path, onto, encoding)
        rows = proposals.as_decisions(path, terms, onto, accept_above)
    else:
        rows = decisions.read_decisions(path, encoding, accept_above)
    if accept_above is None and all(row.is_accepted is None for row in rows):
        raise InputError(
            f"{path}: Nobody has reviewed these suggestions, so nothing was changed. In a column "
            "named decision, write accepted beside those that you want. Or take all from some "
            "score up, as with `accept_above=0.9`."
        )
    return rows


def _has_columns(
    path: str | os.PathLike[str], names: tuple[str, ...], encoding: str | None
) -> bool:
    rows = rows_if_any(path, names, names, encoding)
    return bool(rows) and rows[0][1].keys() >= set(names)
