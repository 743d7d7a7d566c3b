"""`TextEncoder`."""

import contextlib
import hashlib
import json
import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from box_keras.core import checks
from box_keras.core.errors import BoxKerasError, InputError
from box_keras.graphs.categories import Categories
from box_keras.graphs.hierarchy import Hierarchy, check_hierarchy
from box_keras.text.cache import VectorCache
from box_keras.text.external_data import external_data, without_links
from box_keras.text.files import DEFAULT_ENCODER, encoder_files, encoder_usage
from box_keras.text.spelling import unit
from box_keras.text.usage import POOLINGS, Usage
from box_keras.text.wordings import Wordings

_BATCH, _KEPT_EVERY = 64, 1024
_USUAL_LENGTH = 256
_MOST_TOKENS = 64 * 256  # in a batch
_POOLED = "sentence_embedding"
_RECIPE_FILE = "box_keras_encoder.json"


class MissingExtraError(BoxKerasError):
    """The `text` extra is not installed."""


@contextlib.contextmanager
def needing_extra(work: str) -> Iterator[None]:
    """Surrounds the imports of the `text` extra, and says what to install if one fails."""
    try:
        yield
    except ImportError as error:
        raise MissingExtraError(
            f'{work} needs {error.name}. In a clone: pip install ".[text]"'
        ) from None


class _Recipe(NamedTuple):
    """How an encoder's files are run: its settings, and the output of the graph that is read."""

    usage: Usage
    output: str


