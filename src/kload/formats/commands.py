"""Whether a shell command is one that a rule names, such as `git commit`.

Both are cut into calls: `sudo -u ci uv run pytest -x` is `sudo -u ci`, `uv run` and `pytest -x`. Each call
that the rule names must be among the command's, in order, with its operands first and its options anywhere.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    _Call = tuple[str, Sequence[str]]  # a program as typed, and its own arguments

_MAX_CALLS = 12
_KEYWORDS = {"if", "then", "elif", "else", "while", "until", "do", "!", "{"}
_SHELLS = {"sh", "bash", "zsh", "dash", "ksh"}
_INTERPRETERS = _SHELLS | {"python", "node", "ruby", "perl", "php", "source", "."}
# Programs whose first operand is another program, and those that have subcommands of that kind.
_WRAPPERS = {"sudo", "doas", "env", "time", "timeout", "nice", "ionice", "nohup", "setsid", "stdbuf", "xargs"}
_WRAPPERS |= {"command", "builtin", "exec", "watch", "caffeinate", "xvfb-run", "cross-env", "corepack"}
_WRAPPERS |= {"npx", "pnpx", "bunx", "uvx"}
_WRAPPING_SUBCOMMANDS = {
    "uv": ("run", "tool run"),
    "poetry": ("run",),
    "pipenv": ("run",),
    "pipx": ("run",),
    "pdm": ("run",),
    "hatch": ("run",),
    "pixi": ("run",),
    "conda": ("run",),
    "coverage": ("run",),
    "npm": ("exec", "x"),
    "pnpm": ("exec", "dlx"),
    "yarn": ("exec", "dlx"),
    "bun": ("x",),
    "bundle": ("exec",),
    "go": ("run", "tool"),
    "mise": ("exec", "x"),
}
_UV_OPTIONS = """--with -w --with-editable --with-requirements --from --python -p --project --directory
    --package --extra --group --only-group --no-group --env-file --index --config-file --cache-dir --color"""
# Options whose value is the next word. After any other, that word may be its value or an operand.
_OPTIONS_WITH_VALUE = {
    "sudo": "-u -g -h -p -C -D -R -T -U --user --group --host --prompt --chdir",
    "doas": "-u -C",
    "env": "-u -C --unset --chdir",
    "time": "-f -o --format --output",
    "timeout": "-s -k --signal --kill-after",
    "nice": "-n --adjustment",
    "ionice": "-c -n",
    "stdbuf": "-i -o -e",
    "xargs": "-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs",
    "exec": "-a",
    "watch": "-n --interval",
    "xvfb-run": "-n -s --server-args",
    "npx": "-p -c -w --package --call --workspace --prefix",
    "bunx": "-p --package",
    "uv": _UV_OPTIONS,
    "uvx": _UV_OPTIONS,
    "poetry": "-C -P --directory --project",
    "pipx": "--spec --python",
    "pixi": "-e --environment --manifest-path",
    "conda": "-n -p --name --prefix --cwd",
    "coverage": "--source --rcfile --include --omit --data-file",
    "npm": "-w -c --workspace --prefix --package --call",
    "pnpm": "-C -F --dir --filter --package",
    "yarn": "-p --cwd --package",
    "bun": "--cwd --filter",
    "go": "-C -tags -run -ldflags",
    "mise": "-C -E -j --cd --env --jobs",
    "python": "-W -X",
    "node": "-r --require --import --loader",
    "bash": "-o -O -euo -eo",
    "git": "-C -c -m --git-dir --work-tree --namespace --message",
    "gh": "-R --repo",
    "make": "-C -f -I -o -W --directory --file",
    "just": "-f -d --justfile --working-directory",
    "gradle": "-x -p --exclude-task",
    "gradlew": "-x -p --exclude-task",
    "cargo": "-C -Z -p --config --package --manifest-path",
    "docker": "-H -c --host --context --config",
    "kubectl": "-n --namespace --context --kubeconfig",
    "helm": "-n --namespace --kube-context",
}
_TAKE_MANY_TARGETS = {"make", "gmake", "just", "task", "rake", "gradle", "gradlew", "mvn", "mvnw", "turbo"}
_RUN_IS_OPTIONAL = {"npm", "pnpm", "yarn", "mise", "turbo"}  # `pnpm lint` is `pnpm run lint`
_ONE_DASH_OPTIONS = {"go", "terraform", "tofu", "find", "java"}  # `-race` is not `-r -a -c -e`


def index_key(named: str) -> str:
    """The innermost program of a command that a rule names."""
    calls = _calls(_split(named))
    return _name(calls[-1][0]) if calls else ""


def lookup_keys(words: Sequence[str]) -> set[str]:
    """The `index_key` of everything that these words could match."""
    return {_name(program) for program, _ in _calls_made(words)}


def matches(named: str, words: Sequence[str]) -> bool:
    """`words` are those of one simple command, as typed."""
    named_words = _split(named)
    wanted = _calls(named_words)
    for word in named_words:
        if not _is_assignment(word):
            break
        if word not in words:
            return False
    met = 0
    for call in _calls_made(words):
        if met < len(wanted) and _is_call(wanted[met], call):
            met += 1
    return 0 < met == len(wanted)


def fault_in(named: str) -> str:
    """Why no command could ever match it, or nothing."""
    if not named.strip():
        return "is empty"
    unquoted = _outside_quotes(named.strip())
    if unquoted is None:
        return "has a quote that is not closed"
    for operator in ("&&", "||", "|", ";", "&", "\n"):
        if operator in unquoted:
            shown = "a line break" if operator == "\n" else f"`{operator}`"
            return f"holds {shown}, but must be one command: list each by itself"
    if "*" in unquoted:
        return "has a wildcard, but words are matched whole, and any arguments may follow them"
    for character in "<>()`":
        if character in unquoted:
            return f'holds "{character}", but only a program and its arguments are matched'
    calls = _calls(_split(named))
    if not calls or calls[0][0][:1] in ("", "-"):
        return "names no program: begin with one, as in `git push --force`"
    program, arguments = calls[-1]
    if _name(program) in _SHELLS and "-c" in arguments:
        return "runs a script with `-c`: name a command of that script"
    return ""


def _outside_quotes(text: str) -> str | None:
    outside = []
    quote = previous = ""
    for character in text:
        is_escaped = previous == "\\" and quote != "'"
        previous = "" if is_escaped else character
        if is_escaped:
            continue
        if character == quote:
            quote = ""
        elif not quote and character in "'\"":
            quote = character
        elif not quote:
            outside.append(character)
    return None if quote else "".join(outside)


def _split(named: str) -> list[str]:
    if not any(character in named for character in "'\"\\#"):
        return named.split()
    from kload.formats import shellwords

    return shellwords.commands(named)[-1].words


def _is_assignment(word: str) -> bool:
    name, equals_sign, _ = word.partition("=")
    return bool(equals_sign) and name.removesuffix("+").isidentifier()


def _name(program: str) -> str:
    """`/usr/bin/python3.12` is python, and `eslint@9` is eslint."""
    name = program.replace("\\", "/").rpartition("/")[2].lower()
    name = name.partition("@")[0].partition("==")[0] or name
    if name.endswith((".exe", ".cmd", ".bat")):
        name = name[:-4]
    unversioned = name.rstrip("0123456789.")
    return unversioned if unversioned in ("python", "pip") else name


# From words to calls


def _calls_made(words: Sequence[str]) -> list[_Call]:
    """With the call that may be implied: `pnpm vitest` runs a script of that name, or else the program."""
    calls = _calls(words)
    if calls and _name(calls[-1][0]) in ("pnpm", "yarn"):
        program, arguments = calls[-1]
        calls += _calls(arguments[_next_operand(_name(program), arguments, 0) :])
    return calls


def _calls(words: Sequence[str]) -> list[_Call]:
    calls: list[_Call] = []
    at = 0
    is_script = False
    while at < len(words) and len(calls) < _MAX_CALLS:
        program = words[at]
        at += 1
        if program in _KEYWORDS or _is_assignment(program):
            continue
        name = _name(program)
        rest = words[at:]
        own = rest[: _wrapped_at(name, rest)]
        calls.append(("./" + program if is_script and "/" not in program else program, own))
        is_script = name in _INTERPRETERS and "-m" not in own
        at += len(own)
    return calls


def _wrapped_at(name: str, arguments: Sequence[str]) -> int:
    """Where the command begins that this program runs; the end, if it runs none."""
    end = len(arguments)
    at = _next_operand(name, arguments, 0)
    options = set(arguments[:at])
    if "--help" in options or (name == "command" and options & {"-v", "-V"}):
        return end
    if name in _SHELLS:  # -c and -s take the script from elsewhere, and -n only checks it
        letters = "".join(option for option in options if option[:1] == "-" and option[:2] != "--")
        return end if set(letters) & set("csn") else at
    if name in _INTERPRETERS:
        return end if options & {"-c", "-e", "-p", "-", "--eval", "--check", "--test"} else at
    if name in _WRAPPERS:
        return at + 1 if name == "timeout" else at
    for subcommand in _WRAPPING_SUBCOMMANDS.get(name, ()):
        names = subcommand.split()
        if list(arguments[at : at + len(names)]) == names:
            if name == "mise":  # its operands before `--` are tools to install
                return arguments.index("--") + 1 if "--" in arguments else end
            at = _next_operand(name, arguments, at + len(names))
            return end if "--help" in arguments[:at] else at
    return end


def _next_operand(name: str, arguments: Sequence[str], at: int) -> int:
    while at < len(arguments) and arguments[at].startswith("-"):
        at += 2 if arguments[at] in _OPTIONS_WITH_VALUE.get(name, "").split() else 1
    return at


# Comparing two calls


def _is_call(wanted: _Call, made: _Call) -> bool:
    name = _name(wanted[0])
    if name != _name(made[0]) or not _is_in_folder(wanted[0], made[0]):
        return False
    if _only_asks(made[1]) and not _only_asks(wanted[1]):
        return False
    wanted_options, wanted_operands = _parsed(name, wanted[1])
    options, operands = _parsed(name, made[1])
    options |= {f"{option}={word}" for word, option in operands if option}
    if not wanted_options <= options:
        return False
    sought = [word for word, option in wanted_operands if f"{option}={word}" not in options]
    if name in _RUN_IS_OPTIONAL and sought not in ([], ["run"]):
        sought = sought[1:] if sought[0] == "run" else sought
        if _begin_with(["run", *sought], operands):
            return True
    if name in _TAKE_MANY_TARGETS:
        return set(sought) <= {word for word, _ in operands}
    return _begin_with(sought, operands)


def _is_in_folder(wanted: str, program: str) -> bool:
    """A program that is named by its path must be run by a path that ends so."""
    wanted_folders, folders = (each.replace("\\", "/").split("/")[:-1] for each in (wanted, program))
    if wanted_folders and not folders:
        return False
    names = [each for each in wanted_folders if each not in (".", "..", "~")]
    return not names or [each for each in folders if each != "."][-len(names) :] == names


def _only_asks(arguments: Sequence[str]) -> bool:
    if "--help" in arguments or "-help" in arguments or list(arguments) == ["--version"]:
        return True
    return len(arguments) > 1 and arguments[-1] == "-h" and arguments[-2].isalpha()  # not `df -h`


def _parsed(name: str, arguments: Sequence[str]) -> tuple[set[str], list[tuple[str, str]]]:
    """The options, bare and as `--option=value`; and each operand, with the option whose value it may be."""
    with_value = _OPTIONS_WITH_VALUE.get(name, "").split()
    options = set()
    operands: list[tuple[str, str]] = []
    previous = ""
    for word in arguments:
        option, previous = previous, ""
        if option in with_value:
            options.add(f"{option}={word}")
        elif word == "--" or (name == "cargo" and word[:1] == "+"):
            continue
        elif word[:1] != "-" or word == "-":
            takes_none = option.startswith("--no-") or (name == "git" and not operands)
            operands.append((word.removeprefix("./").rstrip("/") or word, "" if takes_none else option))
        elif "=" in word:
            options |= {word, word.partition("=")[0]}
        elif word[1:].isalpha() and name not in _ONE_DASH_OPTIONS:
            options |= {"-" + letter for letter in word[1:]}
            previous = "-" + word[-1]
        else:
            options.add(word)
            previous = word
    return options, operands


def _begin_with(sought: list[str], operands: list[tuple[str, str]]) -> bool:
    """Only options' values may come before a subcommand, but anything before a path."""
    met = 0
    for word, option in operands:
        if met == len(sought):
            break
        if word == sought[met]:
            met += 1
        elif not (option or "/" in sought[met] or "." in sought[met]):
            return False
    return met == len(sought)
