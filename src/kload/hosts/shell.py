"""The paths that a shell command plainly names, and which of them it writes."""

from __future__ import annotations

import os

from kload import formats
from kload.formats import shellwords
from kload.hosts.touches import MAX_TOUCHES, absolute, after_search, of_patch, of_search
from kload.model import AfterTool, BeforeTool, Step, Touch
from kload.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.formats.shellwords import Shell, SimpleCommand
    from kload.hosts.git_reads import GitCommand


_WRAPPERS = {"sudo", "env", "time", "command", "exec", "nohup", "nice", "xargs", "timeout", "!", "{"}
_WRAPPERS |= {"if", "then", "elif", "else", "while", "until", "do"}
_SHELLS: dict[str, Shell] = {"sh": "sh", "bash": "sh", "zsh": "sh", "dash": "sh"}
_SHELLS |= {"pwsh": "powershell", "powershell": "powershell"}
_FOLDER_CHANGERS = {"cd", "pushd", "set-location", "push-location"}
# PowerShell's commands: the program that each is read as, and its parameters in the order of their positions.
_CMDLETS = {
    "select-string": ("select-string", "pattern", "path"),
    "sls": ("select-string", "pattern", "path"),
    "set-content": ("set-content", "path", "value"),
    "add-content": ("add-content", "path", "value"),
    "out-file": ("out-file", "path"),
    "new-item": ("new-item", "path", "value"),
    "remove-item": ("rm", "path"),
    "copy-item": ("cp", "path", "destination"),
    "move-item": ("mv", "path", "destination"),
}
_PARAMETER_ALIASES = {"literalpath": "path", "filepath": "path"}
_PARAMETERS_WITH_VALUE = {
    "path",
    "pattern",
    "value",
    "destination",
    "encoding",
    "itemtype",
    "type",
    "context",
}
_PARAMETERS_WITH_VALUE |= {"context", "include", "exclude", "filter", "erroraction", "width", "inputobject"}
_TEXT_SEARCHES = {"rg", "grep", "egrep", "fgrep", "ag", "ack", "select-string"}
_SEARCHES = _TEXT_SEARCHES | {"find", "fd", "fdfind", "ls-files"}
_NAME_FILTERS = {"-name", "-iname", "-g", "--glob", "--iglob", "--include"}
_WRITERS = {"tee", "touch", "rm", "unlink", "truncate"}
_WRITERS |= {"set-content", "add-content", "out-file", "new-item"}
_COPIERS = {"cp", "mv", "install", "ln", "rsync"}
_OUTPUT_FLAGS = {"curl": ("-o", "--output"), "wget": ("-O",), "sort": ("-o", "--output")}
_PATCHERS = {"apply_patch", "applypatch", "patch", "apply"}
_PRINTERS = {"echo", "printf", "write-output"}
_STREAM_EDITORS = {"sed", "perl"}
_GIT_OPTIONS_WITH_VALUE = ("-C", "-c", "--git-dir", "--work-tree", "--namespace")
_GIT_READERS = {"diff", "show", "log", "stash", "cat-file", "blame", "annotate", "grep", "format-patch"}
_GIT_READERS |= {"diff-tree", "diff-index", "diff-files", "whatchanged", "ls-files", "ls-tree"}
_MAX_WORDS = 1_000
_MAX_GROUPED = 100  # commands whose output goes to one file
_MAX_BRACED = 200  # characters
_MAX_SPELLINGS = 16


class _Command(Record):
    """One simple command of a script."""

    program: str  # past any wrapper; for git, its subcommand
    arguments: list[str]
    typed: SimpleCommand
    folder: str  # that it runs in
    text: str  # that it prints or writes, as far as the script shows
    git: GitCommand | None = None  # set where it reads through git


