"""Rules with only a description cost one line each, and the model reads them if it sees the need."""

from __future__ import annotations

from kload.model import Want
from kload.rules import DESCRIPTION
from kload.rules.exclusion import mute_on
from kload.store.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kload.project import Project
    from kload.rules import Rule

_NAME = "index of rules"
_HEAD = "Read each of these rules before you do what it describes"


def name_for(rule: Rule, project: Project) -> str:
    """A folder below the session's has an index of its own, which comes when the folder is first touched."""
    return _NAME if rule.base in project.chain else f"{_NAME} in {project.shown(rule.base)}"


def wants(described: list[tuple[Rule, Want]], project: Project) -> list[Want]:
    """Each rule comes with the want that it would have if it were sent whole."""
    causes = {rule: want.cause for rule, want in described}
    indexes: dict[str, list[Rule]] = {}
    for rule in causes:
        if not mute_on(rule, project):
            indexes.setdefault(name_for(rule, project), []).append(rule)
    return [_want(name, rules, causes[rules[0]], project) for name, rules in indexes.items()]


def _want(name: str, rules: list[Rule], cause: tuple[str, ...], project: Project) -> Want:
    base = "" if project.cwd == project.root else f" (paths start at {one_line(project.root)})"
    lines = [f"- {one_line(project.shown(rule.path))}: {rule.values(DESCRIPTION)[0]}\n" for rule in rules]
    text, first = f"{_HEAD}{base}:\n{''.join(lines)}", rules[0]
    return Want(
        "rules",
        name,
        DESCRIPTION,
        text=text,
        origin=first.origin,
        line=first.line,
        priority=(2,),
        cause=cause,
    )
