"""From a tool's arguments or output to the paths that it touches, in the same way for every host."""

from __future__ import annotations

import os

from kload.formats import is_skill_file
from kload.formats.globs import alternatives
from kload.model import AfterTool, BeforeTool, SkillLoad, Step, Touch
from kload.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.formats.shellwords import SimpleCommand
    from kload.model import Access, Tool


MAX_TOUCHES = 200  # of one search or shell command
_MAX_RESULT_LINES = 2_000
_MAX_PATH = 1_000
_ACCESS: dict[Tool, Access] = {"edit": "write", "create": "write", "patch": "write", "search": "search"}
_PATCH_HEADS = ("Add File", "Update File", "Delete File", "Move to")


def absolute(path: str, cwd: str) -> str:
    if path.startswith(("~/", "~" + os.sep)):
        path = os.path.expanduser(path)
    return os.path.normpath(os.path.join(cwd, path))


def of_file(path: str, tool: Tool, cwd: str, text: str = "") -> tuple[Touch, ...]:
    """`text` is what a write puts into the file."""
    if not path or "\0" in path or len(path) > _MAX_PATH:
        return ()
    return (Touch(absolute(path, cwd), _ACCESS.get(tool, "read"), tool, text),)


def of_patch(text: str, cwd: str) -> tuple[Touch, ...]:
    """The files of a `*** Begin Patch` envelope, or of a unified diff."""
    paths = []
    previous = ""
    is_envelope = "*** Begin Patch" in text
    for line in text.split("\n"):
        if line.startswith("*** "):
            head, _, path = line[4:].partition(": ")
            if head in _PATCH_HEADS:
                paths.append(path.strip())
        elif not is_envelope and line.startswith("+++ ") and previous.startswith("--- "):
            for side, prefix in ((previous, "a/"), (line, "b/")):
                paths.append(side[4:].partition("\t")[0].strip().removeprefix(prefix))
        previous = line
    named = [path for path in dict.fromkeys(paths) if path != "/dev/null"]
    return tuple(touch for path in named for touch in of_file(path, "patch", cwd))


def of_search(path: str, pattern: str, cwd: str) -> tuple[Touch, ...]:
    """Where a search looks. `pattern` is its glob for file names, not the text that it looks for.

    Wildcards stay in the path as if they were a file's name: `**/*.sql` in `db` is `db/*.sql`.
    """
    base = absolute(path, cwd)
    if "\0" in base or os.path.isfile(base):
        return of_file(base, "search", cwd)
    if not pattern or pattern.startswith("!") or len(pattern) > _MAX_PATH:
        return of_file(os.path.join(base, "*"), "search", cwd) if base != absolute("", cwd) else ()
    names = (each.replace("**/", "") for each in alternatives(pattern, MAX_TOUCHES) or [])
    return tuple(touch for name in names for touch in of_file(name, "search", base))


def after_search(output: str, cwd: str) -> AfterTool:
    """The end of a search, touching the existing files that lead the lines of its output."""
    lines = output.split("\n", _MAX_RESULT_LINES)[:_MAX_RESULT_LINES]
    found: list[Touch] = []
    for name in dict.fromkeys(map(_leading_path, lines)):
        found += [touch for touch in of_file(name, "search", cwd) if os.path.isfile(touch.path)]
        if len(found) >= MAX_TOUCHES:
            break
    return AfterTool(text=output, touches=tuple(found), cwd=cwd)


def _leading_path(line: str) -> str:
    line = line[:_MAX_PATH].strip().removeprefix("File: ").removeprefix("- ")
    after_drive = 2 if line[1:3] in (":\\", ":/") else 0
    colon = line.find(":", after_drive)
    return line if colon < 0 else line[:colon]


def skill_events(touches: tuple[Touch, ...]) -> list[SkillLoad]:
    """Some hosts load a skill by having the model read its file."""
    read = dict.fromkeys(touch.path for touch in touches if touch.how == "read")
    return [SkillLoad(name=path) for path in read if is_skill_file(path) and os.path.isfile(path)]


# The paths that a shell command plainly names, and which of them it writes


_WRAPPERS = {"sudo", "env", "time", "command", "exec", "nohup", "nice", "xargs", "timeout", "git", "!", "{"}
_WRAPPERS |= {"if", "then", "elif", "else", "while", "until", "do"}
_SHELLS = {"sh", "bash", "zsh", "dash", "pwsh", "powershell"}
_TEXT_SEARCHES = {"rg", "grep", "egrep", "fgrep", "ag", "ack", "select-string"}
_SEARCHES = _TEXT_SEARCHES | {"find", "fd", "fdfind", "ls-files"}
_NAME_FILTERS = {"-name", "-iname", "-g", "--glob", "--iglob", "--include"}
_WRITERS = {"tee", "touch", "rm", "unlink", "truncate"}
_WRITERS |= {"set-content", "add-content", "out-file", "new-item"}
_COPIERS = {"cp", "mv", "install", "ln", "rsync"}
_OUTPUT_FLAGS = {"curl": ("-o", "--output"), "wget": ("-O",), "sort": ("-o", "--output")}
_PATCHERS = {"apply_patch", "applypatch", "patch", "apply"}
_MAX_WORDS = 1_000
_MAX_BRACED = 200  # characters
_MAX_SPELLINGS = 16


