"""`write_report`: the contents, the scripts and the style, joined into one file."""

import base64
import hashlib
import html
import json
import os
import string
from pathlib import Path
from typing import TYPE_CHECKING

from box_keras import checks
from box_keras.storage import write_whole
from box_keras.views.plots.source import boxes_of

if TYPE_CHECKING:
    from box_keras.space.boxes import BoxSpace

MAX_ENTITIES = 20_000

_ASSETS = Path(__file__).parent / "assets"
_SCRIPTS = "model.js", "elements.js", "scene.js", "picture.js", "views.js", "search.js", "main.js"


def write_report(
    space: "BoxSpace",
    path: str | os.PathLike[str],
    *,
    root: str | None = None,
    max_entities: int = MAX_ENTITIES,
    title: str | None = None,
) -> int:
    """Writes a page that needs no server and no network. Returns how many entities it shows.

    Args:
        space: The model.
        path: The HTML file.
        root: Show only this entity, with its descendants and its ancestors.
        max_entities: Of more than this many, the upper levels are shown.
        title: By default, the name of the data.
    """
    from box_keras.views.report.contents import contents, shown_entities

    most = checks.whole("max_entities", max_entities)
    shown = shown_entities(boxes_of(space).hierarchy, most, root)
    space.refresh()
    data = json.dumps(contents(space, shown, root), separators=(",", ":"), allow_nan=False)
    script = "\n".join(['"use strict";', *map(_asset, _SCRIPTS)])
    page = string.Template(_asset("page.html")).substitute(
        title=html.escape(title or space.hierarchy.source or "Box embeddings"),
        style=_asset("page.css"),
        data=data.replace("<", "\\u003c"),  # so that no name can end the element that holds it
        script=script,
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    write_whole(Path(path), page)
    return len(shown)


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")
