"""Embeddings of passages: all-MiniLM-L6-v2 on ONNX Runtime, and the vectors that we keep of it.

The model needs the `semantic` extra, whose packages are imported where they are used.
"""

import hashlib
import os
import sqlite3
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from kload.store import files, project_path, safe_name
from kload.vault import Vault, notes
from kload.vault.journal.entry import JournalEntry

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
WEIGHTS = "onnx/model_quantized.onnx"
DIMENSIONS = 384
VECTOR_BYTES = DIMENSIONS * 4
_MAX_TOKENS = 256
_STORE_VERSION = 1


class ModelUnavailable(Exception):
    """The model cannot run here. The message says what to do."""


class EmbeddingModel:
    def __init__(self) -> None:
        try:
            import huggingface_hub  # noqa: F401
            import onnxruntime
            import tokenizers
        except ImportError:
            raise ModelUnavailable(
                "searching by meaning is not installed; install kload with its `semantic` extra "
                "(in its clone: pipx install --force '.[semantic]')"
            ) from None
        options = onnxruntime.SessionOptions()
        threads = os.environ.get("OMP_NUM_THREADS", "")
        if threads.isdecimal():
            options.intra_op_num_threads = int(threads)
        options.log_severity_level = 3
        try:
            self._encode = _encoder(tokenizers, _fetch("tokenizer.json"))
            self._session = onnxruntime.InferenceSession(_fetch(WEIGHTS), options, ["CPUExecutionProvider"])
        except Exception as error:  # the hub's, the tokenizer's and the runtime's errors share no base
            cause = str(error).partition("\n")[0] or type(error).__name__
            raise ModelUnavailable(f"could not load {REPOSITORY} from Hugging Face: {cause}") from None

    def tokens(self, text: str) -> Any:
        """A vector per token. No batches: in one, quantisation makes each text depend on the rest."""
        import numpy

        encoded = self._encode(text.encode("utf-8", "replace").decode())
        ids = numpy.array([encoded.ids], dtype=numpy.int64)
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
    if isinstance(cached, str):
        return cached
    return str(hf_hub_download(REPOSITORY, name))


def _encoder(tokenizers: Any, path: str) -> Callable[[str], Any]:
    tokenizer = tokenizers.Tokenizer.from_file(path)
    if hasattr(tokenizer, "compile"):  # tokenizers 1.0 and later
        tokenizer.padding = None
        tokenizer.truncation = tokenizers.Truncation(max_length=_MAX_TOKENS)
        tokenizer = tokenizer.compile()
    else:
        tokenizer.no_padding()
        tokenizer.enable_truncation(_MAX_TOKENS)
    encode: Callable[[str], Any] = tokenizer.encode
    return encode


@dataclass(frozen=True)
class Embeddable:
    """A note, or with no `file` a journal entry, and the texts to embed for it."""

    file: str
    entry_id: str
    summary: str
    texts: list[str]


def items(vault: Vault, entries: Iterable[JournalEntry]) -> list[Embeddable]:
    found = []
    for file in notes.read_all(vault):
        note = notes.parse(file.text)
        if note.body:
            found.append(Embeddable(file.path, "", note.summary, _titled_passages(note.title, note.body)))
    for entry in entries:
        found.append(Embeddable("", entry.id, entry.summary, _titled_passages(entry.summary, entry.context)))
    return found


def _titled_passages(title: str, body: str) -> list[str]:
    return [f"{title}\n{passage}".strip() for passage in notes.passages(body)]


def distinct_texts(wanted: list[Embeddable]) -> list[str]:
    texts = []
    for item in wanted:
        texts += item.texts
    return list(dict.fromkeys(texts))


def _key(text: str) -> bytes:
    return hashlib.sha256(text.encode("utf-8", "replace")).digest()[:16]


class VectorStore:
    """In our own state. Each vector is kept under the hash of its text, so none goes stale."""

    def __init__(self, vault: Vault) -> None:
        name = f"vectors-{_STORE_VERSION}-{safe_name(vault.folder)}.db"
        self.path = project_path(vault.project.root, name)
        try:
            self._known = self._read()
        except sqlite3.OperationalError:
            raise
        except sqlite3.DatabaseError:  # damaged
            files.remove(self.path)
            self._known = self._read()

    def _connect(self) -> closing[sqlite3.Connection]:
        files.set_marker(self.path, True)
        return closing(sqlite3.connect(self.path, timeout=20, isolation_level=None))

    def _read(self) -> dict[bytes, bytes]:
        with self._connect() as db:
            db.execute("CREATE TABLE IF NOT EXISTS vectors(key BLOB PRIMARY KEY, vector BLOB)")
            return dict(db.execute("SELECT * FROM vectors WHERE length(vector) = ?", (VECTOR_BYTES,)))

    def get(self, text: str) -> bytes | None:
        return self._known.get(_key(text))

    def missing(self, wanted: list[Embeddable]) -> list[str]:
        return [text for text in distinct_texts(wanted) if not self.get(text)]

    def add(self, model: EmbeddingModel, texts: Iterable[str]) -> None:
        """Each is saved as it is made, so an interrupted run loses nothing."""
        with self._connect() as db:
            db.execute("PRAGMA synchronous = OFF")
            for text in texts:
                vector = model.embed(text).tobytes()
                self._known[_key(text)] = vector
                db.execute("INSERT OR REPLACE INTO vectors VALUES(?, ?)", (_key(text), vector))

    def keep_only(self, wanted: list[Embeddable]) -> int:
        """Returns how many were dropped."""
        unused = self._known.keys() - set(map(_key, distinct_texts(wanted)))
        with self._connect() as db:
            db.execute("BEGIN")
            db.executemany("DELETE FROM vectors WHERE key = ?", [(key,) for key in unused])
            db.execute("COMMIT")
        return len(unused)
