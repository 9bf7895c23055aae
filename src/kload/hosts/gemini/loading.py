"""The context files that Gemini CLI loads by itself, and what its session record shows of them."""

from __future__ import annotations

import os

from kload.hosts import hostfiles, loading, mapping, text, touches
from kload.hosts.gemini import host_settings
from kload.hosts.gemini import transcript as records
from kload.hosts.gemini.profile import RESULT_BYTES
from kload.model import Prompt
from kload.project import command_line, folders, guarded, once_per_project
from kload.record import Record
from kload.store import is_inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.hosts import Payload
    from kload.model import HookCall, Situation, Touch
    from kload.project import Project
    from kload.rules.native import LoadedFile

_LOADING_TOOLS = ("read_file", "write_file", "replace", "list_directory", "read_many_files")
_OPENING = b',"type":"user","content":[{"text":"<session_context>'
_NESTED = "\n--- Newly Discovered Project Context ---\n"
_CUT_NOTICE_BYTES = 400  # at most; it names a file

# These hold instructions wherever they lie, so a project that lists one leads to no other file of the user's.
_USUAL_NAMES = ("GEMINI.md", "AGENTS.md", "CLAUDE.md")


class _Setup(Record):
    """Each name and root comes with its `asker`, where the project's settings gave it."""

    names: dict[str, str]
    roots: dict[str, str]  # the folder of launch, and those included with it
    boundaries: list[str]  # names that mark the top of a project
    asker_of_boundaries: str


def at_start(situation: Situation, project: Project) -> list[LoadedFile]:
    setup = _setup(project, situation)
    files = loading.of_files(_extensions_files(project), project)
    for root in setup.roots:
        files += _files_above(root, root, setup, project)
    # The user's own go into the system prompt, which is not recorded.
    own = _with_imports(_files_of(folders.expand_own("{gemini}", "/"), "", setup, project), setup, project)
    return [file.replace(is_recorded=False) for file in own] + _with_imports(files, setup, project)


def at_touch(touch: Touch, situation: Situation, project: Project) -> list[LoadedFile]:
    """The host gives each file once in a process, to whichever thread comes first. `evidence` tells which."""
    tool = text(situation.call.payload, "tool_name") if situation.call else ""
    if touch.tool not in ("read", "create", "edit", "mention") and tool != "list_directory":
        return []
    setup = _setup(project, situation)
    roots = [root for root in setup.roots if is_inside(touch.path, root)]
    if not roots:
        return []
    files = _files_above(os.path.dirname(touch.path), max(roots, key=len), setup, project)
    return [file.replace(comes_back=False) for file in _with_imports(files, setup, project)]


@once_per_project
def _setup(project: Project, situation: Situation) -> _Setup:
    cwd = project.first_chain[0]
    settings = host_settings.layers(cwd, project)

    def winning(key: str, default: list[str]) -> tuple[list[str], str]:
        for file, value in host_settings.given(settings, "context", key).items():
            return _strings(value), guarded.as_asker(file, project)
        return default, ""

    included = os.environ.get("GEMINI_CLI_IDE_WORKSPACE_PATH", "").split(os.pathsep)
    for listed in command_line.values_of(loading.arguments_of("gemini", situation), "--include-directories"):
        included += listed.split(",")
    lists = [("", included)]
    for file, listed in host_settings.given(settings, "context", "includeDirectories").items():
        lists.append((guarded.as_asker(file, project), _strings(listed)))
    roots = {cwd: ""}
    for asker, spellings in sorted(lists):  # the user's first
        for spelled in spellings:
            path = touches.absolute(spelled.strip(), cwd)
            # Its real path no longer shows that a link of the project's led there.
            roots.setdefault(os.path.realpath(path), asker or guarded.as_asker(path, project))
    names, asker = winning("fileName", [])
    askers = {name: "" if name in _USUAL_NAMES else asker for name in (*map(str.strip, names), "GEMINI.md")}
    return _Setup(askers, roots, *winning("memoryBoundaryMarkers", [".git"]))


def _strings(setting: object) -> list[str]:
    listed = setting if isinstance(setting, list) else [setting]
    return [os.path.expandvars(each) for each in listed if isinstance(each, str) and each.isprintable()]


def _extensions_files(project: Project) -> list[str]:
    installed = folders.expand_own("{gemini}/extensions", "/")
    paths = []
    for name in loading.names_in(installed):
        folder = os.path.join(installed, name)
        manifest = hostfiles.json_object(os.path.join(folder, "gemini-extension.json"), project)
        if manifest:
            paths += _named(folder, _strings(manifest.get("contextFileName") or "GEMINI.md"))
    return paths