def before(script: str, cwd: str, *, tool: str = "", tells_searches: bool = False) -> BeforeTool:
    """`tool` is the host's name for it, where that tells the shell, as `Bash` does.

    `tells_searches` is for a host that can skip our hook after a call whose output names no files.
    """
    commands = _commands(script, cwd, tool)
    writes = [_writes(command) for command in commands]
    prints_files = any(
        each.program in _SEARCHES or (each.git and each.git.output_matters) for each in commands
    )
    return BeforeTool(
        touches=_touches(commands, writes),
        steps=_steps(commands, writes),
        searches=prints_files if tells_searches else None,
    )


def after(script: str, output: str, cwd: str, *, tool: str = "", failed: bool = False) -> AfterTool:
    """The end of a script, which has the output only where the script was a search."""
    commands = _commands(script, cwd, tool)
    event = _after_output(commands, output) if output else AfterTool()
    return event.replace(steps=_steps(commands, [_writes(command) for command in commands]), failed=failed)


def _after_output(commands: list[_Command], output: str) -> AfterTool:
    """Nothing tells which command printed a line, so the first search and the first listing try all."""
    through_git = [command.git for command in commands if command.git]
    searches = [command for command in commands if command.program in _SEARCHES][:1]
    listings = [command for command in commands if command.git and command.git.lists_files][:1]
    if not through_git:
        return after_search(output, searches[0].folder) if searches else AfterTool()
    from kload.hosts import git_reads

    results = []
    for command in searches + listings:
        if command.git:
            listed = git_reads.listed_in(output, command.git)
            results.append(after_search(listed, command.git.printed_from))
        else:
            results.append(after_search(output, command.folder))
    found = git_reads.read_in(output, through_git)
    read = {touch.path for touch in found}
    for result in results:
        found += [touch for touch in result.touches if touch.path not in read]
    event = results[0] if results else AfterTool()
    return event.replace(touches=tuple(found[:MAX_TOUCHES]))


def _steps(commands: list[_Command], writes: list[list[Touch]]) -> tuple[Step, ...]:
    steps = []
    for command, touched in zip(commands, writes, strict=True):
        written = tuple(touch.path for touch in touched[:MAX_TOUCHES])
        steps.append(Step(tuple(command.typed.words[:_MAX_WORDS]), written, command.typed.in_background))
    return tuple(steps)


def _touches(commands: list[_Command], writes: list[list[Touch]]) -> tuple[Touch, ...]:
    written: dict[str, Touch] = {}
    texts: dict[str, list[str]] = {}
    others: dict[tuple[str, str], Touch] = {}
    for command, touched in zip(commands, writes, strict=True):
        for touch in touched:
            written.setdefault(touch.path, touch)
            texts.setdefault(touch.path, []).append(touch.text)
        paths = {touch.path for touch in touched}
        for touch in _reads(command):
            if touch.path not in paths:
                others.setdefault((touch.path, touch.how), touch)
    found = [*written.values(), *others.values()][:MAX_TOUCHES]
    if len(found) == len(commands) == 1 and commands[0].program == "cat" and len(commands[0].arguments) == 1:
        return (found[0].replace(tool="cat"),)  # a host may treat this as it does its reading tool
    for index, touch in enumerate(found[: len(written)]):
        found[index] = touch.replace(text="\n".join(filter(None, dict.fromkeys(texts[touch.path]))))
    return tuple(found)


def _commands(script: str, cwd: str, shell: str, nesting: int = 0) -> list[_Command]:
    """In order, without `cd`, and with the script of a `sh -c` in its place."""
    found: list[_Command] = []
    folders = [cwd]  # one for each level of subshell
    for typed in shellwords.commands(script, _SHELLS.get(shell.lower(), shellwords.SYSTEM_SHELL)):
        folders = [*folders, folders[-1]][: typed.depth + 1]
        words, folder = _without_prefixes(typed.words[:_MAX_WORDS]), folders[-1]
        git = None
        if _program(words) == "git":
            words, folder = _git_subcommand(words[1:], folder)
            if _program(words) in _GIT_READERS:
                git = _through_git(words[0], words[1:], folder)
        elif _program(words) == "gh" and words[1:3] == ["pr", "diff"]:
            git = _through_git("diff", [word for word in words if word[:2] == "--"], folder)
        program, arguments = _program(words), words[1:]
        if program in _CMDLETS:
            program, *positions = _CMDLETS[program]
            arguments = _by_position(arguments, positions)
        inner = _inner_script(arguments, typed) if program in _SHELLS and nesting < 3 else ""
        if program in _FOLDER_CHANGERS and arguments:
            folders[-1] = _path(arguments[-1], folder) or folder
        elif inner:
            found += _commands(inner, folder, program, nesting + 1)
            if typed.outputs:
                found.append(_Command("", [], typed, folder, _text("", [], typed, found)))
        elif typed.words or typed.outputs:
            text = _text(program, arguments, typed, found)
            found.append(_Command(program, arguments, typed, folder, text, git))
    return found


