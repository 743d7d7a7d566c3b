"""`write_report`: the contents, the scripts and the style, joined into one file."""

import base64
import hashlib
import html
import json
import os
import string
from pathlib import Path
from typing import TYPE_CHECKING

from box_keras.core import checks
from box_keras.core.outputs import FileKind, Output, opening
from box_keras.core.storage import check_local
from box_keras.views.plots.selection import boxes_of

if TYPE_CHECKING:
    from box_keras.curation.page.review import Audited, Review
    from box_keras.curation.page.selection import Selection
    from box_keras.space.boxes import BoxSpace

MAX_ENTITIES = 20_000
_MOST_SEARCHED = 100_000

_ASSETS = Path(__file__).parent / "assets"
_SCRIPTS = (
    *("columns", "model", "elements", "search", "finder", "scene", "picture"),
    *("overview", "entity", "why", "errors"),
    *("journal", "queue", "decisions", "earlier", "outcome", "download", "card", "review", "main"),
)

_MARK = b'<script id="data" type="application/json">{"about":'
PAGE = FileKind("a page from report", ("html", "htm"), lambda path: _MARK in opening(path, 1 << 16))


def write_report(
    space: "BoxSpace",
    path: str | os.PathLike[str],
    *,
    root: str | None = None,
    max_entities: int = MAX_ENTITIES,
    title: str | None = None,
    findings: "Audited | None" = None,
    proposals: str | os.PathLike[str] | None = None,
    decisions: str | os.PathLike[str] | None = None,
) -> int:
    """Writes a page that needs no server and no network. Returns how many entities have boxes.

    >>> import box_keras
    >>> pets = box_keras.Hierarchy.from_edges([("dog", "pet"), ("cat", "pet")])
    >>> write_report(box_keras.fit(pets), "pets.html")
    3

    Args:
        space: The model.
        path: The HTML file. It may replace an earlier page, but nothing else.
        root: Show only this entity, with its descendants and its ancestors.
        max_entities: Of more than this many, the upper levels get their boxes and the model's
            answers. Unless it is lowered, 100,000 in all get their texts and stated facts.
        title: By default, the title or the name of the data.
        findings: What `audit` returns. Up to 200 doubtful and 200 missing facts are reviewed.
        proposals: A file that the command `place` wrote. Its new terms are reviewed too.
        decisions: An earlier decisions file. What it rejects stays out of the queue, and the
            page's download repeats it.
    """
    from box_keras.curation.lists.decisions import read_decisions
    from box_keras.curation.lists.proposals import read_proposals
    from box_keras.curation.page.review import Review
    from box_keras.curation.page.selection import Selection

    check_local(path)
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    output = Output(path, PAGE)
    most, data = checks.whole("max_entities", max_entities), boxes_of(space).hierarchy
    searched = most if most < MAX_ENTITIES else max(most, _MOST_SEARCHED)
    chosen = Selection.of(data, root, most, searched)
    terms = [] if proposals is None else read_proposals(proposals, data)
    earlier = [] if decisions is None else read_decisions(decisions)
    write_page(space, output, chosen, Review(data, chosen.shown, findings, terms, earlier), title)
    return len(chosen.boxed)


def write_page(
    space: "BoxSpace", output: Output, chosen: "Selection", review: "Review", title: str | None
) -> None:
    """Writes the page for entities that have been chosen."""
    from box_keras.curation.page.contents import contents

    data = space.hierarchy
    space.refresh()
    text = json.dumps(contents(space, chosen, review), separators=(",", ":"), allow_nan=False)
    script = "\n".join(['"use strict";', *(_asset(f"{name}.js") for name in _SCRIPTS)])
    page = string.Template(_asset("page.html")).substitute(
        title=html.escape(title or data.title or data.source or "Box embeddings"),
        style=_asset("page.css"),
        data=text.replace("<", "\\u003c"),  # so that no name can end the element that holds it
        script=script,
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    with output.open() as file:
        file.write(page.encode())


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")
