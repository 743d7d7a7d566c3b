"""Objects that each describe an entity, and that name or contain its parents, children or parts."""

import collections
import dataclasses
from collections.abc import Iterator
from typing import Any

from box_keras.core.errors import InputError, Option
from box_keras.core.messages import listed, quoted
from box_keras.data import headers, references
from box_keras.data.draft import Draft
from box_keras.data.json import keys as json_keys
from box_keras.data.json.keys import NO_PARENT, Keys, first_text, is_record, text
from box_keras.data.lines import clean, is_number
from box_keras.data.options import ReadOptions
from box_keras.data.paths import JOINER

Entry = tuple[str, dict[str, Any]]
"""An object, after the key that it stands under if that is its name, or else `""`."""


def parse(entries: list[Entry], options: ReadOptions) -> Draft:
    """Reads the entries and all that are nested in them."""
    keys = json_keys.find([record for _, record in entries], options.roles())
    if not keys.links:
        raise InputError(
            f"No key holds a parent or children. The first object has {listed(entries[0][1], 20)}. "
            "Name them, as in `columns='id=KEY,parent=KEY'` or `columns='id=KEY,children=KEY'`."
        )
    if not options.columns and not keys.labels and (caption := _caption(entries, keys)):
        captioned = _read(entries, dataclasses.replace(keys, labels=[caption]), options)
        if any(JOINER in name for name in captioned.numbers):
            return captioned
    return _read(entries, keys, options)


def _caption(entries: list[Entry], keys: Keys) -> str | None:
    """Finds an unknown key whose texts tell apart the nested objects that share an id."""
    objects = [one for one in json_keys.objects([record for _, record in entries]) if one]
    ids = [first_text(one, keys.names[:1]) for one in objects]
    n_ids = len(set(ids) - {""})
    if n_ids == len(ids) - ids.count(""):
        return None
    for key in objects[-1]:
        texts = {text(one.get(key)) for one in objects}
        if len(texts) > n_ids + ("" in texts) and not all(is_number(one) for one in texts if one):
            return key
    return None


def _read(entries: list[Entry], keys: Keys, options: ReadOptions) -> Draft:
    draft = Draft(f"objects; {keys.phrase()}", directed=True)
    draft.warnings += keys.doubts
    mentions: list[tuple[str, str, str]] = []  # an entity, a key, and a name under that key
    places: dict[str, set[str]] = collections.defaultdict(set)
    contents: dict[str, set[tuple[str, ...]]] = collections.defaultdict(set)  # the children's ids
    pending = [(name, record, "", "") for name, record in reversed(entries)]
    used = {*keys.names, *keys.labels, *keys.definitions, *keys.obsolete, *keys.links}
    while pending:
        name, record, owner, via = pending.pop()
        for key in (key for key in record if key not in used):
            draft.unread[f"values under {quoted(key)}"] += 1
        name = _declare(draft, keys, name, record, owner)
        if owner:
            _add(draft, keys, owner, via, name)
            places[name].update([owner] * keys.links[via][1])
        nested = []
        for key in keys.links:
            for inner, value in _linked(record.get(key)):
                if not isinstance(value, dict) and not (keys.by_path and keys.links[key][1]):
                    if not _repeats_nesting(keys, key, inner, owner, via):
                        mentions.append((name, key, inner))
                elif inner or value:
                    nested.append((inner, value if isinstance(value, dict) else {}, name, key))
        pending += reversed(nested)
        below = (one for one in nested if keys.links[one[3]][1])
        if ids := tuple(first_text(one[1], keys.names) or one[0] for one in below):
            contents[name].add(ids)
    only_nested = places and not keys.by_path and {one[2] for one in mentions} <= NO_PARENT
    clashes = list(draft.second_labels) or _mere_positions(draft, places, contents)
    if clashes and only_nested and not options.columns:
        by_path = _read(entries, dataclasses.replace(keys, by_path=True), options)
        by_path.warnings.append(
            f"Some ids stand for different things: {listed(clashes, 5)}. So each "
            "entity is named by its path of ids. To merge them instead, pass "
            f"{Option('columns', 'id=' + keys.names[0])}."
        )
        return by_path
    draft.warn_of_labels()
    for entity, key, other in mentions:
        if other and keys.links[key][1] and other not in draft.numbers:
            places[other].add(entity)
    _add_mentions(draft, keys, mentions, options)
    merged = [name for name, owners in places.items() if len(owners) > 1]
    if keys.names and headers.role(keys.names[0]) == "id":  # one thing has one set of children
        merged = [name for name in merged if len(set(map(frozenset, contents[name]))) > 1]
    if merged and not options.columns and keys.names:
        draft.warnings.append(
            f"A name that stands under several parents is one entity: {listed(merged, 5)}. "
            f"To keep such namesakes apart, pass {Option('columns', 'path=' + keys.names[0])}."
        )
    return draft


