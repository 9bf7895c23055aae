"""The files that an agent reads through git: those that a command names, and those in what it prints."""

from __future__ import annotations

import codecs
import os

from kload.hosts.touches import MAX_RESULT_LINES, MAX_TOUCHES, absolute, of_file, of_search
from kload.model import Touch
from kload.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from kload.model import Access


_DIFFERS = {"diff", "show", "diff-tree", "diff-index", "diff-files", "format-patch", "whatchanged"}
_READERS = _DIFFERS | {"log", "cat-file", "blame", "annotate"}
_PATCH_FLAGS = ("-p", "-u", "-U", "-L", "--patch", "--unified", "--cc", "--word-diff", "--color-words")
_LISTING_FLAGS = ("--name-only", "--name-status", "--stat", "--numstat", "--raw", "--compact-summary")
_SILENT_FLAGS = ("--quiet", "--no-patch", "--shortstat")
_OPTIONS_WITH_VALUE = {"-S", "-G", "-n", "--grep", "--author", "--since", "--until", "--ignore-revs-file"}
_MAX_OUTPUT = 2_000_000  # characters


class GitCommand(Record):
    """`gh pr diff` counts as the subcommand `diff`."""

    subcommand: str
    arguments: list[str]
    folder: str

    def has(self, *flags: str) -> bool:
        """Whether an option starts with one of these."""
        return any(word.startswith(flags) for word in self.before_paths)

    @property
    def before_paths(self) -> list[str]:
        return self.arguments[: self.arguments.index("--")] if "--" in self.arguments else self.arguments

    @property
    def names_what_it_reads(self) -> bool:
        return self.subcommand in _READERS

    @property
    def lists_files(self) -> bool:
        if self.subcommand == "stash":
            return self.arguments[:1] == ["show"]
        return self.subcommand == "ls-tree" or (self.subcommand in _READERS and self.has(*_LISTING_FLAGS))

    @property
    def prints_diff(self) -> bool:
        if self.subcommand in ("log", "stash"):
            return self.has(*_PATCH_FLAGS)
        is_replaced = self.has(*_LISTING_FLAGS, *_SILENT_FLAGS) and not self.has(*_PATCH_FLAGS)
        return self.subcommand in _DIFFERS and not is_replaced

    @property
    def output_matters(self) -> bool:
        return self.prints_diff or self.lists_files or self.subcommand == "cat-file"

    @property
    def printed_from(self) -> str:
        """The folder that the paths in its output start from."""
        if self.subcommand in ("grep", "ls-files", "ls-tree"):
            return _root(self.folder) if self.has("--full-name", "--full-tree") else self.folder
        for word in self.before_paths:
            if word.startswith("--relative="):
                return absolute(word.partition("=")[2], _root(self.folder))
        return self.folder if self.has("--relative", "--no-index") else _root(self.folder)


def _root(folder: str) -> str:
    """Of the repository, worktree or submodule that holds the folder."""
    current = folder
    while not os.path.lexists(os.path.join(current, ".git")):
        if current == os.path.dirname(current):
            return folder
        current = os.path.dirname(current)
    return current


# Arguments


def named(command: GitCommand) -> list[Touch]:
    how: Access = "search" if command.lists_files and not command.prints_diff else "read"
    paths = _versions(command)
    for word in _operands(command):
        path = _of_pathspec(word, command.folder)
        if os.path.exists(path) or "*." in word:  # or else it is a revision
            paths.append(path)
    paths += [
        _of_pathspec(word, command.folder) for word in command.arguments[len(command.before_paths) + 1 :]
    ]
    found: list[Touch] = []
    for path in filter(None, paths):
        if os.path.isdir(path):
            found += of_search(path, "", command.folder)
        else:
            found += _touch(path, "search" if "*" in path else how)
    return found


def _touch(path: str, how: Access, text: str = "") -> list[Touch]:
    return [touch.replace(how=how) for touch in of_file(path, "shell", "", text)]


def _operands(command: GitCommand) -> list[str]:
    operands, previous = [], ""
    for word in command.before_paths:
        if word[:1] != "-" and previous not in _OPTIONS_WITH_VALUE and previous != "-L":
            operands.append(word)
        previous = word
    return operands


def _versions(command: GitCommand) -> list[str]:
    """The paths of `REVISION:path`, of the index's `:path` and `:2:path`, and of `log -L RANGE:path`."""
    paths, previous = [], ""
    for word in command.before_paths if command.subcommand == "log" else ():
        if (previous == "-L" or word.startswith("-L")) and ":" in word:
            paths.append(absolute(word.rpartition(":")[2], command.folder))
        previous = word
    for word in _operands(command):
        if word.startswith((":/", ":!", ":^", ":(")) or "://" in word or os.path.isabs(word):
            continue
        if word[:3] in (":0:", ":1:", ":2:", ":3:"):
            word = word[2:]
        if "@{" in word.partition(":")[0]:  # a date in the braces may have colons
            word = word.partition("}")[2]
        path = word.partition(":")[2]
        if path and "$" not in path:
            is_relative = path.startswith(("./", "../"))
            paths.append(absolute(path, command.folder if is_relative else _root(command.folder)))
    return paths


