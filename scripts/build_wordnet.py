"""Rebuilds the WordNet 3.0 nouns and their texts that ship in `box_keras/data/wordnet_data`.

    python scripts/build_wordnet.py --wordnet_dir=/usr/share/wordnet

The folder holds WordNet's database files (`data.noun`, `index.noun`, ...), as Debian's
`wordnet-base` installs them or as NLTK's `wordnet` corpus unpacks.
"""

import lzma
import shutil
import tempfile
import warnings
from pathlib import Path

import nltk
from absl import app, flags
from nltk.corpus.reader.wordnet import WordNetCorpusReader

from box_keras.data.wordnet import DEFINITIONS_FILE, NOUNS_FILE, SYNONYMS_FILE

_WORDNET_DIR = flags.DEFINE_string("wordnet_dir", "/usr/share/wordnet", "WordNet's database.")
_OUTPUT = flags.DEFINE_string("output", str(NOUNS_FILE.parent), "The folder to write into.")
_ROOT = "entity.n.01"
_LEXICOGRAPHER_FILES = 45


class _Reader(WordNetCorpusReader):
    def map_wn(self, version: str = "wordnet") -> None:
        """Skips the mapping onto NLTK's own copy of WordNet, which would have to be downloaded."""


def noun_files(folder: Path) -> dict[Path, str]:
    """Returns the text of each file, as `box_keras.data.wordnet` describes them."""
    nltk.data.path.append(str(folder))
    with warnings.catch_warnings(action="ignore"):  # about the multilingual data, which is unused
        reader = _Reader(str(folder), None)
    if reader.get_version() != "3.0":
        raise app.UsageError(f"This is WordNet {reader.get_version()}; version 3.0 is needed.")
    nouns = [noun for noun in reader.all_synsets("n") if noun.name() != _ROOT]
    line = {noun: number for number, noun in enumerate(nouns)}

    def field(related: list[object]) -> str:
        return " ".join(map(str, sorted({line[noun] for noun in related if noun in line})))

    table = "".join(
        f"{noun.name()}\t{field(noun.hypernyms() + noun.instance_hypernyms())}"
        f"\t{field(noun.part_meronyms() + noun.substance_meronyms())}\n"
        for noun in nouns
    )
    definitions = "".join(f"{noun.definition().strip()}\n" for noun in nouns)
    synonyms = "".join("\t".join(noun.lemma_names()[1:]).replace("_", " ") + "\n" for noun in nouns)
    return {NOUNS_FILE: table, DEFINITIONS_FILE: definitions, SYNONYMS_FILE: synonyms}


def main(_: list[str]) -> None:
    if not Path(_WORDNET_DIR.value, "data.noun").is_file():
        raise app.UsageError(f"{_WORDNET_DIR.value} has no data.noun. Set --wordnet_dir.")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(shutil.copytree(_WORDNET_DIR.value, Path(scratch, "wordnet")))
        # Debian leaves this file out. NLTK insists on it, but no edge depends on its names.
        rows = (f"{number:02}\tfile{number}\t1\n" for number in range(_LEXICOGRAPHER_FILES))
        (folder / "lexnames").write_text("".join(rows))
        files = noun_files(folder)
    for bundled, text in files.items():
        path = Path(_OUTPUT.value, bundled.name)
        path.write_bytes(lzma.compress(text.encode(), preset=9))
        print(f"Wrote {len(text.splitlines()):,} nouns to {path}")


if __name__ == "__main__":
    app.run(main)
