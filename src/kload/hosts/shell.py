"""The paths that a shell command plainly names, and which of them it writes."""

from __future__ import annotations

import os

from kload.formats.shellwords import Command, commands
from kload.hosts import touches
from kload.model import Touch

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


def touched(script: str, cwd: str) -> tuple[Touch, ...]:
    found: dict[tuple[str, str], Touch] = {}
    steps = _steps(script, cwd)
    for program, arguments, command, folder in steps:
        for touch in _of_command(program, arguments[:_MAX_WORDS], command, folder):
            if not touch.path.startswith("/dev/"):
                found.setdefault((touch.path, touch.how), touch)
    writes_first = sorted(found.values(), key=lambda touch: touch.how != "write")
    if [(step[0], len(step[1])) for step in steps] == [("cat", 1)] and len(found) == 1:
        writes_first[0].tool = "cat"  # a host may treat this one command as it does its reading tool
    return tuple(writes_first[: touches.MAX_TOUCHES])


def search_folder(script: str, cwd: str) -> str | None:
    """The folder in which the script's first search ran; None if it has none."""
    return next((folder for program, _, _, folder in _steps(script, cwd) if program in _SEARCHES), None)


def _steps(script: str, cwd: str, nesting: int = 0) -> list[tuple[str, list[str], Command, str]]:
    """Each command's program and arguments, and the folder that it runs in."""
    steps = []
    folders = [cwd]
    for command in commands(script):
        folders = [*folders, folders[-1]][: command.depth + 1]
        words = command.words
        start = next((index for index in range(len(words)) if not _is_prefix(words, index)), len(words))
        program = os.path.basename(words[start]).lower().removesuffix(".exe") if words[start:] else ""
        arguments = words[start + 1 :]
        if program in ("cd", "pushd") and arguments:
            folders[-1] = _path(arguments[-1], folders[-1]) or folders[-1]
        elif program in _SHELLS and nesting < 3 and (inner := _inner_script(arguments, command)):
            steps += _steps(inner, folders[-1], nesting + 1)
            steps += [("", [], command, folders[-1])] if command.outputs else []
        elif program or command.outputs:
            steps.append((program, arguments, command, folders[-1]))
    return steps


def _is_prefix(words: list[str], index: int) -> bool:
    """Whether a word precedes the program's name, as all but the last do in `sudo -u pg timeout 5s tee`."""
    word = words[index]
    name, is_assignment, _ = word.partition("=")
    if word in _WRAPPERS or word[:1] == "-" or (is_assignment and name.isidentifier()):
        return True
    return word.rstrip("smh").isdigit() or words[index - 1 : index] == ["-u"]


def _inner_script(arguments: list[str], command: Command) -> str:
    for index, flag in enumerate(arguments[:-1]):
        if flag.lower() == "-command" or (flag[:1] == "-" and flag[-1] == "c" and len(flag) < 5):
            return arguments[index + 1]
    return command.document


def _of_command(program: str, arguments: list[str], command: Command, cwd: str) -> list[Touch]:
    operands = [each for word in arguments if word and word[0] != "-" for each in _spelled_out(word)]
    written = [*command.outputs, *_written(program, arguments, operands, cwd)]
    found = [Touch(path, "write", "shell") for word in written if (path := _path(word, cwd))]
    for folder in [touch.path for touch in found if os.path.isdir(touch.path)]:
        found.append(Touch(os.path.join(folder, "*"), "write", "shell"))  # it goes with all that is in it
    for text in (command.document, *operands):
        if program in _PATCHERS or text.startswith("*** Begin Patch"):
            found += touches.of_patch(text, cwd)
    if program in _SEARCHES:
        return found + _searched(program, arguments, cwd)
    values = [word.partition("=")[2] for word in arguments if word.startswith("--")]
    named = [] if program in ("echo", "printf") else operands + values
    for word in named + command.inputs + [word for word in command.words[:1] if word.startswith("./")]:
        file = word.partition("::")[0]  # a test's id starts with its file
        path = "" if word in written else _path(file, cwd)
        if os.path.isdir(path):
            found += touches.of_search(path, "", cwd)
        elif path and (os.path.exists(path) or _looks_like_path(word)):
            found.append(Touch(path, "read", "shell"))
    return found


def _spelled_out(word: str) -> list[str]:
    """`a.{ts,tsx}` as the shell passes it on."""
    if "{" not in word or "," not in word or len(word) > _MAX_BRACED or " " in word:
        return [word]
    from kload.formats.globs import alternatives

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
    paths = [p for word in places if (p := _path(word, cwd)) and (os.path.exists(p) or _is_file_glob(word))]
    found = [Touch(path, "search", "search") for path in paths if not os.path.isdir(path)]
    for folder in [path for path in paths if os.path.isdir(path)] if paths else [cwd]:
        found += [touch for name in filters[:20] or [""] for touch in touches.of_search(folder, name, cwd)]
    return found


def _path(word: str, cwd: str) -> str:
    """Nothing where the word cannot be a path, or needs a shell to say which."""
    for variable, value in (("PWD", "."), ("HOME", "~")):
        for spelling in (f"${variable}/", f"${{{variable}}}/"):
            if word.startswith(spelling):
                word = f"{value}/{word[len(spelling) :]}"
    if not 0 < len(word) < 1_000 or word[0] == "$" or word == "-" or "://" in word or not word.isprintable():
        return ""
    return touches.absolute(word, cwd)


def _looks_like_path(word: str) -> bool:
    """For a file that is not there yet. `os.path` and `origin/main` are no files, but `db/2.sql` is."""
    stem, _, extension = os.path.basename(word).rpartition(".")
    return bool(stem) and extension.isalnum() and " " not in word and ("/" in word or "*" in stem)
