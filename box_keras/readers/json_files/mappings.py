"""JSON whose keys are the entities' names."""

from typing import Any

from box_keras.errors import InputError
from box_keras.graphs.hierarchy import IS_A
from box_keras.readers import references
from box_keras.readers.draft import Draft
from box_keras.readers.json_files.keys import text
from box_keras.readers.options import ReadOptions
from box_keras.readers.text import clean


def parse(document: Any, options: ReadOptions) -> Draft:
    """Reads `{"dog": "animal"}`, or `{"animal": {"dog": ["pug"], "cat": {}}}`."""
    if options.columns:
        raise InputError("--columns names keys, but the keys of this file are the entities' names.")
    if isinstance(document, list) or any(isinstance(v, dict | list) for v in document.values()):
        return _children(document)
    return _parents(document, options)


def _parents(document: dict[str, Any], options: ReadOptions) -> Draft:
    draft = Draft("each key is a child, and its value is the parent")
    pairs = [(child, text(parent)) for key, parent in document.items() if (child := clean(key))]
    meant = references.resolve(
        (parent for _, parent in pairs),
        dict(pairs),
        records=False,
        no_parent=options.no_parent,
        warnings=draft.warnings,
    )
    for child, parent in pairs:
        draft.declare(child)
        for one in meant.get(parent, (parent,)):
            draft.add(child, IS_A, one)
    return draft


def _children(document: Any) -> Draft:
    draft = Draft("each key is a parent, and its value holds the children")
    pending = [("", document)]
    while pending:
        parent, value = pending.pop()
        if isinstance(value, list):
            pending += [(parent, item) for item in reversed(value)]
        elif isinstance(value, str):
            pending.append((parent, {value: None}))
        elif isinstance(value, dict):
            for name, inner in zip(map(clean, value), value.values(), strict=True):
                if name:
                    draft.declare(name)
                    pending.append((name, inner))
                if name and parent:
                    draft.add(name, IS_A, parent)
    return draft
