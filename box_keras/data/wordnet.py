"""The WordNet 3.0 noun hierarchies that ship with the package.

`wordnet_data/nouns.tsv.xz` has one line a noun synset, less the root `entity.n.01`: its name, the
line numbers of its hypernyms and instance hypernyms, and those of its part and substance meronyms.
In the same order, `definitions.txt.xz` has their definitions, and `synonyms.tsv.xz` their further
lemmas. `scripts/build_wordnet.py` writes them, and `wordnet_data/LICENSE` is WordNet's notice.
"""

import functools
import lzma
from pathlib import Path

import numpy as np

from box_keras.core.errors import InputError
from box_keras.graphs.edges import as_edges
from box_keras.graphs.hierarchy import IS_A, Hierarchy

NOUNS_FILE = Path(__file__).parent / "wordnet_data" / "nouns.tsv.xz"
DEFINITIONS_FILE = NOUNS_FILE.with_name("definitions.txt.xz")
SYNONYMS_FILE = NOUNS_FILE.with_name("synonyms.tsv.xz")
N_SYNSETS = 117_659  # of all parts of speech
PREFIX = "wordnet:"
HYPERNYM, MERONYM, JOINT, MAMMALS, ARTIFACTS = DATASETS = (
    "wordnet:hypernym",
    "wordnet:meronym",
    "wordnet:joint",
    "wordnet:mammals",
    "wordnet:artifacts",
)
_BRANCH_ROOTS = {MAMMALS: "mammal.n.01", ARTIFACTS: "artifact.n.01"}


def read_wordnet(dataset: str) -> Hierarchy:
    """Returns one of `DATASETS`."""
    if dataset not in DATASETS:
        raise InputError(f"Unknown data set {dataset!r}. Choose from: {', '.join(DATASETS)}.")
    rows = [line.split("\t") for line in _lines(NOUNS_FILE)]
    names = [row[0] for row in rows]
    of_nouns = functools.partial(Hierarchy, names, definitions=_lines(DEFINITIONS_FILE))
    is_a, has_part = _column_edges(rows, 1), _column_edges(rows, 2)
    if dataset == MERONYM:
        return of_nouns({"part_of": has_part[:, ::-1]}, source=dataset).subset(np.unique(has_part))
    parts = {"has_part": has_part} if dataset in (JOINT, ARTIFACTS) else {}
    nouns = of_nouns({IS_A: is_a} | parts)
    hierarchy = nouns.below(_BRANCH_ROOTS[dataset]) if dataset in _BRANCH_ROOTS else nouns
    hierarchy.source = dataset
    return hierarchy


def read_synonyms() -> dict[str, list[str]]:
    """Returns each noun's further lemmas. A model is without them, so as to load quickly."""
    lines = zip(_lines(NOUNS_FILE), _lines(SYNONYMS_FILE), strict=True)
    return {noun.partition("\t")[0]: lemmas.split("\t") for noun, lemmas in lines if lemmas}


def _lines(path: Path) -> list[str]:
    return lzma.decompress(path.read_bytes()).decode().split("\n")[:-1]


def _column_edges(rows: list[list[str]], column: int) -> np.ndarray:
    return as_edges(
        [(at, int(tail)) for at, row in enumerate(rows) for tail in row[column].split()]
    )
