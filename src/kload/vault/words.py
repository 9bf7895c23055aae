"""Text as the index stores it, and a user's text as terms, which can never be query syntax."""

from __future__ import annotations

from kload.vault.stopwords import ROUTINE, STOP

# Marks count as letters, or Indic and Thai words would fall apart at every vowel.
TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'"
MAX_TERMS = 32
# Scripts in which spaces do not end words, or (Hangul) in which endings hide them. They are indexed in pairs.
_UNSPACED = (
    ("\u0e00", "\u0eff"),
    ("\u1000", "\u109f"),
    ("\u1780", "\u17ff"),
    ("\u3005", "\u3007"),
    ("\u3041", "\u30fa"),
    ("\u30fc", "\u30ff"),
    ("\u3400", "\u9fff"),
    ("\uac00", "\ud7a3"),
    ("\U00020000", "\U000323af"),
)


class Term:
    """`weight` is how much of a word it is; `doubt` is its weight where no note has it."""

    __slots__ = ("text", "weight", "doubt", "is_routine")

    def __init__(self, text: str, weight: float = 1.0, doubt: float | None = None) -> None:
        self.text = text  # letters, digits and marks only
        self.weight = weight
        self.doubt = weight if doubt is None else doubt
        self.is_routine = text in ROUTINE or text.removesuffix("s") in ROUTINE


def terms(text: str, keep_stop_words: bool = False) -> list[Term]:
    found: dict[str, Term] = {}
    for word in _words(text):
        for term in _paired(word) if _is_unspaced(word[0]) else _with_parts(word):
            if keep_stop_words or term.text not in STOP:
                found.setdefault(term.text, term)
    return list(found.values())


def of_query(query: str) -> list[Term]:
    """Stop words count only where the query has nothing else."""
    return terms(query) or terms(query, keep_stop_words=True)


def _normal(text: str) -> str:
    if text.isascii():
        return text
    import unicodedata

    return unicodedata.normalize("NFKC", text).replace("ß", "ss").replace("\ufe0f", "")


def _is_unspaced(character: str) -> bool:
    return character >= "\u0e00" and any(first <= character <= last for first, last in _UNSPACED)


def _words(text: str) -> list[str]:
    text = _normal(text)
    if text.isascii():
        return "".join([c if c.isalnum() else " " for c in text]).split()
    from unicodedata import category

    spaced, was_unspaced = [], False
    for character in text:
        if _is_unspaced(character) != was_unspaced:
            was_unspaced = not was_unspaced
            spaced.append(" ")
        spaced.append(character if category(character)[0] in "LNM" else " ")
    return "".join(spaced).split()


def _parts(word: str) -> list[str]:
    """`parseHTTPHeader` is parse, HTTP and Header; `APIs` stays whole."""
    if word[1:].islower() or word.removesuffix("s").isupper():
        return [word]
    cuts = [
        at
        for at in range(1, len(word))
        if word[at].isupper() and (not word[at - 1].isupper() or word[at + 1 : at + 2].islower())
    ]
    return [word[start:end] for start, end in zip([0, *cuts], [*cuts, len(word)], strict=True)]


def _with_parts(word: str) -> list[Term]:
    parts = _parts(word)
    if len(parts) == 1:
        return [Term(word.lower())]
    return [Term(word.lower(), 0.5, doubt=0.0), *(Term(part.lower(), 0.5) for part in parts)]


def _pairs(run: str) -> list[str]:
    return [run[at : at + 2] for at in range(len(run) - 1)]


def _paired(run: str) -> list[Term]:
    """A pair that no note has mostly straddles two words, and one with hiragana is mostly grammar."""
    kana = {pair: sum("\u3041" <= c <= "\u309f" for c in pair) for pair in _pairs(run) or [run]}
    return [Term(pair, (1.0, 0.3, 0.1)[count], doubt=0.0 if count else 0.3) for pair, count in kana.items()]


def indexed(text: str) -> str:
    """The text with its identifiers' parts added, and unspaced scripts as characters and pairs."""
    import re

    text = _normal(text)
    if not text.isascii() and max(text) >= "\u0e00":
        run = "[" + "".join(f"{first}-{last}" for first, last in _UNSPACED) + "]+"
        text = re.sub(run, lambda found: " ".join(["", *found[0], *_pairs(found[0]), ""]), text)
    # Starting at the capital lets the scan skip ahead, which makes the usual case several times faster.
    if re.search(r"[A-Z](?:(?<=[a-z0-9].)|(?<=[A-Z].)[a-z])", text):
        identifiers = re.findall(r"(?<![A-Za-z0-9])[A-Za-z0-9][a-z0-9]*+[A-Z][A-Za-z0-9]*", text)
        text += "".join(f" {' '.join(parts)}" for parts in map(_parts, identifiers) if len(parts) > 1)
    return text
