"""The paper's tables, as Markdown."""

import statistics
from collections.abc import Callable, Iterable, Mapping, Sequence

from box_keras.data import wordnet
from box_keras.graphs.closure import closure
from box_keras.graphs.hierarchy import Hierarchy
from box_keras.models import blueprint
from box_keras.models.blueprint import PAPER
from box_keras.training import settings as names
from box_keras.training.recipes.protocol_data import protocol_split
from box_keras.training.settings import Settings
from trainers.paper.cells import NUMBERS, Place, hierarchy_of
from trainers.paper.published import LATER_WORK, PUBLISHED
from trainers.paper.records import RunRecord

Runs = Mapping[Place, Sequence[RunRecord]]
"""For every cell, the records of those of its seeds that have been run."""

_DATA = {
    wordnet.HYPERNYM: "Hypernymy",
    wordnet.MERONYM: "Meronymy",
    wordnet.JOINT: "Joint",
    wordnet.MAMMALS: "Mammals",
}
_METHODS = {
    names.ANNEALED: "boxes, annealed",
    names.PAPER: "boxes, the paper's recipe",
    names.UNREGULARIZED: "boxes, no regulariser",
    blueprint.ORDER: "order embeddings",
    blueprint.POINCARE: "Poincaré",
    blueprint.CONES: "entailment cones",
    blueprint.TRANSE: "TransE",
    blueprint.COMPLEX: "ComplEx",
}
_NOT_RUN, _OWN_SPLIT, _WARNED = "not run", "†", "‡"
_OPENING = """# The paper's tables

`box-keras reproduce` wrote this page from its runs' records. A figure is test F1 in percent, at 10
numbers a node unless it says otherwise. With ± it is the mean and the standard deviation of the
seeds counted in square brackets. Published figures are in parentheses."""


def tables(runs: Runs) -> str:
    """Returns the whole page."""
    data = [name for name in _DATA if any(place.data == name for place in runs)]
    sections = {"Data": _statistics(data)}
    sections |= {_DATA[name]: _by_percent(runs, name) for name in data}
    if any(place.numbers in NUMBERS[1:] for place in runs):
        sections["Hypernymy at 0%, by numbers a node"] = _by_numbers(runs)
    if any(place.percent == 0 for place in runs):
        sections["All pairs and training time, at 0%"] = _costs(runs, data)
    parts = [f"## {title}\n\n{table}" for title, table in sections.items()]
    return "\n\n".join([_OPENING, *parts, *_footnotes(runs)]) + "\n"


def _statistics(data: list[str]) -> str:
    columns = [_sizes(hierarchy_of(name)) for name in data]
    rows = [[what, *(f"{column[what]:,}" for column in columns)] for what in columns[0]]
    return _markdown(["", *(_DATA[name].lower() for name in data)], rows)


def _sizes(hierarchy: Hierarchy) -> dict[str, int]:
    """Counts a joint hierarchy as its containment graph, and the pairs of its second relation."""
    split, relation = protocol_split(hierarchy, Settings(PAPER)), hierarchy.relations[-1]
    edges = split.train.containment_graph()
    return {
        "entities": hierarchy.n_entities,
        "nodes": hierarchy.n_nodes,
        "training edges at 0%": len(edges),
        "their closure": len(closure(edges, hierarchy.n_nodes)),
        "true dev pairs": len(split.dev[relation].true),
        "true test pairs": len(split.test[relation].true),
    }


def _by_percent(runs: Runs, data: str) -> str:
    percents = sorted({p.percent for p in runs if p.data == data and p.numbers == NUMBERS[0]})
    rows = _rows(runs, lambda method: [Place(data, percent, method) for percent in percents])
    if any(place[0::2] == (data, names.UNREGULARIZED) for place in runs):
        rows.append(["*the regulariser's worth*", *(_worth(runs, data, p) for p in percents)])
    if data == wordnet.HYPERNYM:
        for title, figures in LATER_WORK.items():
            rows.append([title, *(f"({figures[p]})" if p in figures else "" for p in percents)])
    return _markdown(["closure in training", *(f"{percent}%" for percent in percents)], rows)


def _by_numbers(runs: Runs) -> str:
    rows = _rows(runs, lambda method: [Place(wordnet.HYPERNYM, 0, method, n) for n in NUMBERS])
    return _markdown(["numbers a node", *map(str, NUMBERS)], [row for row in rows if any(row[2:])])


def _costs(runs: Runs, data: list[str]) -> str:
    rows = []
    for place in (Place(name, 0, method) for name in data for method in _METHODS):
        if records := runs.get(place):
            f1, best = (statistics.mean(r.all_pairs_f1[at] for r in records) for at in range(2))
            seconds = min(record.seconds for record in records)  # other jobs only add to a time
            epochs = records[0].metrics["epochs_run"] + records[0].settings.get(
                "pretrain_epochs", 0
            )
            figures = f"{f1:.1f}", f"{best:.1f}", f"{epochs:,}"
            rows.append([_title(place), *figures, f"{seconds:,.0f}", _machines(records)])
        elif place in runs:
            rows.append([_title(place), _NOT_RUN, *[""] * 4])
    header = ["", "all-pairs F1", "at its own threshold", "epochs", "least seconds", "on"]
    return _markdown(header, rows)


def _rows(runs: Runs, places: Callable[[str], list[Place]]) -> list[list[str]]:
    """Returns a row for each method that has a cell."""
    rows = [[title, *(_figure(runs, p) for p in places(name))] for name, title in _METHODS.items()]
    return [row for row in rows if any(row[1:])]


def _figure(runs: Runs, place: Place) -> str:
    if place not in runs:
        return ""
    scores = [record.test_f1 for record in runs[place]]
    text = f"{statistics.mean(scores):.1f}" if scores else _NOT_RUN
    if len(scores) > 1:
        text += f" ± {statistics.stdev(scores):.1f} [{len(scores)}]"
    text += _OWN_SPLIT * any(map(_lacks_published_split, runs[place]))
    text += _WARNED * any(record.notes for record in runs[place])
    return f"{text} ({PUBLISHED[place]})" if place in PUBLISHED else text


def _worth(runs: Runs, data: str, percent: int) -> str:
    both = [runs.get(Place(data, percent, name)) for name in (names.PAPER, names.UNREGULARIZED)]
    means = [statistics.mean(record.test_f1 for record in cell) for cell in both if cell]
    return f"*{means[0] - means[1]:+.1f}*" if len(means) == 2 else ""


def _footnotes(runs: Runs) -> list[str]:
    records = [record for cell in runs.values() for record in cell]
    # A warning's first sentence is the fact, and the rest is advice to whoever ran it.
    facts = {text.split(". ")[0].rstrip(".") for record in records for text in record.notes}
    notes = [f"{_WARNED} {fact}." for fact in sorted(facts)]
    if any(map(_lacks_published_split, records)):
        notes.insert(0, f"{_OWN_SPLIT} Measured on our own split, not on the published one.")
    return notes


def _lacks_published_split(record: RunRecord) -> bool:
    return record.data == wordnet.HYPERNYM and not record.published_split


def _title(place: Place) -> str:
    return f"{_DATA[place.data].lower()}: {_METHODS[place.method]}"


def _machines(records: Sequence[RunRecord]) -> str:
    """Times from different releases are not comparable, so each names its own."""
    found = {f"{record.hardware}, version {record.machine['box_keras']}" for record in records}
    return " or ".join(sorted(found))


def _markdown(header: list[str], rows: Iterable[list[str]]) -> str:
    rule = ["---", *["---:"] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, rule, *rows))
