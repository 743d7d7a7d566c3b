"""What an export keeps in `assets.extra`, for `load`. No signature reads any of it.

box_keras.json      format_version, the data's source, format, title and version, relations and
                    thresholds, architecture, settings, metrics, k, and the digest of the graph
hierarchy.json.gz   names, labels, definitions, each relation's stated edges as a flat list of head
                    and tail numbers, and by id any synonyms and alternative ids, and obsolete ids
encoder/            a classifier's text encoder, as `TextEncoder.save` writes it
"""

import dataclasses
import gzip
import hashlib
import json
from pathlib import Path, PurePath
from typing import Any

import box_keras
from box_keras.core import checks
from box_keras.graphs.edges import as_edges
from box_keras.graphs.hierarchy import Hierarchy
from box_keras.graphs.texts import by_id
from box_keras.models.blueprint import CLASSIFIER
from box_keras.space.export.versions import GRAPH_FILE
from box_keras.text.encoder import TextEncoder

FORMAT_VERSION = 2
"""Covers both files, and the weights' name and meaning. Format 1 has no title, no version of the
data, no synonyms and no alternative ids. The data's format and its obsolete ids are optional."""

EXTRA, WARM_UP = "assets.extra", "tf_serving_warmup_requests"
_SUMMARY, _HIERARCHY, _ENCODER = "box_keras.json", "hierarchy.json.gz", "encoder"
_INPUT_PATHS = {"data", "sets", "valid", "split_dir", "examples", "unlabelled", "encoder"}
_OUTPUT_PATHS = {"export_dir", "run_dir"}


@dataclasses.dataclass(frozen=True)
class Record:
    """Everything about a model but its weights."""

    hierarchy: Hierarchy
    thresholds: dict[str, float]
    architecture: dict[str, Any]
    settings: dict[str, Any]
    metrics: dict[str, Any]
    k: int
    encoder: TextEncoder | None = None

    def write(self, version_dir: Path) -> None:
        data, folder = self.hierarchy, version_dir / EXTRA
        summary = {
            "format_version": FORMAT_VERSION,
            "box_keras_version": box_keras.__version__,
            "data": data.source,
            "data_format": data.format,
            "data_title": data.title,
            "data_version": data.version,
            "relations": [
                {
                    "name": name,
                    "transitive": name in data.transitive,
                    "threshold": self.thresholds.get(name),
                }
                for name in data.relations
            ],
            "architecture": self.architecture,
            "settings": _without_folders(self.settings),
            "metrics": self.metrics,
            "k": self.k,
            "graph_sha256": _graph_digest(version_dir),
        } | ({"encoder_digest": self.encoder.digest} if self.encoder else {})
        entities = {
            "names": data.names,
            "labels": data.labels,
            "definitions": data.definitions,
            "synonyms": by_id(data.names, data.synonyms),
            "alternative_ids": by_id(data.names, data.alternative_ids),
            "obsolete": data.obsolete,
            "edges": {name: data.edges(name).ravel().tolist() for name in data.relations},
        }
        folder.mkdir(exist_ok=True)
        (folder / _SUMMARY).write_text(json.dumps(summary, indent=2) + "\n")
        packed = gzip.compress(json.dumps(entities, separators=(",", ":")).encode(), 6, mtime=0)
        (folder / _HIERARCHY).write_bytes(packed)
        if self.encoder:
            self.encoder.save(folder / _ENCODER)

    @classmethod
    def read(cls, version_dir: Path) -> "Record":
        summary = read_summary(version_dir)
        checks.stored_format(version_dir, summary["format_version"], FORMAT_VERSION)
        if summary["graph_sha256"] != _graph_digest(version_dir):
            raise ValueError(f"{GRAPH_FILE} is not the file that was exported")
        entities = json.loads(gzip.decompress((version_dir / EXTRA / _HIERARCHY).read_bytes()))
        relations = summary["relations"]
        hierarchy = Hierarchy(
            entities["names"],
            {row["name"]: as_edges(entities["edges"][row["name"]]) for row in relations},
            transitive=[row["name"] for row in relations if row["transitive"]],
            labels=entities["labels"],
            definitions=entities["definitions"],
            synonyms=entities.get("synonyms") or None,
            alternative_ids=entities.get("alternative_ids") or None,
            source=summary["data"],
            title=summary.get("data_title", ""),
            version=summary.get("data_version", ""),
            format=summary.get("data_format", ""),
            obsolete=entities.get("obsolete"),
        )
        thresholds = {row["name"]: row["threshold"] for row in relations if row["threshold"]}
        rest = (summary[key] for key in ("architecture", "settings", "metrics", "k"))
        record = cls(hierarchy, thresholds, *rest)
        if record.architecture["model"] != CLASSIFIER:
            return record
        encoder = TextEncoder(version_dir / EXTRA / _ENCODER)
        if encoder.digest != summary["encoder_digest"]:
            raise ValueError("its encoder is not the one that was exported")
        return dataclasses.replace(record, encoder=encoder)


def read_summary(version_dir: Path) -> dict[str, Any]:
    return json.loads((version_dir / EXTRA / _SUMMARY).read_text())


def _without_folders(settings: dict[str, Any]) -> dict[str, Any]:
    """An export is passed around, so of each path it keeps only the last part."""
    kept = {name: value for name, value in settings.items() if name not in _OUTPUT_PATHS}
    for name in kept.keys() & _INPUT_PATHS:
        kept[name] = PurePath(kept[name]).name
    return kept | ({"flags": _without_folders(kept["flags"])} if "flags" in kept else {})


def _graph_digest(version_dir: Path) -> str:
    """`load` does not run the graph, but must not pass an export that a server would refuse."""
    with (version_dir / GRAPH_FILE).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