def _of_pathspec(word: str, folder: str) -> str:
    """Nothing for one that takes paths out, or that needs a shell."""
    magic = ""
    if word.startswith(":("):
        magic, _, word = word.partition(")")
    elif word.startswith(":/"):
        magic, word = "top", word[2:]
    word = word.removeprefix("$PWD/").removeprefix("${PWD}/")
    if not word or word[0] in ":$`" or "exclude" in magic:
        return ""
    return absolute(word.replace("**/", ""), _root(folder) if "top" in magic else folder)


# Output


def read_in(output: str, commands: Sequence[GitCommand]) -> list[Touch]:
    """The files whose text a script has printed, each with that text, which today's file may not have."""
    output = output[:_MAX_OUTPUT]
    found: list[Touch] = []
    for command in commands:
        for path in _versions(command) if command.subcommand in ("show", "cat-file") else ():
            found += [] if os.path.isdir(path) else _touch(path, "read", output)
    folders = list(dict.fromkeys(command.printed_from for command in commands if command.prints_diff))
    if folders and not (found and len(commands) == 1):  # a file that is shown whole may itself be a patch
        for name, text in _sections(_without_colour(output)).items():
            paths = [absolute(name, folder) for folder in folders]
            found += _touch(next(filter(os.path.exists, paths), paths[0]), "read", text)
    return found[:MAX_TOUCHES]


def _sections(diff: str) -> dict[str, str]:
    """A diff by file. A renamed file counts under both of its names."""
    texts: dict[str, list[str]] = {}
    for section in f"\n{diff}".split("\ndiff --")[1:]:
        header, *lines = section.partition("\n@@")[0].splitlines()[:10] or [""]
        kind, _, pair = header.partition(" ")
        names = []
        if kind in ("cc", "combined"):
            names = [_unquoted(pair)]
        elif kind == "git":
            moves = [line for line in lines if line.startswith(("rename from ", "rename to ", "copy to "))]
            names = [_unquoted(line.split(" ", 2)[-1]) for line in moves] or [_name_in_header(pair)]
        for name in filter(None, names):
            texts.setdefault(name, []).append(section)
        if len(texts) >= MAX_TOUCHES:
            break
    return {name: "\n".join(sections) for name, sections in texts.items()}


def _name_in_header(pair: str) -> str:
    """Of `a/NAME b/NAME`, in which the name may have spaces, and the prefixes may differ or be absent."""
    middle = len(pair) // 2
    old, new = _unquoted(pair[:middle]), _unquoted(pair[middle + 1 :])
    if old == new:
        return new
    if old.partition("/")[2] == new.partition("/")[2]:
        return new.partition("/")[2]
    return pair.partition(" b/")[2]


def listed_in(output: str, command: GitCommand) -> str:
    """A listing or the matches of `git grep`, with each line led by a plain path."""
    lines = []
    revisions = tuple(f"{word}:" for word in _operands(command))
    for line in _without_colour(output[:_MAX_OUTPUT]).split("\n", MAX_RESULT_LINES)[:MAX_RESULT_LINES]:
        if command.subcommand == "grep":
            first, _, rest = line.partition(":")
            if line.startswith(revisions) and not os.path.isfile(os.path.join(command.folder, first)):
                first, _, rest = rest.partition(":")
            lines.append(f"{_unquoted(first)}:{rest}" if rest else _unquoted(first))
        elif line.startswith(" ") and " | " in line:
            lines.append(_unquoted(_new_name(line.rpartition(" | ")[0].strip())))
        elif not line.startswith((" ", "+")):  # as the lines of a message or a patch do
            lines.append(_unquoted(_new_name(line.rpartition("\t")[2].strip())))
    return "\n".join(lines)


def _new_name(name: str) -> str:
    """Of `db/{old => new}/1.sql` or `old => new`."""
    before, arrow, after = name.partition(" => ")
    if not arrow:
        return name
    return before.rpartition("{")[0] + after.replace("}", "", 1)


def _unquoted(name: str) -> str:
    """git writes a name that is not plain ASCII as a C string."""
    if len(name) < 2 or not (name.startswith('"') and name.endswith('"')):
        return name
    try:
        unescaped = codecs.unicode_escape_decode(name[1:-1].encode())[0]
        return unescaped.encode("latin-1").decode("utf-8", "replace")
    except UnicodeError:
        return ""


def _without_colour(output: str) -> str:
    first, *rest = output.split("\x1b[")
    return first + "".join(piece.lstrip("0123456789;")[1:] for piece in rest)
