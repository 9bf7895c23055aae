"""Text as the index stores it, and a user's text as terms, which can never be query syntax."""

# ruff: noqa: SIM905

from __future__ import annotations

# Marks count as letters, or Indic and Thai words would fall apart at every vowel.
TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'"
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
# The weight of a pair of characters, by how many of them are hiragana, which mostly spells grammar.
_PAIR_WEIGHTS = (1.0, 0.3, 0.1)

# Never searched for, unless a query has nothing else.
STOP_WORDS = frozenset(
    """
    a about above after again against all also am an and another any anyone anything are aren as at be because
    been before being below between both but by can cannot could couldn d did didn do does doesn doing don
    done down during each either else even ever every few for from further had hadn has hasn have haven having
    he her here hers herself him himself his how i if in into is isn it its itself just let ll m many may me
    might more most much must my myself no nor not now of off on once only or other our ours out over own
    please re s same shall she should shouldn so some someone something such t than that the their theirs them
    themselves then there these they this those through to too under until up upon us ve very was wasn we were
    weren what when where whether which while who whom whose why will with within would wouldn you your yours
    yourself ok okay yes yeah yep sure thanks thank
    """.split()
)

# Searched for, but people say them to a coding agent whatever the subject, so they justify no association.
_ROUTINE_WORDS = frozenset(
    """
    actually add added adding additional agree ahead already alright always apply approve approved argument
    awesome back bad best better bit branch break broken bug build call called carry case change changed check
    class clean code com command comment commit continue cool correct create current default delete diff
    directory edit ensure error exactly example explain fail failed failing failure false feature file find
    fine finish first fix fixed folder following function get give go going good got great happen hello help
    hi http idea implement import improve improvement instead issue job keep know last later lgtm like line
    list little log look looking looks loop main make md merge message method missing module move name need
    never new next nice nope old one open option output parameter part pass perfect plan print problem proceed
    project push put read really refactor remove rename replace repo result return revert right run running
    say script second see seem sense set show simple small sorry sound start step still stop string stuff take
    tell test thing think time true try two type undo unused update use used using value variable version wait
    want way well work worked working write wrong www
    """.split()
)

# Forms that a stemmer cannot relate. Those that are other words too (left, saw, found, bit) cost little.
_IRREGULAR_FORMS = """
    become/became begin/began/begun break/broke/broken bring/brought build/built buy/bought catch/caught
    child/children choose/chose/chosen come/came draw/drew/drawn drive/drove/driven eat/ate/eaten
    fall/fell/fallen feel/felt find/found fly/flew/flown forget/forgot/forgotten freeze/froze/frozen
    get/got/gotten give/gave/given go/went/gone grow/grew/grown hear/heard hide/hid/hidden hold/held
    index/indices keep/kept know/knew/known lead/led leave/left lose/lost make/made mean/meant meet/met
    pay/paid person/people ride/rode/ridden run/ran say/said see/saw/seen sell/sold send/sent show/shown
    sing/sang/sung sleep/slept speak/spoke/spoken spend/spent take/took/taken teach/taught tell/told
    think/thought throw/threw/thrown understand/understood win/won write/wrote/written
"""


class Term:
    """A word to search for. Terms compare by identity, which keeps them quick as keys."""

    __slots__ = ("text", "weight", "weight_if_absent", "is_routine")

    def __init__(self, text: str, weight: float = 1.0, weight_if_absent: float | None = None) -> None:
        self.text = text  # letters, digits and marks only
        self.weight = weight  # 1 for a whole word, less for a piece of one
        self.weight_if_absent = weight if weight_if_absent is None else weight_if_absent  # from every note
        is_small_number = text.isdigit() and len(text) <= 2  # of a list's item or a version, unlike a 404
        self.is_routine = (
            is_small_number or text in _ROUTINE_WORDS or text.removesuffix("s") in _ROUTINE_WORDS
        )


