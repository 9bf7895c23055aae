"""Adding one member to a TOML file and taking it out again. Each result is parsed before it is believed."""

import re
import tomllib
from typing import Any

import tomlkit

from kload.setup.draft import Refusal, newline

Keys = tuple[str, ...]


def parse(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        cause, _, place = str(error).partition(" (at ")
        stated = re.match(r"line (\d+)", place)
        line = int(stated[1]) if stated else text.count("\n") + 1
        raise Refusal(f"not valid TOML: {cause}", line) from None


def get(text: str, keys: Keys) -> Any:
    value: Any = parse(text)
    for key in keys:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


def add(text: str, keys: Keys, value: Any) -> str:
    table = _table(keys, value)
    if text:
        table = "\n" + table
    result = text + table.replace("\n", newline(text))
    if not _differ_only_in(result, text, keys):
        raise Refusal(
            f"{keys[0]} is not a table that can be added to; write it as [{keys[0]}], without braces"
        )
    return result


def remove(text: str, keys: Keys) -> str:
    """The text unchanged where the table holds a comment, since we write none."""
    header = r"[ \t]*\.[ \t]*".join(f"[\"']?{re.escape(key)}[\"']?" for key in keys)
    # The table runs to its last line that is neither blank, nor a comment, nor the next header.
    body = r"(?:(?:[ \t]*(?:#.*)?\r?\n)*?[ \t]*[^\s#\[].*(?:\n|\Z))*"
    for found in re.finditer(rf"(?:\A|\r?\n)(?=([ \t]*\[[ \t]*{header}[ \t]*\].*\n{body}))", text):
        before = text[: found.start()]
        after = text[found.end(1) :]
        if before and after and not before.endswith("\n"):
            before += newline(text)
        # What looks like the header may lie inside a string.
        if _differ_only_in(text, before + after, keys):
            return text if "#" in found[1] else before + after
    raise Refusal(f"{'.'.join(keys)} has been rewritten; remove it by hand")


def _table(keys: Keys, members: dict[str, Any]) -> str:
    document = tomlkit.document()
    for key, value in members.items():
        if isinstance(value, dict):
            document[key] = tomlkit.inline_table()
            document[key].update(value)
        else:
            document[key] = value
    return f"[{'.'.join(keys)}]\n{tomlkit.dumps(document)}"


def _differ_only_in(with_member: str, without: str, keys: Keys) -> bool:
    try:
        present = get(with_member, keys) is not None and get(without, keys) is None
        return present and _apart_from(parse(with_member), keys) == _apart_from(parse(without), keys)
    except Refusal:
        return False


def _apart_from(data: dict[str, Any], keys: Keys) -> dict[str, Any]:
    rest = {key: value for key, value in data.items() if key != keys[0]}
    if len(keys) > 1:
        inner = _apart_from(data.get(keys[0], {}), keys[1:])
        if inner:
            rest[keys[0]] = inner
    return rest
