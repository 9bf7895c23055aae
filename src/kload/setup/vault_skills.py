"""What hosts need to run the vault's skills: links where they look, and Claude Code's allow rules."""

import os
import re
from itertools import zip_longest

from kload import registry
from kload.hosts import generated
from kload.hosts.wiring import Scope, wiring_of
from kload.project import Project
from kload.project.gitignore import GitIgnore
from kload.setup import edits, jsonedit, presence, sync
from kload.setup.draft import Content, Draft, Refusal, newline
from kload.store import is_inside
from kload.store.jsonc import JsoncError
from kload.vault import Vault, skills

# Consent is one person's, so a project's rules go into the file that is not shared.
RULE_FILES = {"user": "{claude}/settings.json", "project": ".claude/settings.local.json"}
_IGNORE_FILE = ".claude/.gitignore"
_IGNORE_LINES = "# Added by kload: these settings are one person's.\n/settings.local.json\n"
_OWN_IGNORE_FILE = _IGNORE_LINES + "/.gitignore\n"  # so that the checkout stays clean
_ALLOW = ("permissions", "allow")
# One by one, so that none covers `vault init --allow`, `vault --vault PATH` or `journal export -o FILE`.
_COMMANDS = {
    "vault": "boot scan search associate index miss vectorize state checkpoint vitals grade recycle",
    "journal": "add list search show",
}
_EDITED = ("**/*.md", "experiments/.calibration-answers.json")


def link(draft: Draft, scope: Scope) -> None:
    """A project's are also for hosts that are not here, since a vault is a team's."""
    ours = skills.shipped()
    for host in registry.NAMES:
        if scope == "user" and not (presence.on_machine(draft, host) or presence.scopes(draft, host)):
            continue
        found = generated.survey(host, scope, draft.root)
        for path in sorted((found.links | found.copied.keys()).intersection(found.stale)):
            is_ours = found.copied.get(path, os.path.basename(path)) in ours
            if path in found.wanted and (is_ours or scope == "project"):
                _write(draft, path, sync.wanted_content(found, path))
            elif is_ours and (path in found.copied or not os.path.exists(path)):
                draft.write(path, None)


def _write(draft: Draft, path: str, content: Content) -> None:
    """Codex's sandbox keeps the folder of its skills read-only, which is one fault and not one for each."""
    folder = os.path.dirname(path)
    while not os.path.exists(folder):
        folder = os.path.dirname(folder)
    if os.access(folder, os.W_OK):
        draft.write(path, content)
        return
    error = f"{draft.shown(folder)} is read-only here, so it gets no skills; run this outside any sandbox."
    if error not in draft.errors:
        draft.errors.append(error)


def remove_from_user(draft: Draft) -> None:
    """The skills that nobody has edited, and their links or copies."""
    removed = [os.path.realpath(path) for path in skills.removal_for_user().to_remove]
    for path in removed:
        draft.write(path, None)
    if not removed:
        return
    names = {os.path.basename(os.path.dirname(path)) for path in removed}
    for host in registry.NAMES:
        found = generated.survey(host, "user", draft.root)
        for path in found.links.intersection(found.present):
            if os.path.realpath(os.path.join(path, "SKILL.md")) in removed:
                draft.write(path, None)
        for path in found.copied.keys() & found.present.keys():
            if found.copied[path] in names:
                draft.write(path, None)


def rules(vault: Vault, scope: Scope) -> list[str]:
    """For the commands that the skills run, and the vault's files that they edit."""
    found = []
    for group, commands in _COMMANDS.items():
        found += [f"Bash(kload {group} {command} *)" for command in commands.split()]
    folder = _folder_pattern(vault, scope)
    found += [f"Edit({folder}/{files})" for files in _EDITED]
    if folder.startswith("//"):
        found.append(f"Read({folder}/**/*.md)")
    return found


def _folder_pattern(vault: Vault, scope: Scope) -> str:
    """In a rule, `//` starts at the file system's root, `/` at the project's and `./` at the session's."""
    named = os.path.expanduser(os.environ.get("KNOWLEDGE_VAULT") or ".knowledge")
    if scope == "user" and not os.path.isabs(named):
        start, path = "./", os.path.normpath(named)
    elif scope == "project" and is_inside(vault.folder, vault.project.root):
        start, path = "/", os.path.relpath(vault.folder, vault.project.root)
    else:
        start, path = "//", vault.folder
    return start + re.sub(r"[\\*?\[\]]", r"\\\g<0>", path.replace(os.sep, "/").lstrip("/"))


def missing_rules(draft: Draft, vault: Vault, scope: Scope) -> list[str]:
    """Those that neither the file of this scope nor the user's own has."""
    allowed = _allowed(draft, scope)
    users = _allowed(draft, "user")
    missing = []
    for rule, as_users in zip_longest(rules(vault, scope), rules(vault, "user")):
        if rule and rule not in allowed and as_users not in users:
            missing.append(rule)
    return missing


def _allowed(draft: Draft, scope: Scope) -> list[object]:
    try:
        listed = jsonedit.get(presence.text_of(draft, RULE_FILES[scope]), _ALLOW)
    except JsoncError:
        return []  # adding a rule says what is wrong with the file
    return listed if isinstance(listed, list) else []


def allow(draft: Draft, wanted: list[str], scope: Scope) -> None:
    with draft.all_or_nothing("No allow rule was added."):
        edits.add_items(draft, RULE_FILES[scope], _ALLOW, wanted, wiring_of("claude").tolerates)


def hide_rules_from_git(draft: Draft, project: Project) -> str:
    """If the project's file has rules of ours and git would offer it: the file that then ignores it."""
    name = RULE_FILES["project"]
    before = draft.undo_log.files.get(os.path.realpath(os.path.join(draft.root, name)))
    if not before or not before.added_items or GitIgnore(project).covers(name):
        return ""
    with draft.all_or_nothing(f"Have git ignore {name} yourself."):
        with draft.editing(_IGNORE_FILE) as file:
            if file.text is None:
                file.text = _OWN_IGNORE_FILE
            elif _IGNORE_LINES in file.text.replace("\r\n", "\n"):
                return ""  # a later line takes it back, which is the user's choice
            else:
                bom = "\ufeff" if file.text.startswith("\ufeff") else ""
                file.text = (
                    bom + _IGNORE_LINES.replace("\n", newline(file.text)) + file.text.removeprefix(bom)
                )
        return _IGNORE_FILE
    return ""


def _stop_hiding(draft: Draft, rule_file: str) -> None:
    path = os.path.join(os.path.dirname(rule_file), os.path.basename(_IGNORE_FILE))
    if os.path.islink(path) or not os.path.isfile(path):
        return
    with draft.editing(path) as file:
        text = file.text or ""
        if text == _OWN_IGNORE_FILE:
            file.text = None
        elif _IGNORE_LINES.replace("\n", newline(text)) in text:
            file.text = text.replace(_IGNORE_LINES.replace("\n", newline(text)), "", 1)
            draft.nothing_to_undo.add(path)


def take_rules_back(draft: Draft, scope: Scope) -> None:
    """Those that we added. A project's are the user's own too, so the user's scope covers every project."""
    for path, before in list(draft.undo_log.files.items()):
        if before.added_items and (scope == "user" or draft.in_project(path)):
            with draft.all_or_nothing("Its allow rules were left."):
                if os.path.realpath(path) != path:
                    raise Refusal("it has become a link", path=path)
                edits.remove_items(draft, path, _ALLOW)
                # A file that we made, and that the user has added to since, must not come to light.
                if not (before.created and draft.read(path)):
                    _stop_hiding(draft, path)