class TextEncoder:
    """Turns texts into unit vectors, with a sentence encoder in ONNX form.

    The pooling, the longest text and the prefix are those that the model's sentence-transformers
    files give. Without such files it takes the mean of the tokens.

    Vectors are cached in the folder `BOX_KERAS_CACHE`, by default `~/.cache/box-keras`, which
    only you can read and which holds at most 2 GB. Texts never leave the machine, and the
    telemetry of ONNX Runtime and of the hub's client is turned off.

    A pickle or a copy holds where the files are, and not their content or `progress`. Use `save`
    to take an encoder to another machine.

    >>> violin, fiddle, tax = TextEncoder()(["violin", "fiddle", "tax return"])
    >>> violin.shape, bool(violin @ fiddle > violin @ tax)
    ((384,), True)

    Args:
        source: A model on the Hugging Face hub, or a folder, with `tokenizer.json` and
            `onnx/model.onnx`. A folder may have `model.onnx` instead. A `Path` is always a folder.
        progress: Called, during long work, with the number of texts done and to do.
        pooling: Instead of the model's own: `mean`, `cls`, `max`, `lasttoken` or `weightedmean`.
        max_length: Likewise, the tokens of a text that are read.
        prefix: Likewise, what goes before every text, such as `"query: "`.

    Attributes:
        digest: Is the same for two encoders only if their vectors are.
        width: The size of a vector.
        n_tokens: The size of the vocabulary.
        name: `source`, as a string.
        usage: The pooling, the longest text and the prefix that are in effect.

    Raises:
        InputError: The files cannot be found or read, or would not give the model's own vectors.
    """

    def __init__(
        self,
        source: str | os.PathLike[str] = DEFAULT_ENCODER,
        progress: Callable[[int, int], None] | None = None,
        *,
        pooling: str | None = None,
        max_length: int | None = None,
        prefix: str | None = None,
    ) -> None:
        given: dict[str, Any] = {} if prefix is None else {"prefix": prefix}
        if pooling is not None:
            given["pooling"] = (checks.one_of("pooling", pooling, tuple(POOLINGS)),)
        if max_length is not None:
            given["max_length"] = checks.whole("max_length", max_length, least=3)
        with needing_extra("Encoding text"):
            import onnxruntime  # noqa: F401
            import tokenizers  # noqa: F401

            files = encoder_files(source)
        self._open(source, files, _saved_recipe(files[0].parent), given)
        self._progress = progress

    def _open(
        self,
        source: str | os.PathLike[str],
        files: tuple[Path, Path],
        recipe: _Recipe | None,
        given: dict[str, Any],
    ) -> None:
        """Loads the files. Without a `recipe`, the model's own settings say how to run them."""
        with needing_extra("Encoding text"):
            import onnxruntime
            import tokenizers
        if tokenizers.__version__.startswith("0."):
            raise MissingExtraError(
                f"Encoding text needs tokenizers 1.0 or newer, but {tokenizers.__version__} is "
                "installed. If another package needs the older one, as transformers may, give "
                'each its own environment. In a clone: pip install ".[text]"'
            )
        onnxruntime.disable_telemetry_events()  # for a program that imported it before box_keras
        self.name = os.fspath(source)
        self.tokenizer_file, self.graph_file = (file.absolute() for file in files)
        weights = external_data(files[1])
        hashes = _hashes(files[1], weights)
        try:
            usage = recipe.usage if recipe else encoder_usage(source, files[0].parent, hashes[0])
            usage = usage._replace(**given)
            tokenizer = tokenizers.Tokenizer.from_file(str(files[0]))
            length = tokenizer.truncation.max_length if tokenizer.truncation else _USUAL_LENGTH
            self.usage = usage._replace(max_length=usage.max_length or length)
            tokenizer.truncation = tokenizers.Truncation(max_length=usage.max_length or length)
            self._tokenizer = tokenizer.compile()
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = _threads()
            with without_links(files[1], weights) as graph:
                self._session = onnxruntime.InferenceSession(
                    graph, options, ["CPUExecutionProvider"]
                )
            outputs = [output.name for output in self._session.get_outputs()]
            if "pooling" in given:
                self._output = outputs[0]
            elif recipe:
                self._output = recipe.output
            else:
                self._output = _POOLED if _POOLED in outputs else outputs[0]
                if self._output != _POOLED:
                    _check_is_whole(source, usage)
            self.width: int = self._encode(["a"]).shape[1]
            self.n_tokens: int = self._tokenizer.get_vocab_size()
        except InputError:
            raise
        except Exception as error:  # neither library's errors have a narrower base
            raise InputError(
                f"Cannot run the encoder {source}: {error}. It needs a tokenizer.json, and an ONNX "
                "graph from input_ids to a vector for each token."
            ) from None
        self.digest = _digest(files[0], hashes, self._recipe)
        self._cache = VectorCache(self.digest)

    def __call__(self, texts: Sequence[str], *, cache: bool = True) -> np.ndarray:
        """Returns one row for each text. With `cache=False` the cache is not read or written."""
        _check_is_list(texts)
        vectors = self._cache.get(set(texts)) if cache else {}
        missing = sorted(set(texts) - set(vectors), key=lambda text: (len(text), text))
        for start in range(0, len(missing), _KEPT_EVERY):
            some = missing[start : start + _KEPT_EVERY]
            new = dict(zip(some, self._encode(some), strict=True))
            if cache:
                self._cache.put(new)
            vectors |= new
            if self._progress and len(missing) > _KEPT_EVERY:
                self._progress(start + len(some), len(missing))
        return np.array([vectors[text] for text in texts], np.float32).reshape(-1, self.width)

    def tokens(self, texts: Sequence[str]) -> list[list[int]]:
        """Returns the ids of each text's own tokens, as far as the encoder reads it.

        The prefix's tokens are left out. So are special tokens: those around the text, the one for
        an unknown word, and any that the text spells out, such as "[CLS]".
        """
        _check_is_list(texts)
        (prefix,), special, rows = self.input_ids([""]), self.special_ids(), list(texts)
        found = []
        for start in range(0, len(rows), _KEPT_EVERY):
            for ids in self.input_ids(rows[start : start + _KEPT_EVERY]):
                own = ids[_shared_length(prefix, ids) :]
                found.append([token for token in own if token not in special])
        return found

    def input_ids(self, texts: Sequence[str]) -> list[list[int]]:
        """Returns all that the model reads of each text, with the prefix and special tokens."""
        return self._ids([self.usage.prefix + text for text in texts])

    def special_ids(self) -> set[int]:
        """Returns the ids of the tokens that stand for no word."""
        marked = {at for at, token in self._tokenizer.added_tokens.items() if token.special}
        return marked | set(self._ids([""])[0])

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Writes a folder from which `TextEncoder(Path(folder))` gives the same vectors.

        Raises:
            InputError: The encoder's own files are gone or changed, or `folder` cannot be written.
        """
        self.check_files()
        copies = {"tokenizer.json": self.tokenizer_file, "onnx/model.onnx": self.graph_file}
        for name in external_data(self.graph_file):
            copies[f"onnx/{name}"] = self.graph_file.parent / name
        recipe = json.dumps({"usage": self.usage._asdict(), "output": self._output}, indent=2)
        try:
            for name, file in copies.items():
                copy = Path(folder, name)
                copy.parent.mkdir(parents=True, exist_ok=True)
                if not (copy.exists() and copy.samefile(file)):
                    copy.unlink(missing_ok=True)  # it may be a link into the hub's cache
                    shutil.copyfile(file, copy)
            Path(folder, _RECIPE_FILE).write_text(recipe + "\n")
        except OSError as error:
            raise InputError(
                f"Cannot save the encoder {self.name} in {folder}: {error.strerror}. Name a folder "
                "that you can write to, on a disk with room for it."
            ) from None

    def check_files(self) -> None:
        """Raises `InputError` unless the files are still those that the encoder was made from."""
        _check_files(self.name, (self.tokenizer_file, self.graph_file), self._recipe, self.digest)

    def __getstate__(self) -> tuple[Any, ...]:
        return self.name, (self.tokenizer_file, self.graph_file), self._recipe, self.digest

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        _check_files(*state)
        name, files, recipe, _ = state
        self._open(name, files, recipe, {})
        self._progress = None

    @property
    def _recipe(self) -> _Recipe:
        return _Recipe(self.usage, self._output)

    def entities(self, hierarchy: Hierarchy) -> np.ndarray:
        """Returns a row for each entity, from its name, path, synonyms and definition."""
        check_hierarchy("TextEncoder.entities", hierarchy)
        return Wordings(Categories(hierarchy), range(hierarchy.n_entities)).vectors(self)

    def _encode(self, texts: list[str]) -> np.ndarray:
        """Runs texts of one length together, so that nothing is padded."""
        ids = self.input_ids(texts)
        prefix_length = self.prefix_length()
        lengths = np.array([len(one) for one in ids])
        rows: dict[int, np.ndarray] = {}
        for length in np.unique(lengths):
            alike = np.flatnonzero(lengths == length)
            size = min(_BATCH, max(_MOST_TOKENS // max(length, 1), 1))
            for batch in np.split(alike, range(size, len(alike), size)):
                found = self._run(np.array([ids[at] for at in batch], np.int64))
                pooled = found if found.ndim == 2 else self.usage.pooled(found, prefix_length)
                rows.update(zip(batch, pooled, strict=True))
        return unit(np.array([rows[at] for at in range(len(texts))], np.float32))

    def _ids(self, texts: list[str]) -> list[list[int]]:
        whole = [text.encode(errors="replace").decode() for text in texts]  # no lone surrogates
        whole = [text.lower() for text in whole] if self.usage.lower_case else whole
        return [one.ids for one in self._tokenizer.encode_batch(whole, padding=None)]

    def prefix_length(self) -> int:
        """Returns the tokens before a text's own: the prefix's, less any that closes it."""
        prefix, empty = self._ids([self.usage.prefix, ""])
        return len(prefix) - (prefix[-1:] == empty[-1:]) if self.usage.prefix else 0

    def _run(self, ids: np.ndarray) -> np.ndarray:
        offered = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        feed = {wanted.name: offered[wanted.name] for wanted in self._session.get_inputs()}
        return self._session.run([self._output], feed)[0]


def _check_is_list(texts: Sequence[str]) -> None:
    if isinstance(texts, str):
        raise InputError(f"An encoder takes a list of texts. Received one text: {texts!r}")


def _shared_length(first: list[int], second: list[int]) -> int:
    """Counts the tokens that both start with. A prefix's last token may merge with the text."""
    pairs = enumerate(zip(first, second, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(first), len(second)))