def _by_position(arguments: list[str], positions: list[str]) -> list[str]:
    """A cmdlet's arguments as they would be without their names, which let them come in any order."""
    named: dict[str, str] = {}
    unnamed = []
    parameter = ""
    for word in arguments:
        if parameter in _PARAMETERS_WITH_VALUE:
            named[parameter], parameter = word, ""
        elif word[:1] == "-":
            parameter = _PARAMETER_ALIASES.get(word[1:].lower(), word[1:].lower())
        else:
            unnamed.append(word)
    ordered = []
    for position in positions:
        if position not in named and unnamed:
            named[position] = unnamed.pop(0)
        if position in named:
            ordered += named[position].split(",") if position == "path" else [named[position]]
    return ordered + unnamed


def _through_git(subcommand: str, arguments: list[str], folder: str) -> GitCommand:
    from kload.hosts import git_reads

    return git_reads.GitCommand(subcommand, _spelled_out_all(arguments), folder)


def _program(words: list[str]) -> str:
    return os.path.basename(words[0]).lower().removesuffix(".exe") if words else ""


def _git_subcommand(arguments: list[str], cwd: str) -> tuple[list[str], str]:
    """The words from the subcommand on, and the folder that it works in."""
    previous = ""
    for index, word in enumerate(arguments):
        if previous == "-C":
            cwd = _path(word, cwd) or cwd
        elif word[:1] != "-" and previous not in _GIT_OPTIONS_WITH_VALUE:
            return arguments[index:], cwd
        previous = word
    return [], cwd


def _text(program: str, arguments: list[str], typed: SimpleCommand, earlier: list[_Command]) -> str:
    if program in _PRINTERS:
        return " ".join(arguments).replace("\\n", "\n")
    if program in _STREAM_EDITORS:
        return "\n".join(map(_inserted_by, _expressions(arguments)))
    if program in _WRITERS and "-" in program and arguments[1:]:  # as in Set-Content FILE -Value TEXT
        return " ".join(arguments[1:])
    if typed.document or typed.inputs or not earlier:
        return typed.document
    if program in ("tee", "dd", "out-file") or (program == "cat" and not arguments):
        return earlier[-1].text  # through a pipe
    if program in ("", "}", "done", "fi") and typed.outputs:  # of a group, whose start is not known
        printing = [each.text for each in earlier[-_MAX_GROUPED:] if not each.typed.outputs]
        return "\n".join(filter(None, dict.fromkeys(printing)))
    return ""


def _expressions(arguments: list[str]) -> list[str]:
    """The program of a `sed` or `perl`."""
    flagged = []
    for index, flag in enumerate(arguments[:-1]):
        if flag == "--expression" or (flag[:1] == "-" and flag[1:2] != "-" and flag[-1] == "e"):
            flagged.append(arguments[index + 1])
    return flagged or [word for word in arguments if word and word[0] != "-"][:1]


def _inserted_by(expression: str) -> str:
    """The replacement of a lone `s/old/new/`, and all of any other expression. Escapes are undone."""
    delimiter = expression[1:2]
    if expression[:1] == "s" and delimiter and not delimiter.isalnum():
        pieces = expression.replace("\\" + delimiter, "\0").split(delimiter)
        if len(pieces) == 4:
            expression = pieces[2].replace("\0", delimiter)
    return expression.replace("\\n", "\n").replace("\\", "")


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


