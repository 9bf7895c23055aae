"""Finding a rule's keywords in a prompt."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

_UNSPACED_SCRIPTS = "\u2e80"  # from here on, as in Chinese and Japanese, nothing marks where a word ends


def searchable(prompt: str, ignored_tags: Iterable[str] = ()) -> str:
    """In one case, with single spaces, and without the elements that other plugins put into it."""
    words = " ".join(prompt.casefold().split())
    if "</" in words:
        for tag in ignored_tags:
            words = _without_element(words, tag.casefold())
    return words


def _without_element(text: str, tag: str) -> str:
    opening, closing = f"<{tag}", f"</{tag}>"
    kept = []
    kept_up_to = 0
    start = text.find(opening)
    while start >= 0:
        after = start + len(opening)
        if text[after : after + 1] in (">", " "):
            end = text.find(closing, after)
            if end < 0:
                break
            kept.append(text[kept_up_to:start])
            kept_up_to = after = end + len(closing)
        start = text.find(opening, after)
    return "\0".join([*kept, text[kept_up_to:]])


def occurs(keyword: str, words: str) -> bool:
    start = words.find(keyword)
    while start >= 0:
        end = start + len(keyword)
        joins_before = _is_in_word(words[start - 1 : start]) and _is_in_word(keyword[0])
        joins_after = _is_in_word(keyword[-1]) and _is_in_word(words[end : end + 1])
        if not (joins_before or joins_after):
            return True
        start = words.find(keyword, start + 1)
    return False


def _is_in_word(character: str) -> bool:
    return (character.isalnum() or character == "_") and character < _UNSPACED_SCRIPTS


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


def typed_part(prompt: str) -> str:
    """Without what was pasted into it."""
    return "\0".join(prompt.split("```")[::2])


def index_key(keyword: str) -> str:
    """A piece that every text holds in which the keyword `occurs`. Both are `searchable`."""
    return keyword