class _Step(Record):
    """One simple command of a script."""

    program: str
    arguments: list[str]
    command: SimpleCommand
    folder: str  # that it runs in


def before_shell(script: str, cwd: str) -> BeforeTool:
    return BeforeTool(touches=of_shell(script, cwd), steps=_as_events_have_them(_steps(script, cwd)))


def _as_events_have_them(steps: list[_Step]) -> tuple[Step, ...]:
    found = []
    for step in steps:
        written = [touch.path for touch in _of_step(step) if touch.how == "write"]
        found.append(Step(tuple(step.command.words[:_MAX_WORDS]), tuple(written)))
    return tuple(found)


def of_shell(script: str, cwd: str) -> tuple[Touch, ...]:
    found: dict[tuple[str, str], Touch] = {}
    steps = _steps(script, cwd)
    for step in steps:
        for touch in _of_step(step.replace(arguments=step.arguments[:_MAX_WORDS])):
            if not touch.path.startswith("/dev/"):
                found.setdefault((touch.path, touch.how), touch)
    writes_first = sorted(found.values(), key=lambda touch: touch.how != "write")
    if len(found) == len(steps) == 1 and steps[0].program == "cat" and len(steps[0].arguments) == 1:
        return (writes_first[0].replace(tool="cat"),)  # a host may treat this as it does its reading tool
    return tuple(writes_first[:MAX_TOUCHES])


def search_folder(script: str, cwd: str) -> str | None:
    """The folder in which the script's first search ran; None if it has none."""
    for step in _steps(script, cwd):
        if step.program in _SEARCHES:
            return step.folder
    return None


def after_shell(script: str, output: str, cwd: str, *, failed: bool = False) -> AfterTool:
    """The end of a script, which has the output only where the script was a search."""
    folder = search_folder(script, cwd) if output else None
    event = AfterTool() if folder is None else after_search(output, folder)
    return event.replace(steps=_as_events_have_them(_steps(script, cwd)), failed=failed)


def _steps(script: str, cwd: str, nesting: int = 0) -> list[_Step]:
    from kload.formats import shellwords

    steps = []
    folders = [cwd]  # one for each level of subshell
    for command in shellwords.commands(script):
        folders = [*folders, folders[-1]][: command.depth + 1]
        words = _without_prefixes(command.words)
        program = os.path.basename(words[0]).lower().removesuffix(".exe") if words else ""
        arguments = words[1:]
        inner = _inner_script(arguments, command) if program in _SHELLS and nesting < 3 else ""
        if program in ("cd", "pushd") and arguments:
            folders[-1] = _path(arguments[-1], folders[-1]) or folders[-1]
        elif inner:
            steps += _steps(inner, folders[-1], nesting + 1)
            if command.outputs:
                steps.append(_Step("", [], command, folders[-1]))
        elif program or command.outputs:
            steps.append(_Step(program, arguments, command, folders[-1]))
    return steps


def _without_prefixes(words: list[str]) -> list[str]:
    """From the program's name on, which is the last word in `sudo -u pg timeout 5s tee`."""
    previous = ""
    for index, word in enumerate(words):
        name, equals_sign, _ = word.partition("=")
        is_assignment = equals_sign and name.isidentifier()
        is_option = word[:1] == "-" or previous == "-u" or word.rstrip("smh").isdigit()
        if not (word in _WRAPPERS or is_assignment or is_option):
            return words[index:]
        previous = word
    return []


def _inner_script(arguments: list[str], command: SimpleCommand) -> str:
    for index, flag in enumerate(arguments[:-1]):
        if flag.lower() == "-command" or (flag[:1] == "-" and flag[-1] == "c" and len(flag) < 5):
            return arguments[index + 1]
    return command.document


