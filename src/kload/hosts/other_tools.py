"""The paths that a call touches, for a tool of which we know only its name and arguments, such as MCP's."""

from __future__ import annotations

import os

from kload.hosts.touches import MAX_PATH, MAX_TOUCHES, absolute, of_patch
from kload.model import Touch
from kload.record import Record
from kload.store import is_inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.model import Access

    Scope = tuple[int, ...]  # the objects that a value lies in, outermost first, each by its `id`


_MAX_VALUES = 2_000
_MAX_DEPTH = 8
_MAX_NAME = 100  # characters of a tool's or a key's name

# Words in the name of a tool, or of its operation.
_READING = {"read", "get", "view", "show", "open", "load", "fetch", "preview", "upload", "check"}
_MOVING = {"move", "rename", "mv"}
_COPYING = _MOVING | {"copy", "cp"}
_WRITING = _COPYING | {"write", "put", "create", "edit", "update", "append", "insert", "replace", "patch"}
_WRITING |= {"save", "apply", "modify", "overwrite", "delete", "remove", "rm", "mkdir", "touch"}
_SEARCHING = {"search", "find", "grep", "glob", "list", "ls", "tree"}
_REMARKS = {"comment", "issue", "review", "message", "ticket", "breakpoint"}  # what is made is not the file
_RUNNING = {"shell", "bash", "terminal", "exec", "execute", "run", "process", "monitor"}
_OPERATION_KEYS = ("command", "operation", "action", "op", "mode")

# Words in a key.
_FILES = {"file", "files", "filename", "filenames", "filepath", "filepaths", "notebook"}
_FOLDERS = {"dir", "directory", "folder"}
_PLACES = _FILES | _FOLDERS | {"path", "paths", "pathname"}
_BASES = {"cwd", "workdir", "root", "repo", "repository", "project", "workspace", "base"}
_SOURCES = {"source", "src", "from", "input", "template", "old"}
_TARGETS = {"destination", "dest", "dst", "to", "target"}
_OUTPUTS = {"output", "out", "outfile", "save"}
_CONTENTS = {"content", "contents", "text", "body", "code", "data", "lines", "replacement", "replace", "repl"}
_CONTENTS |= {"string", "str", "patch", "diff"}
_REPLACED = {"old", "search", "find", "original"}
_NO_PATHS = {"query", "q", "sql", "pattern", "regex", "title", "message", "description", "prompt", "comment"}
_NO_PATHS |= {"summary", "subject", "question", "url", "repo", "repository", "owner", "branch", "ref", "slug"}
_NO_PATHS |= {"exclude", "excludes", "ignore", "label", "labels", "tag", "tags", "keywords", "term", "topic"}
_DESCRIBING = {
    "id",
    "ids",
    "key",
    "type",
    "format",
    "encoding",
    "mode",
    "size",
    "hash",
    "sha",
}  # as in file_id


class _Value(Record):
    """A string among the arguments."""

    text: str
    key: frozenset[str]  # the words of its key
    scope: Scope
    folder: str  # that it starts from, if it is a relative path

    @property
    def is_uri(self) -> bool:
        return self.text.startswith("file:/")

    @property
    def is_content(self) -> bool:
        is_new_text = self.key & _CONTENTS or self.key == {"new", "source"}
        return bool(is_new_text) and not self.key & (_REPLACED | (_PLACES - _FILES))


