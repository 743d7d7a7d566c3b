"""`TextEncoder`."""

import hashlib
import os
from collections.abc import Callable, Sequence

import numpy as np

from box_keras.data.text.cache import VectorCache
from box_keras.data.text.files import DEFAULT_ENCODER, encoder_files
from box_keras.errors import BoxKerasError, InputError

_BATCH, _KEPT_EVERY = 64, 1024


class TextEncoder:
    """Turns texts into unit vectors, with a sentence encoder in ONNX form: the mean of its tokens.

    Vectors are cached in the folder `BOX_KERAS_CACHE`, by default `~/.cache/box-keras`.

    Args:
        source: A model on the Hugging Face hub, or a folder, with `tokenizer.json` and
            `onnx/model.onnx`. A folder may have `model.onnx` instead.
        progress: Called, during long work, with the number of texts done and to do.

    Raises:
        InputError: The files cannot be found or read.
    """

    def __init__(
        self,
        source: str | os.PathLike[str] = DEFAULT_ENCODER,
        progress: Callable[[int, int], None] | None = None,
    ) -> None:
        try:
            import onnxruntime
            import tokenizers

            files = encoder_files(source)
        except ImportError as error:
            raise BoxKerasError(
                f'Encoding text needs {error.name}. In a clone: pip install ".[text]"'
            ) from None
        try:
            tokenizer = tokenizers.Tokenizer.from_file(str(files[0]))
            tokenizer.truncation = tokenizer.truncation or tokenizers.Truncation(max_length=256)
            self._tokenizer = tokenizer.compile()
            self._session = onnxruntime.InferenceSession(files[1], None, ["CPUExecutionProvider"])
            self._width = self._encode(["a"]).shape[1]
        except Exception as error:  # neither library's errors have a narrower base
            raise InputError(
                f"Cannot run the encoder {source}: {error}. It needs a tokenizer.json, and an ONNX "
                "graph from input_ids to a vector for each token."
            ) from None
        digest = hashlib.sha256(files[0].read_bytes())
        with files[1].open("rb") as graph:
            self._cache = VectorCache(hashlib.file_digest(graph, lambda: digest).hexdigest())
        self._progress = progress

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        """Returns one row for each text."""
        if isinstance(texts, str):
            raise InputError(f"An encoder takes a list of texts. Received one text: {texts!r}")
        vectors = self._cache.get(set(texts))
        missing = sorted(set(texts) - set(vectors), key=lambda text: (len(text), text))
        for start in range(0, len(missing), _KEPT_EVERY):
            some = missing[start : start + _KEPT_EVERY]
            new = dict(zip(some, self._encode(some), strict=True))
            self._cache.put(new)
            vectors |= new
            if self._progress and len(missing) > _KEPT_EVERY:
                self._progress(start + len(some), len(missing))
        return np.array([vectors[text] for text in texts], np.float32).reshape(-1, self._width)

    def _encode(self, texts: list[str]) -> np.ndarray:
        """Runs texts of one length together, so that nothing is padded."""
        whole = [text.encode(errors="replace").decode() for text in texts]  # no lone surrogates
        ids = [one.ids for one in self._tokenizer.encode_batch(whole, padding=None)]
        lengths = np.array([len(one) for one in ids])
        rows: dict[int, np.ndarray] = {}
        for length in np.unique(lengths):
            alike = np.flatnonzero(lengths == length)
            for batch in np.split(alike, range(_BATCH, len(alike), _BATCH)):
                means = self._tokens(np.array([ids[at] for at in batch], np.int64)).mean(axis=1)
                rows.update(zip(batch, means, strict=True))
        vectors = np.array([rows[at] for at in range(len(texts))], np.float32)
        return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)

    def _tokens(self, ids: np.ndarray) -> np.ndarray:
        offered = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        feed = {wanted.name: offered[wanted.name] for wanted in self._session.get_inputs()}
        return self._session.run(None, feed)[0]
