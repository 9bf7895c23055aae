"""Adding one member to a TOML file and taking it out again. Each result is parsed before it is believed."""

import re
import tomllib
from typing import Any

import tomlkit

from kload.setup.errors import Refusal
from kload.setup.jsonsplice import newline

Keys = tuple[str, ...]


def parse(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        cause, _, place = str(error).partition(" (at ")
        line = re.match(r"line (\d+)", place)
        raise Refusal(f"not valid TOML: {cause}", int(line[1]) if line else text.count("\n") + 1) from None


def get(text: str, keys: Keys) -> Any:
    value: Any = parse(text)
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def add(text: str, keys: Keys, value: Any) -> str:
    table = _table(keys, value).replace("\n", newline(text))
    result = text + (newline(text) if text else "") + table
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
        before, after = text[: found.start()], text[found.end(1) :]
        joins_lines = before and after and not before.endswith("\n")
        result = before + (newline(text) if joins_lines else "") + after
        if _differ_only_in(text, result, keys):
            return text if "#" in found[1] else result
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
    if keys[1:] and (inner := _apart_from(data.get(keys[0], {}), keys[1:])):
        rest[keys[0]] = inner
    return rest
