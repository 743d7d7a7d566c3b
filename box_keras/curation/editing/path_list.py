"""Changes to a list of paths. An entity that moves takes the lines of its descendants along."""

import collections
import functools
import re

from box_keras.core.messages import quoted
from box_keras.curation.editing.changes import Changes
from box_keras.curation.editing.document import Document
from box_keras.data.lines import clean
from box_keras.data.paths import JOINER, PathList

Route = tuple[str, ...]

_ONE_PARENT = "A path without an id has one parent. Remove its present one in the same file."


def edit_paths(
    document: Document, listed: PathList, changes: Changes, notes: list[str]
) -> dict[str, str]:
    """Returns the new name of each entity that is named by its path, or is new.

    Args:
        notes: Gets what the user should check.
    """
    given = {path: id for path, id in zip(listed.paths[::-1], listed.ids[::-1], strict=True) if id}
    starts = dict.fromkeys(one[:n] for one in listed.paths for n in range(1, len(one) + 1))
    names = {path: given.get(path) or JOINER.join(path) for path in starts}
    homes = {name: path for path, name in reversed(names.items())}
    parents: dict[tuple[str, str | None], str | None] = {}  # by the entity and its old parent
    further, dropped = [], set()
    left = dict(changes.after.named(changes.after.edges()))
    for move in changes.moves():
        head, new = move.row.head, move.new and move.new.tail
        key = head, move.old and move.old.tail
        if not new and head in left:  # what lay below this path moves to another of its paths
            parents[key] = left[head]
            dropped.add(key)
        elif key not in parents and (move.old or len(homes.get(head, ())) < 2):
            parents[key] = new
        elif homes.get(head) in given or (given and head in changes.new):
            further.append((head, new))
        else:
            raise move.row.refusal(_ONE_PARENT)

    def home(name: str | None) -> Route:
        if name in changes.new:
            above = home(parents.get((name, None)))
            own = name.removeprefix(f"{parents.get((name, None))}{JOINER}")
            return (*above, changes.label(name) or own)
        return moved(homes[name]) if name else ()

    @functools.cache
    def moved(path: Route) -> Route:
        key = names[path], names.get(path[:-1])
        above = home(parents[key]) if key in parents else path[:-1] and moved(path[:-1])
        return (*above, path[-1])

    text = "\n".join(listed.texts[:300])
    joiner = max(
        re.findall(rf" *{re.escape(listed.separator)} *", text) or [JOINER], key=text.count
    )
    for row in (one for name, one in changes.new.items() if joiner in home(name)[-1]):
        raise row.refusal(
            f"Its name, {quoted(home(row.head)[-1])}, would be read as a path. "
            f"Give it a name without {listed.separator!r}."
        )
    numbered = list(zip(listed.numbers, listed.ids, listed.texts, listed.paths, strict=True))
    leads = (_parts(document.lines[n], t)[0].partition(id)[2] for n, id, t, _ in numbered if id)
    lead, spelt, has_quotes = next(leads, ""), dict[str, str](), False
    for number, _, written, _ in reversed(numbered):
        _, levels, is_quoted = _parts(document.lines[number], written)
        has_quotes |= is_quoted
        if levels != written:
            spelt |= {clean(one): one.strip(" ") for one in levels.split(listed.separator)}

    def line(before: str, path: Route, is_quoted: bool = False) -> str:
        """Spells the levels as the file does. A spreadsheet's column needs its quotes."""
        text = before + joiner.join(spelt.get(level, level) for level in path)
        is_quoted |= has_quotes and bool(re.search('[,;"]', text))
        return '"' + text.replace('"', '""') + '"' if is_quoted else text

    for number, _, written, path in numbered:
        if path and (names[path], names.get(path[:-1])) in dropped:
            del document.lines[number]
        elif path and moved(path) != path:
            before, _, is_quoted = _parts(document.lines[number], written)
            document.lines[number] = line(before, moved(path), is_quoted)
    # A level that had no line of its own needs one if its last child has left.
    kept = {one[:n] for one in map(moved, filter(None, listed.paths)) for n in range(len(one) + 1)}
    lines = [("", moved(path)) for path in starts if moved(path) not in kept]
    lines += [(name, home(name)) for name in changes.new]
    owners = {moved(path): id for path, id in given.items()} | {home(x): x for x in changes.new}
    children = collections.defaultdict(list)
    for path in owners:
        children[path[:-1]].append(path)
    for head, parent in further:
        top, above = home(head), home(parent)
        branch = [top] * (top in owners)  # a level without an id cannot be copied
        for path in branch:
            branch += children[path]
        lines += [(owners[path], (*above, *path[len(top) - 1 :])) for path in branch]
        notes.append(
            f"{quoted(head)} has a second parent, so it and its branch now have two lines each. To "
            "move it instead, also remove its present parent."
        )
    ends = {moved(path)[:n]: at for at, *_, path in numbered if path for n in range(len(path) + 2)}
    for id, path in sorted(lines, key=lambda line: line[1]):
        ends[path] = ends.get(path[:-1], listed.numbers[-1])
        document.insert(ends[path], line((id + lead) * bool(id and given), path))
    places = {(name, moved(path)) for path, name in names.items()}
    uses = collections.Counter([*(path for _, path in places), *map(home, changes.new)])
    for row in (one for one in [*changes.added, *changes.removed] if uses[home(one.head)] > 1):
        raise row.refusal("Two entities would have the same path. Rename one first.")
    renamed = {name: JOINER.join(home(name)) for name, path in homes.items() if path not in given}
    return renamed | {name: JOINER.join(home(name)) for name in changes.new if not given}


def _parts(line: str, path: str) -> tuple[str, str, bool]:
    """Returns what precedes a line's path, the path as it is spelt, and whether it has quotes."""
    if is_quoted := line.strip().startswith('"') and not clean(line).endswith(path):
        line = line.strip()[1:-1].replace('""', '"')
    start = len(line) - len(line.lstrip()) + len(clean(line)) - len(path)
    return line[:start], line[start:].rstrip(), is_quoted