def _repeats_nesting(keys: Keys, key: str, other: str, owner: str, via: str) -> bool:
    """Says whether a link names the object in which its own is nested."""
    is_inverse = bool(owner) and keys.links[key] == (keys.links[via][0], not keys.links[via][1])
    return is_inverse and other == (owner.rpartition(JOINER)[2] if keys.by_path else owner)


def _mere_positions(
    draft: Draft, places: dict[str, set[str]], contents: dict[str, set[tuple[str, ...]]]
) -> list[str]:
    """Returns numbers that are nested in themselves, or shared where children count from 1."""
    lists = (ids for name, found in contents.items() for ids in found if name)
    counts = all(id.lstrip("0") == str(at) for ids in lists for at, id in enumerate(ids, 1))
    return [
        name
        for name, owners in places.items()
        if name in owners
        or (counts and len(owners) > 1 and draft.numbers[name] not in draft.labels)
        if is_number(name)
    ]


def _declare(draft: Draft, keys: Keys, name: str, record: dict[str, Any], owner: str) -> str:
    """Records an object's entity and returns its name, which is `""` for a mere wrapper."""
    own = first_text(record, keys.names[:1])
    by_id = bool(own and name and headers.role(keys.names[0]) == "id")
    name = own if by_id else name or first_text(record, keys.names)
    if not name:
        if owner or any(record.get(key) for key, (_, down) in keys.links.items() if not down):
            raise InputError(
                f"An object{f' under {quoted(owner)}' if owner else ''} has no name: its keys are "
                f"{listed(record, 20)}. Give it one, or name the key with `columns='id=KEY'`."
            )
        return ""
    label = first_text(record, keys.labels) or (own if own != name else "")
    if keys.by_path:
        name, label = f"{owner}{JOINER}{name}" if owner else name, label or name
    obsolete = first_text(record, keys.obsolete).lower() in ("true", "1")
    draft.declare(name, label, first_text(record, keys.definitions), obsolete)
    return name


def _linked(value: Any) -> Iterator[tuple[str, Any]]:
    """Yields what a link holds: (its name or `""`, an object), or (a name, anything else)."""
    if isinstance(value, dict) and not is_record(value):
        for name, inner in value.items():
            yield clean(name), inner if isinstance(inner, dict) else {}
        return
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, list):
            raise InputError(f"A link holds a list inside a list: {quoted(str(item))}. Flatten it.")
        yield "" if isinstance(item, bool) else text(item), item


def _add(draft: Draft, keys: Keys, entity: str, key: str, other: str) -> None:
    relation, down = keys.links[key]
    draft.add(other if down else entity, relation, entity if down else other)


def _add_mentions(
    draft: Draft, keys: Keys, mentions: list[tuple[str, str, str]], options: ReadOptions
) -> None:
    """Adds the links that give only a name, which may also mean that there is no parent."""
    ids = set(draft.numbers)
    upward = (other for _, key, other in mentions if not keys.links[key][1])
    meant = references.resolve(
        upward, ids, records=True, no_parent=options.no_parent, warnings=draft.warnings
    )
    for entity, key, other in mentions:
        if entity and other:
            for one in (other,) if keys.links[key][1] else meant.get(other, (other,)):
                _add(draft, keys, entity, key, one)
