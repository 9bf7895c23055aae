"""all-MiniLM-L6-v2 on ONNX Runtime. Needs the `semantic` extra; the hook never imports this."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from collections.abc import Callable

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
WEIGHTS = "onnx/model_quantized.onnx"
DIMENSIONS = 384
_MAX_TOKENS = 256


class Unavailable(Exception):
    """The model cannot run here. The message says what to do."""


class Model:
    def __init__(self) -> None:
        try:
            import huggingface_hub  # noqa: F401
            import onnxruntime
            import tokenizers
        except ImportError:
            cure = (
                "install kload with its `semantic` extra (in its clone: pipx install --force '.[semantic]')"
            )
            raise Unavailable(f"searching by meaning is not installed; {cure}") from None
        options = onnxruntime.SessionOptions()
        threads = os.environ.get("OMP_NUM_THREADS", "")
        options.intra_op_num_threads = int(threads) if threads.isdecimal() else 0
        options.log_severity_level = 3
        try:
            self._encode = _encoder(tokenizers, _fetch("tokenizer.json"))
            self._session = onnxruntime.InferenceSession(_fetch(WEIGHTS), options, ["CPUExecutionProvider"])
        except Exception as error:  # the hub's, the tokenizer's and the runtime's errors share no base
            cause = str(error).partition("\n")[0] or type(error).__name__
            raise Unavailable(f"could not load {REPOSITORY} from Hugging Face: {cause}") from None

    def tokens(self, text: str) -> Any:
        """A vector per token. No batches: in one, quantisation makes each text depend on the rest."""
        import numpy

        ids = numpy.array([self._encode(text.encode("utf-8", "replace").decode()).ids], dtype=numpy.int64)
        inputs = {"input_ids": ids, "attention_mask": numpy.ones_like(ids), "token_type_ids": ids * 0}
        return self._session.run(None, inputs)[0][0]

    def embed(self, text: str) -> Any:
        return unit(self.tokens(text).mean(axis=0)).astype("<f4")


def unit(vectors: Any) -> Any:
    return vectors / ((vectors**2).sum(axis=-1, keepdims=True) ** 0.5 + 1e-9)


def _fetch(name: str) -> str:
    """From the hub's cache; only the first use touches the network."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(REPOSITORY, name)
    return cached if isinstance(cached, str) else str(hf_hub_download(REPOSITORY, name))


def _encoder(tokenizers: Any, path: str) -> Callable[[str], Any]:
    tokenizer = tokenizers.Tokenizer.from_file(path)
    if hasattr(tokenizer, "compile"):  # tokenizers 1.0 and later
        tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(max_length=_MAX_TOKENS)
        tokenizer = tokenizer.compile()
    else:
        tokenizer.no_padding()
        tokenizer.enable_truncation(_MAX_TOKENS)
    encode: Callable[[str], Any] = tokenizer.encode
    return encode
