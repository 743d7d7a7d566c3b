"""Lists the facts that are probably wrong, each with a better parent, and those probably missing.

  box-keras audit --model_dir=DIR --limit=20
  box-keras audit --model_dir=DIR --min_score=0.5 --csv > decisions.csv

A score is a probability, and a sound hierarchy may get two empty lists.
The CSV has one change a row. In its column decision, write accepted
beside those that you want, and pass it to apply or extend.
Without the text extra, only structure and spelling count. The findings are cached.
"""

import contextlib
import json
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from absl import flags

import box_keras
from box_keras.core import checks
from box_keras.space.export.versions import newest
from trainers.command import Command, required
from trainers.flag import Flag
from trainers.model_flags import MODEL_DIR, load_model
from trainers.output import CSV, Row, print_rows, style_of
from trainers.place import ENCODER
from trainers.progress_bar import ProgressBar

if TYPE_CHECKING:
    from box_keras.graphs.hierarchy import Hierarchy

_ENDS = ("head", "tail", "instead")
_SHOWN = ("score", "head", "relation", "tail", "instead", "why")
_DECISIONS = (
    "action",
    "head",
    "relation",
    "tail",
    "decision",
    "head_label",
    "tail_label",
    "score",
    "why",
)

FLAGS = (
    MODEL_DIR,
    Flag("limit", int, "The most doubtful facts, and the most missing ones.", 20, least=1),
    Flag("min_score", float, "Leave out what scores less.", 0.1),
    ENCODER._replace(help=f"{ENCODER.help} Or none, for structure and spelling alone."),
    Flag("decisions", str, "An earlier decisions file. What it rejects is left out."),
    Flag("seed", int, "Picks the examples and the first weights.", 0, least=0),
    CSV._replace(help="Print a decisions file: action, head, relation, tail, and the reasons."),
)


def run(values: flags.FlagValues, _: list[str]) -> None:
    style = style_of(values)
    least = checks.positive("min_score", values.min_score, or_zero=True, most=1)
    newest(required(values, "model_dir"))
    data = load_model(values).hierarchy
    encoder = None if values.encoder == "none" else values.encoder
    with contextlib.closing(ProgressBar()) as bar:
        found = box_keras.audit(
            data,
            encoder,
            decisions=values.decisions,
            seed=values.seed,
            progress=bar.show,
        )
    lists = {
        "doubtful": [one._asdict() for one in found.doubtful(values.limit, min_score=least)],
        "missing": [one._asdict() for one in found.missing(None, values.limit, min_score=least)],
    }
    labels = dict(zip(data.names, data.labels, strict=True))
    if style in ("json", "csv") and not any(lists.values()):
        print(f"Nothing scores {least:g} or more, so there is nothing to review.", file=sys.stderr)
    if style == "json":
        print(json.dumps(lists, indent=2))
    elif style == "csv":
        rows = [
            row | {f"{end}_label": labels[row[end]] for end in _ENDS[:2]} | {"decision": ""}
            for row in _decisions(data, **lists)
        ]
        print_rows(_DECISIONS, rows, style)
    else:
        for title, rows in lists.items():
            if rows:
                print(f"{title.capitalize()}:")
                print_rows(_SHOWN, [_for_people(row, labels) for row in rows])
            else:
                print(f"{title.capitalize()}: none scores {least:g} or more.")


def _decisions(data: "Hierarchy", doubtful: list[Row], missing: list[Row]) -> Iterator[Row]:
    """Yields each change once. A better parent is added right below the removal."""
    changes, removed = [], set()
    for row in doubtful:
        if (row["head"], row["relation"], row["instead"]) in removed:
            continue  # it was doubted because of another parent, which goes
        removed.add((row["head"], row["relation"], row["tail"]))
        changes.append(row | {"action": "remove"})
        if row["instead"] is not None:
            changes.append(row | {"action": "add", "tail": row["instead"]})
    known = {(name, *pair) for name in data.relations for pair in data.named(data.edges(name))}
    for row in [*changes, *(row | {"action": "add"} for row in missing)]:
        fact = row["relation"], row["head"], row["tail"]
        if row["action"] == "remove" or fact not in known:
            known.add(fact)
            yield row


def _for_people(row: Row, labels: dict[str, str]) -> Row:
    ids = {end: row.get(end) or "" for end in _ENDS}
    named = {end: f"{labels[id]} ({id})" if labels.get(id) else id for end, id in ids.items()}
    return row | named | {"score": f"{row['score']:.2f}"}


COMMAND = Command(__doc__, FLAGS, run)

if __name__ == "__main__":
    COMMAND.main()
