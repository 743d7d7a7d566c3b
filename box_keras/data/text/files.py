"""Finds an encoder's two files, in a folder or on the Hugging Face hub."""

import os
from pathlib import Path

from box_keras.errors import InputError

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"

_ONNX_EDITIONS = {DEFAULT_ENCODER: "Xenova/all-MiniLM-L6-v2"}
_TOKENIZER, _GRAPHS = "tokenizer.json", ("onnx/model.onnx", "model.onnx")
_LAYOUT = f"{_TOKENIZER}, and {' or '.join(_GRAPHS)}"


def encoder_files(source: str | os.PathLike[str]) -> tuple[Path, Path]:
    """Returns the tokenizer and the ONNX graph. The hub is asked only for what is not cached."""
    name = os.fspath(source)
    if not is_hub_name(name):
        graphs = [Path(name, graph) for graph in _GRAPHS if Path(name, graph).is_file()]
        if not graphs or not Path(name, _TOKENIZER).is_file():
            raise InputError(
                f"{name} is no encoder. Name a folder that has {_LAYOUT}, or a model on the "
                "Hugging Face hub as OWNER/NAME."
            )
        return Path(name, _TOKENIZER), graphs[0]
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    repository = _ONNX_EDITIONS.get(name, name)

    def fetched(file: str) -> Path:
        cached = try_to_load_from_cache(repository, file)
        return Path(cached if isinstance(cached, str) else hf_hub_download(repository, file))

    try:
        return fetched(_TOKENIZER), fetched(_GRAPHS[0])
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot get the encoder {repository} from the Hugging Face hub "
            f"({type(error).__name__}). Check the name and the network, or name a folder that "
            f"has {_LAYOUT}."
        ) from None


def is_hub_name(name: str) -> bool:
    """Tells OWNER/NAME from a path. Below a folder that exists, it is a path."""
    owner, *rest = name.split("/")
    return len(rest) == 1 and all((owner, *rest)) and not os.path.lexists(owner)