def terms(text: str, keep_stop_words: bool = False) -> list[Term]:
    found: dict[str, Term] = {}
    for word in _words(text):
        pieces = _pair_terms(word) if _is_unspaced(word[0]) else _identifier_terms(word)
        for term in pieces:
            if keep_stop_words or term.text not in STOP_WORDS:
                found.setdefault(term.text, term)
    return list(found.values())


def query_terms(query: str) -> list[Term]:
    """Stop words count only where the query has nothing else."""
    return terms(query) or terms(query, keep_stop_words=True)


def forms_of(term: Term) -> list[str]:
    """The term itself, or all forms of an irregular word."""
    if term.text in _IRREGULAR_FORMS:  # a quick look, which rules out most words
        for group in _IRREGULAR_FORMS.split():
            forms = group.split("/")
            if term.text in forms:
                return forms
    return [term.text]


def indexed(text: str) -> str:
    """The text with its identifiers' parts added, and unspaced scripts as characters and pairs."""
    import re  # only indexing needs it, and most prompts index nothing

    text = _normalized(text)
    if not text.isascii() and max(text) >= "\u0e00":
        ranges = "".join(f"{first}-{last}" for first, last in _UNSPACED)
        text = re.sub(f"[{ranges}]+", lambda run: _spaced_out(run[0]), text)
    # Starting at the capital lets the scan skip ahead, which makes the usual case several times faster.
    if not re.search(r"[A-Z](?:(?<=[a-z0-9].)|(?<=[A-Z].)[a-z])", text):
        return text
    pieces = [text]
    for identifier in re.findall(r"(?<![A-Za-z0-9])[A-Za-z0-9][a-z0-9]*+[A-Z][A-Za-z0-9]*", text):
        parts = _identifier_parts(identifier)
        if len(parts) > 1:
            pieces += parts
    return " ".join(pieces)


def _normalized(text: str) -> str:
    if text.isascii():
        return text
    import unicodedata  # a large table, which ASCII text does not need

    return unicodedata.normalize("NFKC", text).replace("ß", "ss").replace("\ufe0f", "")


def _is_unspaced(character: str) -> bool:
    return character >= "\u0e00" and any(first <= character <= last for first, last in _UNSPACED)


def _words(text: str) -> list[str]:
    text = _normalized(text)
    if text.isascii():
        return "".join([character if character.isalnum() else " " for character in text]).split()
    import unicodedata

    spaced = []
    in_unspaced_script = False
    for character in text:
        if _is_unspaced(character) != in_unspaced_script:
            in_unspaced_script = not in_unspaced_script
            spaced.append(" ")
        if unicodedata.category(character)[0] in "LNM":
            spaced.append(character)
        else:
            spaced.append(" ")
    return "".join(spaced).split()


def _identifier_parts(word: str) -> list[str]:
    """`parseHTTPHeader` is parse, HTTP and Header; `APIs` stays whole."""
    if word[1:].islower() or word.removesuffix("s").isupper():
        return [word]
    parts = []
    start = 0
    for at in range(1, len(word)):
        if word[at].isupper() and (not word[at - 1].isupper() or word[at + 1 : at + 2].islower()):
            parts.append(word[start:at])
            start = at
    parts.append(word[start:])
    return parts


def _identifier_terms(word: str) -> list[Term]:
    parts = _identifier_parts(word)
    if len(parts) == 1:
        return [Term(word.lower())]
    found = [Term(word.lower(), 0.5, weight_if_absent=0.0)]
    for part in parts:
        found.append(Term(part.lower(), 0.5))
    return found


def _pairs(run: str) -> list[str]:
    return [run[at : at + 2] for at in range(len(run) - 1)]


def _spaced_out(run: str) -> str:
    return " ".join(["", *run, *_pairs(run), ""])


def _pair_terms(run: str) -> list[Term]:
    found = []
    for pair in _pairs(run) or [run]:
        hiragana = sum("\u3041" <= character <= "\u309f" for character in pair)
        # A pair that no note has mostly straddles two words, so its absence says little.
        weight_if_absent = 0.0 if hiragana else 0.3
        found.append(Term(pair, _PAIR_WEIGHTS[hiragana], weight_if_absent))
    return found