def _saved_recipe(folder: Path) -> _Recipe | None:
    """Returns what `TextEncoder.save` noted in a folder, or `None` if it did not write it."""
    if not (path := folder / _RECIPE_FILE).is_file():
        return None
    try:
        saved = json.loads(path.read_bytes())
        usage = Usage(**saved["usage"])
        pooling, modules = tuple(usage.pooling), tuple(usage.further_modules)
        return _Recipe(usage._replace(pooling=pooling, further_modules=modules), saved["output"])
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        raise InputError(
            f"Cannot read {path}. It is damaged, or from a newer box-keras. Save the encoder again."
        ) from None


def _check_files(name: str, files: tuple[Path, Path], recipe: _Recipe, digest: str) -> None:
    advice = "Put the files back, or make the encoder again."
    try:
        found = _digest(files[0], _hashes(files[1], external_data(files[1])), recipe)
    except (InputError, OSError):
        raise InputError(
            f"The files of the encoder {name} are gone from {files[0].parent}, or cannot be read. "
            + advice
        ) from None
    if found != digest:
        raise InputError(
            f"The files of the encoder {name} in {files[0].parent} have changed, so its vectors "
            f"would differ. {advice}"
        )


def _hashes(graph: Path, weights: list[str]) -> list[str]:
    return [_sha256(graph), *(_sha256(graph.parent / name) for name in weights)]


def _digest(tokenizer: Path, hashes: list[str], recipe: _Recipe) -> str:
    rest = json.dumps([hashes[0], recipe.output, recipe.usage, *hashes[1:]]).encode()
    return hashlib.sha256(tokenizer.read_bytes() + rest).hexdigest()


def _check_is_whole(source: str | os.PathLike[str], usage: Usage) -> None:
    """Raises unless pooling the tokens' vectors gives the model's own."""
    if usage.further_modules:
        raise InputError(
            f"The graph of {source} lacks the layer {', '.join(usage.further_modules)}, so its "
            f"vectors would not be the model's own. Export it with a {_POOLED} output, or name "
            "another encoder. To do without the layer, give TextEncoder a pooling."
        )
    if not usage.pooling:
        raise InputError(
            f"{source} lacks the config.json of the pooling that its modules.json lists. Name a "
            "folder with all of the encoder's files, or give TextEncoder a pooling."
        )


def _sha256(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(
            f"Cannot read {path}, which the encoder needs: {error.strerror}. Get it again, from "
            "where the rest of the model came."
        ) from None


def _threads() -> int:
    """ONNX Runtime's own choice, 0, counts the machine's cores even where few may be used."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else 0
    return allowed if allowed < (os.cpu_count() or 0) else 0
