"""The first findings of an audit, kept on disk until anything that they depend on changes."""

import contextlib
import hashlib
import json
import warnings
from typing import Any

import box_keras
from box_keras.core.errors import DataWarning, InputError
from box_keras.core.storage import read_record
from box_keras.curation.parents.ranker import prior_weights
from box_keras.graphs.hierarchy import Hierarchy
from box_keras.text.cache_folder import LIMIT, cache_folder, using

FORMAT_VERSION = 2
"""Raise it with any change to the findings, or files from the same release would be served."""

Rows = list[Any]


class FindingsCache:
    """One audit's file. `settings` are all that matters besides the hierarchy, as JSON values."""

    def __init__(self, hierarchy: Hierarchy, *settings: object, limit: int = LIMIT) -> None:
        texts = hierarchy.names, hierarchy.labels, hierarchy.definitions, hierarchy.synonyms
        facts = [(name, hierarchy.edges(name).tolist()) for name in hierarchy.relations]
        method = FORMAT_VERSION, box_keras.__version__, prior_weights("facts"), settings
        digest = hashlib.sha256(json.dumps([texts, facts, method]).encode()).hexdigest()
        self._path = cache_folder() / f"audit-{digest[:32]}.json"
        self._limit = limit

    def get(self) -> tuple[Rows, Rows] | None:
        """Returns the doubtful and the missing facts, unless the file is absent or damaged."""
        with contextlib.suppress(OSError, InputError):
            if self._path.exists():
                with using(self._path, self._limit):
                    return read_record(
                        self._path, FORMAT_VERSION, lambda doubts, gaps: (doubts, gaps)
                    )
        return None

    def put(self, doubts: Rows, gaps: Rows) -> None:
        record = {"format_version": FORMAT_VERSION, "doubts": doubts, "gaps": gaps}
        try:
            with using(self._path, self._limit):
                self._path.write_text(json.dumps(record))  # in place, so that it stays private
        except OSError as error:
            text = f"The findings are not cached ({error}). Set BOX_KERAS_CACHE to another folder."
            warnings.warn(text, DataWarning, stacklevel=4)