def touched(tool: str, arguments: object, cwd: str) -> tuple[Touch, ...]:
    """`tool` may have its server's name in front."""
    if not isinstance(arguments, dict):
        return ()
    name = _words(tool.rpartition("__")[2])
    operation = next((str(arguments[key]) for key in _OPERATION_KEYS if arguments.get(key)), "")
    verbs = [*_words(operation), *name] if operation.isidentifier() else name
    values = _values(arguments, cwd)
    contents = _contents(values)
    how = _access(verbs, has_content=any(contents.values()))
    is_trial = arguments.get("dryRun") is True or arguments.get("dry_run") is True

    found: list[Touch] = []
    for value in values:
        if value.key in ({"command"}, {"cmd"}) and _RUNNING.intersection(name):
            from kload.hosts import shell

            found += shell.before(value.text, value.folder).touches
        elif value.is_content and how == "write" and value.key & {"patch", "diff"}:
            found += of_patch(value.text, value.folder)
        elif not value.is_content:
            found += _of_value(value, _access_of(value, how, verbs), _content_for(value, contents), name)
        if len(found) >= MAX_TOUCHES:
            break
    return _distinct(found, is_trial=is_trial)


def _distinct(found: list[Touch], *, is_trial: bool) -> tuple[Touch, ...]:
    """Each path once for each way of touching it, with all that is written to it."""
    texts: dict[tuple[str, Access], dict[str, None]] = {}
    for touch in found[:MAX_TOUCHES]:
        how = "read" if is_trial and touch.how == "write" else touch.how
        texts.setdefault((touch.path, how), {})[touch.text] = None
    return tuple(Touch(path, how, "other", "\n".join(each)) for (path, how), each in texts.items())


def _words(name: str) -> list[str]:
    """Of `snake_case`, `kebab-case` and `camelCase` alike."""
    spaced, previous = "", ""
    for character in name[-_MAX_NAME:]:
        if character.isupper() and previous.islower():
            spaced += " "
        spaced += character if character.isalnum() else " "
        previous = character
    return spaced.lower().split()


def _values(arguments: dict[str, object], cwd: str) -> list[_Value]:
    """Level by level, so that a long list cannot crowd out the path beside it."""
    found = []
    pending: list[tuple[object, frozenset[str], Scope, str]] = [(arguments, frozenset(), (), cwd)]
    for item, key, scope, folder in pending:
        room = _MAX_VALUES - len(pending)
        if isinstance(item, str):
            found.append(_Value(item, key, scope, folder))
        elif isinstance(item, list):
            pending += [(each, key, scope, folder) for each in item[: max(room, 0)]]
        elif isinstance(item, dict) and len(scope) < _MAX_DEPTH and room > 0:
            members = dict(list(item.items())[:room])
            inner = (*scope, id(item))
            base_key = _base_key(members, folder)
            base = absolute(members.pop(base_key), folder) if base_key else folder
            for name, member in members.items():
                if key & _FILES and ("." in name or "/" in name):  # as in {"files": {"a.py": "text"}}
                    pending.append(({"file": name, "content": member}, key, inner, base))
                else:
                    pending.append((member, frozenset(_words(name)), inner, base))
    return found


def _base_key(members: dict[str, object], folder: str) -> str:
    """The key of the folder that the object's other paths start from, if it has one."""
    keys = {name: set(_words(name)) for name in members}
    names_file = any(words & _FILES for words in keys.values())
    for name, words in keys.items():
        is_base = words & _BASES and (words & _PLACES or words <= {"cwd", "workdir", "project", "root"})
        is_base = is_base or "working" in words or (names_file and words <= _FOLDERS | {"path"})
        value = members[name]
        path = _path(value, folder) if is_base and isinstance(value, str) and "://" not in value else ""
        if os.path.isdir(path) or (path and names_file and words & _FOLDERS):  # a write may make the folder
            return name
    return ""


def _contents(values: list[_Value]) -> dict[Scope, str]:
    """For each object, the text to be written that it holds at any depth."""
    texts: dict[Scope, list[str]] = {}
    for value in values:
        for depth in range(len(value.scope)) if value.is_content else ():
            texts.setdefault(value.scope[: depth + 1], []).append(value.text)
    return {scope: "\n".join(each) for scope, each in texts.items()}


def _content_for(value: _Value, contents: dict[Scope, str]) -> str:
    """That of its own object or, as in {"file": {"path": …}, "text": …}, of the one around it."""
    if value.scope in contents:
        return contents[value.scope]
    return contents.get(value.scope[:-1], "")