def _of_step(step: _Step) -> list[Touch]:
    program, command, cwd = step.program, step.command, step.folder
    operands = []
    for word in step.arguments:
        if word and word[0] != "-":
            operands += _spelled_out(word)
    written = [*command.outputs, *_written(program, step.arguments, operands, cwd)]
    paths = list(filter(None, (_path(word, cwd) for word in written)))
    paths += [
        os.path.join(path, "*") for path in paths if os.path.isdir(path)
    ]  # a folder goes with its files
    found = [Touch(path, "write", "shell", command.document or " ".join(step.arguments)) for path in paths]
    for text in (command.document, *operands):
        if program in _PATCHERS or text.startswith("*** Begin Patch"):
            found += of_patch(text, cwd)
    if program in _SEARCHES:
        return found + _searched(program, step.arguments, cwd)
    return found + _read([word for word in _named(step, operands) if word not in written], cwd)


def _named(step: _Step, operands: list[str]) -> list[str]:
    """The words that may be paths which the step reads."""
    words = []
    if step.program not in ("echo", "printf"):
        words = operands + [word.partition("=")[2] for word in step.arguments if word.startswith("--")]
    local_program = [word for word in step.command.words[:1] if word.startswith("./")]
    return words + step.command.inputs + local_program


def _read(words: list[str], cwd: str) -> list[Touch]:
    found: list[Touch] = []
    for word in words:
        path = _path(word.partition("::")[0], cwd)  # a test's id starts with its file
        if os.path.isdir(path):
            found += of_search(path, "", cwd)
        elif path and (os.path.exists(path) or _looks_like_path(word)):
            found.append(Touch(path, "read", "shell"))
    return found


def _spelled_out(word: str) -> list[str]:
    """`a.{ts,tsx}` as the shell passes it on."""
    if "{" not in word or "," not in word or len(word) > _MAX_BRACED or " " in word:
        return [word]
    return alternatives(word, _MAX_SPELLINGS) or [word]


def _written(program: str, arguments: list[str], operands: list[str], cwd: str) -> list[str]:
    if program in _WRITERS:
        return operands if "-" not in program else operands[:1]
    if program in _OUTPUT_FLAGS:
        return [arguments[i + 1] for i, flag in enumerate(arguments[:-1]) if flag in _OUTPUT_FLAGS[program]]
    if program == "dd":
        return [word[3:] for word in operands if word.startswith("of=")]
    if program in ("sed", "perl") and any(map(_is_in_place_flag, arguments)):
        return [word for word in operands if os.path.isfile(_path(word, cwd)) or _is_file_glob(word)]
    if program in _COPIERS and len(operands) > 1:
        target = arguments[arguments.index("-t") + 1] if "-t" in arguments[:-1] else operands[-1]
        sources = [word for word in operands if word != target]
        into_folder = target.endswith("/") or os.path.isdir(_path(target, cwd))
        made = [os.path.join(target, os.path.basename(word)) for word in sources] if into_folder else [target]
        return made + (sources if program == "mv" else [])
    return []


def _is_in_place_flag(word: str) -> bool:
    return word.startswith("--in-place") or (word[:1] == "-" and word[1:].lstrip("Enprsuz0").startswith("i"))


def _is_file_glob(word: str) -> bool:
    return "*." in os.path.basename(word) and _looks_like_path(word)


def _searched(program: str, arguments: list[str], cwd: str) -> list[Touch]:
    places, filters = [], []
    previous = ""
    for word in arguments:
        flag, _, value = word.partition("=")
        if previous in _NAME_FILTERS or (flag in _NAME_FILTERS and value):
            filters.append(value or word)
        elif word[:1] != "-" and not (word.isdigit() and previous[:1] == "-"):
            places.append(word)
        previous = word
    if program in _TEXT_SEARCHES and "--files" not in arguments:
        places = places[1:]  # the first is what it looks for
    paths = []
    for word in places:
        path = _path(word, cwd)
        if path and (os.path.exists(path) or _is_file_glob(word)):
            paths.append(path)
    found = [Touch(path, "search", "search") for path in paths if not os.path.isdir(path)]
    for folder in filter(os.path.isdir, paths) if paths else [cwd]:
        for name in filters[:20] or [""]:
            found += of_search(folder, name, cwd)
    return found


def _path(word: str, cwd: str) -> str:
    """Nothing where the word cannot be a path, or needs a shell to say which."""
    for variable, value in (("PWD", "."), ("HOME", "~")):
        for spelling in (f"${variable}/", f"${{{variable}}}/"):
            if word.startswith(spelling):
                word = f"{value}/{word[len(spelling) :]}"
    if not 0 < len(word) < 1_000 or word[0] in "$`" or word == "-" or "://" in word or not word.isprintable():
        return ""
    return absolute(word, cwd)


def _looks_like_path(word: str) -> bool:
    """For a file that is not there yet. `os.path` and `origin/main` are no files, but `db/2.sql` is."""
    stem, _, extension = os.path.basename(word).rpartition(".")
    return bool(stem) and extension.isalnum() and " " not in word and ("/" in word or "*" in stem)