def _named(folder: str, names: list[str]) -> list[str]:
    return [os.path.normpath(f"{folder}/{name}") for name in names]


def _files_of(folder: str, asker: str, setup: _Setup, project: Project) -> list[LoadedFile]:
    found = []
    for name, asker_of_name in setup.names.items():
        found += loading.of_files(_named(folder, [name]), project, asker or asker_of_name)
    return found


def _files_above(folder: str, root: str, setup: _Setup, project: Project) -> list[LoadedFile]:
    found = []
    for each in loading.folders_between(loading.nearest_with(setup.boundaries, root), folder):
        asker_of_folder = "" if is_inside(each, root) else setup.asker_of_boundaries
        found += _files_of(each, setup.roots[root] or asker_of_folder, setup, project)
    return found


def _with_imports(files: list[LoadedFile], setup: _Setup, project: Project) -> list[LoadedFile]:
    def with_own(file: LoadedFile) -> list[LoadedFile]:
        top = loading.nearest_with(setup.boundaries, os.path.dirname(file.path))
        return loading.with_imports([file], "gemini", lambda path: loading.stays_in(path, top), project)

    by_path = {file.path: file for file in reversed(files)}
    return [each for file in reversed(by_path.values()) for each in with_own(file)]


# The host's record


def evidence(touched: str, situation: Situation, project: Project) -> list[str] | None:
    call = situation.call
    if call is None or (touched and not _has_loaded_for(touched, call)):
        return None
    record = records.read(call.transcript)
    opening = _opening(record, call)
    if opening is None:
        return None
    results = [text(call.payload, "prompt")] if call.event(Prompt) else []
    if _NESTED.strip().encode() in record:
        results += [each for texts in records.given(record).values() for each in texts]
    result = records.output_of(mapping(call.payload, "tool_response")).encode("utf-8", "replace")
    if len(result) > RESULT_BYTES:  # the host cuts it once the hooks have run
        result = result[: RESULT_BYTES - _CUT_NOTICE_BYTES]
    results.append(result.decode("utf-8", "ignore"))
    found = _files_in(opening)
    for each in results:
        if _NESTED in each:
            found += _files_in(each.partition("<hook_context>")[0].rpartition(_NESTED)[2])
    return found


def _has_loaded_for(touched: str, call: HookCall) -> bool:
    """Whether the host is done with this folder. A call that failed or was turned back will be made again."""
    event = text(call.payload, "hook_event_name")
    if event in ("BeforeAgent", "AfterAgent"):
        return True
    if event not in ("AfterTool", "BeforeModel"):
        return False
    calls = records.objects(records.last_reply(call.transcript).get("toolCalls"))
    calls = [each for each in calls if each.get("name") in _LOADING_TOOLS]
    if event == "BeforeModel":
        passed = [mapping(each, "args") for each in calls if each.get("status") == "success"]
        return any(_reaches(arguments, touched, call.cwd) for arguments in passed)
    # Of several calls in one reply, any may be the one that gets the text.
    if len(calls) > 1 or mapping(call.payload, "tool_response").get("error"):
        return False
    is_loading = text(call.payload, "tool_name") in _LOADING_TOOLS
    return is_loading and _reaches(mapping(call.payload, "tool_input"), touched, call.cwd)


def _reaches(arguments: Payload, touched: str, cwd: str) -> bool:
    target = touches.absolute(text(arguments, "file_path", "dir_path"), cwd)
    return is_inside(target, os.path.dirname(touched))


def _opening(record: bytes, call: HookCall) -> str | None:
    """The host's part of the context's first message. A resume or a reload records the main thread's anew."""
    position = record.find(b',"type":"user",') if call.agent_id else record.rfind(_OPENING)
    if position < 0:
        return None
    start, end = record.rfind(b"\n", 0, position) + 1, record.find(b"\n", position)
    parts = records.texts_of(records.parse(record[start:end]))
    if not parts:
        return None
    return parts[0] if parts[0].lstrip().startswith(("<session_context>", "<loaded_context>")) else ""


def _files_in(message: str) -> list[str]:
    found = []
    for block in f"\n{message}".split("\n--- Context from: ")[1:]:
        path, _, rest = block.partition(" ---\n")
        found.append(rest.partition(f"\n--- End of Context from: {path} ---")[0])
    return found
