"""Entries as text, for a terminal or a model."""

from kload.store.text import one_line, printable
from kload.vault.journal.entry import Entry
from kload.vault.journal.reading import about
from kload.vault.location import Vault

_IDS_NAMED = 12


def _heading(entry: Entry) -> str:
    return f"j:{entry.id:<8}  [{one_line(entry.timestamp[:10])}]  {one_line(entry.category, 40)}"


def in_brief(entry: Entry) -> str:
    return f"{_heading(entry):<38}  {one_line(entry.summary, 160)}"


def in_full(entry: Entry) -> str:
    details = {"source": entry.source, "tags": ", ".join(entry.tags), "refs": ", ".join(entry.refs)}
    lines = [entry.summary, "", *entry.context.expandtabs(4).splitlines(), ""]
    lines += [f"{name}: {value}" for name, value in details.items() if value]
    return "\n".join([_heading(entry), *(f"  {printable(line)}".rstrip() for line in lines)]).rstrip()


def notice(vault: Vault, note: str, *, brief: bool = False) -> str:
    """That a note has entries, and how to read them; nothing of what they say. Empty where it has none."""
    ids = list(dict.fromkeys(entry.id for entry in about(vault, note)))[-_IDS_NAMED:]
    if not ids:
        return ""
    shown, command = one_line(vault.project.shown(note)), f"`kload journal show {' '.join(ids)}`"
    if brief:
        return f"If you are going to change {shown}, first read why it says what it does: {command}."
    cited = ", ".join(f"j:{name}" for name in ids)
    return (
        f"The journal records why {shown} says what it does: [{cited}]. "
        f"Read that with {command}. If that reason still applies, your edit must serve it too. "
        "If it does not, add an entry that says what has changed."
    )
