"""Turns texts into vectors, with a small model that runs on this machine."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from anek.errors import Problem, Refused, shorten
from anek.logs.extra import needs_extra

if TYPE_CHECKING:
    from fastembed import TextEmbedding

Matrix = NDArray[np.float32]
_LONGEST_TEXT = 400
_ONNX_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx", "model_optimized.onnx")
_TOKENIZER_FILES = ("tokenizer.json", "tokenizer_config.json")
_UNRELATED = """The train leaves at noon|how to bake rye bread|My knee hurts|who won the match?
|I play the cello|Paint the fence green|Is Saturn larger than Mars?|cheap tyres|She speaks Finnish
|The tax is due in April|water the ferns|Why do cats purr?|a poem about snow|The jury is out
|I slept badly|restart the router|Rome fell long ago|Can you swim?|wool socks|We moved the meeting
|prime numbers|The volcano erupted|happy birthday grandma|Where are the scissors?"""
_MOST_ALIKE_BY_CHANCE = 0.2
_KNOWN: dict[str, dict[str, Matrix]] = defaultdict(dict)
"""By model and text, so that no text is embedded twice in one process."""


class Embedder:
    """`model` is one of fastembed's, a Hugging Face repository with an ONNX file, or a folder."""

    def __init__(
        self, model: str, base: Path, on_text: Callable[[int, int], None] = lambda done, total: None
    ) -> None:
        """A folder is relative to `base`."""
        self._name = str((base / model).resolve()) if (base / model).is_dir() else model
        self._on_text = on_text
        self._known = _KNOWN[self._name]

    def embed(self, texts: Sequence[str]) -> Matrix:
        """A row of length 1 for each text."""
        if new := [text for text in dict.fromkeys(texts) if text not in self._known]:
            # In a batch, a quantised model's vector for one text would depend on the others.
            vectors = _load(self._name).embed([text[:_LONGEST_TEXT] for text in new], batch_size=1)
            for done, (text, vector) in enumerate(zip(new, vectors, strict=True), 1):
                self._known[text] = unit(unit(vector) - _shared_part(self._name))
                self._on_text(done, len(new))
        return np.array([self._known[text] for text in texts], dtype=np.float32)


def unit(vectors: Any) -> Matrix:
    """Scaled to length 1, each row by itself."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / lengths.clip(min=1e-9), np.float32)


@cache
def _shared_part(name: str) -> Matrix:
    """What all of a model's vectors have in common. In some, such as E5, any two texts are 0.75
    alike, and every threshold of likeness would be passed."""
    texts = [text.strip() for text in _UNRELATED.split("|")]
    mean: Matrix = unit(np.array([*_load(name).embed(texts, batch_size=1)])).mean(axis=0)
    return mean if mean @ mean > _MOST_ALIKE_BY_CHANCE else np.zeros_like(mean)


@cache
def _load(name: str) -> "TextEmbedding":
    with needs_extra():
        import onnxruntime
        from fastembed import TextEmbedding
        from fastembed.common.model_description import ModelSource, PoolingType
        from huggingface_hub.constants import HF_HUB_CACHE

    onnxruntime.disable_telemetry_events()
    try:
        if any(name.lower() == m["model"].lower() for m in TextEmbedding.list_supported_models()):
            return TextEmbedding(name, cache_dir=HF_HUB_CACHE, threads=1)
        folder, file = _find_files(name)
        source = ModelSource(hf=name)
        TextEmbedding.add_custom_model(name, PoolingType.MEAN, True, source, 0, model_file=file)
        return TextEmbedding(name, HF_HUB_CACHE, threads=1, specific_model_path=str(folder))
    except Exception as error:  # The hub, the tokenizer and the runtime share no kind of error.
        cause = shorten(" ".join(str(error).split()), 300)
        hint = (
            "It is downloaded from Hugging Face once. With no network, copy its files to a folder,"
            "\nand name that as embedding_model in the config."
        )
        message = f"the embedding model {name} cannot be loaded: {cause}"
        raise Refused(Problem(message, hint)) from None


def _find_files(name: str) -> tuple[Path, str]:
    from huggingface_hub import file_exists, hf_hub_download, try_to_load_from_cache

    def cached(file: str) -> str | None:
        path = try_to_load_from_cache(name, file)
        return path if isinstance(path, str) else None

    if (folder := Path(name)).is_dir():
        file = next((file for file in _ONNX_FILES if (folder / file).is_file()), None)
    elif not re.fullmatch(r"\w[\w.-]*/[\w.-]+", name):
        raise FileNotFoundError("it is no folder, and no name such as owner/model")
    else:
        file = next(filter(cached, _ONNX_FILES), None)
        file = file or next((file for file in _ONNX_FILES if file_exists(name, file)), None)
        for needed in (file, *_TOKENIZER_FILES) if file else ():
            folder = Path(cached(needed) or hf_hub_download(name, needed)).parent
    if not file:
        raise FileNotFoundError(f"it has none of {', '.join(_ONNX_FILES)}")
    return folder, file
