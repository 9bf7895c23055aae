"""The rankers under comparison. Each takes a question and gives note names, best first."""

import os
import re
import sqlite3
import time

from kload import registry
from kload.project import Project
from kload.vault import associations, embedding, index, open_vault, search
from kload.vault.words import STOP_WORDS


def plain_bm25(corpus):
    """FTS5 over whole notes, given Porter's stemmer and kload's stop words."""
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE notes USING fts5(name UNINDEXED, body, tokenize='porter unicode61')")
    db.executemany("INSERT INTO notes VALUES(?, ?)", corpus.notes.items())

    def rank(question):
        words = [
            word for word in dict.fromkeys(re.findall(r"\w+", question.lower())) if word not in STOP_WORDS
        ]
        query = " OR ".join(f'"{word}"' for word in words) or '""'
        return [name for (name,) in db.execute("SELECT name FROM notes(?) ORDER BY rank LIMIT 10", (query,))]

    return rank


class Bench:
    """A corpus as a real vault on disk, asked through the functions behind the commands and the hook."""

    def __init__(self, corpus, work):
        project = work / corpus.name
        for folder in (".git", ".knowledge"):
            (project / folder).mkdir(parents=True, exist_ok=True)
        for name, text in corpus.notes.items():
            (project / ".knowledge" / name).write_text(text, "utf-8")
        time.sleep(0.1)  # a file this new is read again on every query
        self.vault = open_vault(Project(str(project), registry.load("claude").PROFILE))

    def search(self, question):
        return _names(index.find(self.vault, search.terms_of(question), 10))

    def associate(self, text, gate):
        return _names(associations.find(self.vault, text, gate))

    def _embedded(self):
        model, store = embedding.EmbeddingModel(), embedding.VectorStore(self.vault)
        items = embedding.items(self.vault, [])
        store.add(model, store.missing(items))
        return model, items, store

    def plain_minilm(self):
        """Each note by the cosine of its best passage."""
        import numpy

        model, items, store = self._embedded()
        owners = [os.path.basename(item.file) for item in items for _ in item.texts]
        matrix = numpy.array([numpy.frombuffer(store.get(t), "<f4") for item in items for t in item.texts])

        def rank(question):
            return list(dict.fromkeys(owners[n] for n in numpy.argsort(-matrix @ model.embed(question))))

        return rank

    def deep(self):
        from kload.vault.hybrid import HybridRanker

        hybrid = HybridRanker(self.vault, self._embedded()[0])
        return lambda question: _names(hybrid.rank(question, search.terms_of(question), 10))


def _names(hits):
    return [os.path.basename(hit.file) for hit in hits]