def _operands(command: _Command) -> list[str]:
    return _spelled_out_all([word for word in command.arguments if word and word[0] != "-"])


def _spelled_out_all(words: list[str]) -> list[str]:
    return [spelling for word in words for spelling in _spelled_out(word)]


def _writes(command: _Command) -> list[Touch]:
    """Only what the words themselves show: a program that is merely given a file is taken to read it."""
    program, cwd, operands = command.program, command.folder, _operands(command)
    found = []
    for word in (*command.typed.outputs, *_written(program, command.arguments, operands, cwd)):
        path = _path(word, cwd)
        if path:
            found.append(Touch(path, "write", "shell", command.text))
            if os.path.isdir(path):  # a folder goes with its files
                found.append(Touch(os.path.join(path, "*"), "write", "shell"))
    for text in (command.typed.document, *operands):
        if program in _PATCHERS or text.startswith("*** Begin Patch"):
            found += of_patch(text, cwd)
    return found


def _reads(command: _Command) -> list[Touch]:
    if command.program in _SEARCHES:
        return _searched(command.program, command.arguments, command.folder)
    if command.git and command.git.names_what_it_reads:
        from kload.hosts import git_reads

        return git_reads.named(command.git)
    words = []
    if command.program not in _PRINTERS:
        words = _operands(command)
        words += [word.partition("=")[2] for word in command.arguments if word.startswith("--")]
    local_program = [word for word in command.typed.words[:1] if word.startswith(("./", "." + os.sep))]
    return _read(words + command.typed.inputs + local_program, command.folder)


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
    return formats.globs.alternatives(word, _MAX_SPELLINGS) or [word]


def _written(program: str, arguments: list[str], operands: list[str], cwd: str) -> list[str]:
    if program in ("rm", "mv") and ("--cached" in arguments or "--dry-run" in arguments):
        return []  # git leaves the files as they are
    if program in _WRITERS:
        return operands if "-" not in program else operands[:1]
    if program in _OUTPUT_FLAGS:
        return [arguments[i + 1] for i, flag in enumerate(arguments[:-1]) if flag in _OUTPUT_FLAGS[program]]
    if program == "dd":
        return [word[3:] for word in operands if word.startswith("of=")]
    if program in _STREAM_EDITORS and any(map(_is_in_place_flag, arguments)):
        return [word for word in operands if os.path.isfile(_path(word, cwd)) or _is_file_glob(word)]
    if program in _COPIERS and len(operands) > 1:
        target = arguments[arguments.index("-t") + 1] if "-t" in arguments[:-1] else operands[-1]
        sources = [word for word in operands if word != target]
        into_folder = target.endswith(("/", os.sep)) or os.path.isdir(_path(target, cwd))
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
    if word[:1] == "$":
        for variable, value in (("PWD", "."), ("HOME", "~"), ("env:USERPROFILE", "~")):
            for spelling in (f"${variable}", f"${{{variable}}}"):
                if word.startswith((spelling + "/", spelling + os.sep)):
                    word = value + word[len(spelling) :]
    if not 0 < len(word) < 1_000 or word[0] in "$`" or word == "-" or "://" in word or not word.isprintable():
        return ""
    path = absolute(word, cwd)
    return "" if _is_device(path, word) else path


def _is_device(path: str, word: str) -> bool:
    if os.name == "nt":
        return word.startswith("/dev/") or word.lower() == "nul"
    return path.startswith("/dev/")


def _looks_like_path(word: str) -> bool:
    """For a file that is not there yet. `os.path` and `origin/main` are no files, but `db/2.sql` is."""
    stem, _, extension = os.path.basename(word).rpartition(".")
    has_folder = "/" in word or os.sep in word
    return bool(stem) and extension.isalnum() and " " not in word and (has_folder or "*" in stem)
