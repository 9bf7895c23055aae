"""Finding a rule's keywords in a prompt."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

# Scripts in which no space ends a word, or (Korean) in which particles hide the end.
_UNSPACED = (
    ("\u0e00", "\u0eff"),  # Thai and Lao
    ("\u1000", "\u109f"),  # Myanmar
    ("\u1780", "\u17ff"),  # Khmer
    ("\u2e80", "\U0010ffff"),  # Chinese, Japanese and Korean
)
_IGNORED_CHARACTERS = "\u00ad\u200b\ufe0f"  # a soft hyphen, a space of no width, and an emoji's style
_IRREGULAR_PLURALS = """index/indices matrix/matrices vertex/vertices appendix/appendices child/children
    person/people criterion/criteria leaf/leaves analysis/analyses hypothesis/hypotheses axis/axes"""
# Each looks like the plural of a word that means something else.
_NOT_PLURALS = """news its his has was does goes dos yes bus plus ios aws cors https canvas means
    windows rails pandas"""


def searchable(prompt: str, ignored_tags: Iterable[str] = ()) -> str:
    """In one case, with single spaces, and without the elements that other plugins put into it."""
    return _without_elements(" ".join(prompt.casefold().split()), ignored_tags)


def _without_elements(text: str, tags: Iterable[str]) -> str:
    if "</" in text:
        for tag in tags:
            text = _without_element(text, tag.casefold())
    return text


def _without_element(text: str, tag: str) -> str:
    lowered = text.lower()
    if len(lowered) != len(text):  # only the Turkish capital İ grows
        lowered = text.replace("İ", "i").lower()
    opening, closing = f"<{tag}", f"</{tag}>"
    kept = []
    kept_up_to = 0
    start = lowered.find(opening)
    while start >= 0:
        after = start + len(opening)
        if text[after : after + 1] in (">", " ", "\n"):
            end = lowered.find(closing, after)
            if end < 0:
                break
            kept.append(text[kept_up_to:start])
            kept_up_to = after = end + len(closing)
        start = lowered.find(opening, after)
    return "\0".join([*kept, text[kept_up_to:]])


# Matching


def folded(words: str) -> str:
    """`searchable` text without accents, and with one spelling for full-width and composed characters."""
    if words.isascii():
        return words
    import unicodedata  # a large table, which ASCII text does not need

    words = words.replace("™", " ").replace("\u2019", "'")
    words = unicodedata.normalize("NFKD", words).casefold()
    for character in set(words):
        if "\u0300" <= character <= "\u036f" or character in _IGNORED_CHARACTERS:
            words = words.replace(character, "")
    return unicodedata.normalize("NFC", words)


def occurs(keyword: str, words: str) -> bool:
    """As whole words, in the singular or the plural. Both are `searchable`."""
    words = folded(words)
    return any(form and _stands_in(form, words) for form in _forms(folded(keyword)))


def index_key(keyword: str) -> str:
    """A piece of every `folded` text in which the keyword `occurs`."""
    shared, *others = _numbers(folded(keyword))
    while not all(form.startswith(shared) for form in others):
        shared = shared[:-1]
    return max(shared.replace("-", " ").split(), key=len, default=shared)


def _forms(keyword: str) -> list[str]:
    """A phrase may be written with spaces or with hyphens."""
    forms = _numbers(keyword)
    parts = keyword.replace("-", " ").split(" ")
    if len(parts) > 1 and all(part.isalnum() for part in parts):
        return forms + [form.replace(*swap) for form in forms for swap in (("-", " "), (" ", "-"))]
    return forms


def _numbers(keyword: str) -> list[str]:
    """The keyword with its noun in either number. That is its last word, or the one before `of`."""
    phrase, of, rest = keyword.partition(" of ")
    before = phrase.rstrip("abcdefghijklmnopqrstuvwxyz")
    noun = phrase[len(before) :]
    return [before + each + of + rest for each in (noun, *_other_numbers(noun))]


def _other_numbers(noun: str) -> list[str]:
    """By the rules of English. A guess that is no word does no harm."""
    not_plurals = _NOT_PLURALS.split()
    if len(noun) < 2 or noun in not_plurals:
        return []
    take_es = ("s", "x", "z", "ch", "sh", "o", "ion")  # the last is for Spanish
    guesses = [] if noun.endswith("s") else [noun + "s"]
    if noun.endswith(take_es) and len(noun) > 2:
        guesses.append(noun + "es")
    if noun.endswith("y"):
        guesses.append(noun[:-1] + "ies")
    if noun.endswith("s") and not noun.endswith("ss") and len(noun) > 2:
        guesses.append(noun[:-1])
    if noun.endswith("es") and noun[:-2].endswith(take_es) and len(noun) > 4:
        guesses.append(noun[:-2])
    if noun.endswith("ies") and len(noun) > 4:
        guesses.append(noun[:-3] + "y")
    for pair in _IRREGULAR_PLURALS.split():
        if noun in pair.split("/"):
            guesses += pair.split("/")
    return [guess for guess in guesses if guess not in not_plurals]


def _stands_in(form: str, words: str) -> bool:
    start = words.find(form)
    while start >= 0:
        end = start + len(form)
        following = words[end : end + 1]
        joins_before = _is_in_word(words[start - 1 : start]) and _is_in_word(form[0])
        joins_after = _is_mark(following) or (_is_in_word(form[-1]) and _is_in_word(following))
        if not (joins_before or joins_after):
            return True
        start = words.find(form, start + 1)
    return False


def _is_in_word(character: str) -> bool:
    if character.isascii():
        return character.isalnum() or character == "_"
    if any(first <= character <= last for first, last in _UNSPACED):
        return False
    return character.isalnum() or _is_mark(character)


def _is_mark(character: str) -> bool:
    """Such as a vowel of Hindi or Thai, which belongs to the letter before it."""
    if character.isascii():
        return False
    import unicodedata

    return unicodedata.category(character)[0] == "M"


def with_other_ending(keyword: str, prompt: str) -> str:
    """A word of the prompt that begins as the keyword does, as `migrate` beside `migrations`."""
    stem = keyword[: max(5, len(keyword) - 4)]
    if " " in keyword or len(stem) < 5:
        return ""
    spaced = "".join(each if each.isalnum() or each == "_" else " " for each in prompt.casefold())
    for word in spaced.split():
        if word.startswith(stem):
            return word
    return ""


# Telling what was typed from what was pasted. A "\0" takes the place of the latter, so no phrase spans it.

_OUTPUT_TAGS = ("bash-stdout", "bash-stderr", "local-command-stdout", "task-notification")
_PASTE_MARKERS = ("[Pasted ", "[Paste #", "[Image #")
_LOG_LEVELS = {"TRACE", "DEBUG", "INFO", "WARN", "WARNING", "ERROR", "FATAL", "FAIL", "FAILED", "PASS"}
_LOG_STARTS: tuple[str, ...] = ("Traceback (most", 'File "', "Caused by:", "panic:", "npm ERR!", "npm error ")
_LOG_STARTS += ("--- FAIL", "--- PASS", "=== RUN", '{"', "time=", "level=")


def typed_part(prompt: str, ignored_tags: Iterable[str] = ()) -> str:
    """Without what was pasted into it. Ignored elements go first, while their tags are still in pairs."""
    text = _without_elements(prompt, (*ignored_tags, *_OUTPUT_TAGS))
    text = _without_fenced(_without_fenced(text, "`"), "~")
    text = "\n".join(_typed_lines(text.split("\n")))
    for marker in _PASTE_MARKERS:
        first, *others = text.split(marker)
        text = "\0".join([first, *(each.partition("]")[2] or each.partition("\n")[2] for each in others)])
    return _without_urls(text)


def _without_fenced(text: str, character: str) -> str:
    """People open and close a fence in the middle of a line too, or forget to close it."""
    kept: list[str] = []
    at = 0
    while True:
        start = text.find(character * 3, at)
        if start < 0:
            return "\0".join([*kept, text[at:]])
        kept.append(text[at:start])
        at = _past_run(text, start)
        end = text.find(text[start:at], at)
        at = len(text) if end < 0 else _past_run(text, end)


def _past_run(text: str, start: int) -> int:
    end = start
    while text.startswith(text[start], end):
        end += 1
    return end


def _typed_lines(lines: list[str]) -> list[str]:
    """One line in the style of a log may have been typed. Two, with only indented ones between, were not."""
    kept = ["\0" if line.lstrip().startswith(">") else line for line in lines]
    last_of_log = -1
    in_diff = False
    for number, line in enumerate(lines):
        in_diff = line.startswith(("diff --git ", "@@ -")) or (in_diff and line.startswith(("+", "-", " ")))
        if in_diff:
            kept[number] = "\0"
        elif _looks_logged(line.strip()):
            if last_of_log >= 0:
                kept[last_of_log : number + 1] = ["\0"] * (number + 1 - last_of_log)
            last_of_log = number
        elif not line.startswith((" ", "\t")):
            last_of_log = -1
    return kept


def _looks_logged(line: str) -> bool:
    """It begins with a time, a level, an exception, a frame of a stack, or `file:line:`."""
    words = line[:200].split(None, 3)
    if not words:
        return False
    if line.startswith(_LOG_STARTS):
        return True
    first = words[0].strip("[]")
    if first.rstrip(":") in _LOG_LEVELS or first.endswith(("Error:", "Exception:")):
        return True
    if first == "at":
        return line.endswith(")") or line.rpartition(":")[2].isdigit()
    if first.count(":") > 1 and first.split(":")[1].isdigit():  # 12:30:05, or main.go:7:
        return True
    # A time behind a date or a job's name.
    return any(word[2:3] == word[5:6] == ":" and word[:2].isdigit() for word in words[1:3])


def _without_urls(text: str) -> str:
    if "://" not in text:
        return text
    pieces = text.split("://")
    for number, piece in enumerate(pieces):
        if number > 0:
            address = piece.partition(" ")[0].partition("\n")[0]
            # Where a script has no spaces, its first character ends the address.
            piece = piece[len(address.encode("ascii", "backslashreplace").partition(b"\\")[0]) :]
        if number < len(pieces) - 1:
            piece = piece.rstrip("abcdefghijklmnopqrstuvwxyz+")
        pieces[number] = piece
    return "\0".join(pieces)