def _access(verbs: list[str], *, has_content: bool) -> Access:
    """The first verb decides, as in `get_edit_history`, but `search_and_replace` is no search."""
    if _REMARKS.intersection(verbs) and not _FILES.intersection(verbs):
        return "read"
    for word in verbs:
        if word in _READING:
            return "read"
        if word in _WRITING:
            return "write"
    if _SEARCHING.intersection(verbs):
        return "search"
    return "write" if has_content and not _RUNNING.intersection(verbs) else "read"


def _access_of(value: _Value, how: Access, verbs: list[str]) -> Access:
    if value.key & _OUTPUTS or value.key & {"destination", "dest", "dst"}:
        return "write"
    if how != "write":
        return how
    if value.key & _SOURCES:
        return "write" if _MOVING.intersection(verbs) else "read"
    is_object_of_verb = value.key & (_PLACES | _TARGETS) or value.is_uri
    return "write" if is_object_of_verb else "read"


def _of_value(value: _Value, how: Access, content: str, name: list[str]) -> list[Touch]:
    is_place = value.is_uri or bool(value.key & _PLACES)
    path = _path(value.text, value.folder)
    if not path or (value.key & _NO_PATHS and not is_place) or value.key & {"exclude", "ignore"}:
        return []
    if value.key & _DESCRIBING and not value.key & {"path", "paths"}:
        return []
    is_spelled_as_path = "/" in value.text or "." in value.text or os.sep in value.text
    if os.path.isdir(path):
        is_meant = is_place or (how == "write" and is_spelled_as_path)
        if not is_meant or is_inside(value.folder, path):
            return []
        return [Touch(os.path.join(path, "*"), "write" if how == "write" else "search", "other")]
    if os.path.exists(path):
        is_meant = is_place or is_spelled_as_path
    else:
        is_meant = how == "write" and _may_be_new_file(path, value, name, has_content=bool(content))
    return [Touch(path, how, "other", content if how == "write" else "")] if is_meant else []


def _may_be_new_file(path: str, value: _Value, name: list[str], *, has_content: bool) -> bool:
    """`db/2.sql` may be. A route such as `/v1/users.json`, a field such as `user.name` and prose are not."""
    folder = os.path.dirname(path)
    has_folder = os.path.isdir(folder) and folder != os.path.dirname(folder)
    if not (has_folder or is_inside(path, value.folder)):
        return False
    if value.is_uri or _FILES.intersection([*value.key, *name]):
        return True
    has_extension = "." in os.path.basename(path) and path.rpartition(".")[2].isalnum()
    if not value.key & _PLACES and (" " in value.text or "@" in value.text):
        return False
    if folder == value.folder:
        is_copy = has_extension and _COPYING.intersection(name)
        return bool(is_copy or (has_content and value.key & _PLACES))
    return has_extension or (has_folder and bool(value.key & _PLACES))


def _path(text: str, folder: str) -> str:
    """Nothing where the text cannot be a path on this machine."""
    if not 0 < len(text) <= MAX_PATH:
        return ""
    if text.startswith("file:/"):
        text = _of_uri(text)
    if not text or "://" in text or not text.isprintable():
        return ""
    before_line = text.rstrip("0123456789:-")  # as in a.py:12
    if text[len(before_line) :].startswith(":"):
        text = before_line
    return absolute(text, folder)


def _of_uri(uri: str) -> str:
    path = uri.removeprefix("file:").partition("#")[0].partition("?")[0]
    if path.startswith("//"):
        machine, slash, rest = path[2:].partition("/")
        path = slash + rest if machine in ("", "localhost") else ""
    if "%" in path:
        from urllib.parse import unquote  # slow to import, and seldom needed

        path = unquote(path)
    return path[1:] if os.name == "nt" and path[2:3] == ":" else path
