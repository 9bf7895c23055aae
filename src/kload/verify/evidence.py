"""What runs have shown of each host, and the file that holds it."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from importlib.resources import files

FORMAT = 1


class Label(StrEnum):
    VERIFIED = "VERIFIED"
    FAILED = "FAILED"
    UNSUPPORTED = "UNSUPPORTED"
    NOT_TESTED = "NOT_TESTED"
    UNKNOWN = "UNKNOWN"
    NOT_REVALIDATED = "NOT_REVALIDATED"
    DOCUMENTED_ONLY = "DOCUMENTED_ONLY"


MEANINGS = {
    Label.VERIFIED: "A recorded run of this version of the host showed it in the requests.",
    Label.FAILED: "A run did not show it, and no known limit of the host explains that.",
    Label.UNSUPPORTED: "A run fell short, by a known limit of the host. The note says what happens instead.",
    Label.NOT_TESTED: "No run has tried it.",
    Label.UNKNOWN: "A run gave no answer: the host hung or would not start.",
    Label.NOT_REVALIDATED: "It was recorded for another version than the one that is installed.",
    Label.DOCUMENTED_ONLY: "The host's own documentation says so, and no run has tried it.",
}


@dataclass(frozen=True)
class Cell:
    label: Label
    note: str = ""


@dataclass(frozen=True)
class Evidence:
    host: str
    version: str | None
    date: str
    platform: str
    capabilities: Mapping[str, Cell] = field(default_factory=dict)
    problem: str | None = None
    """Why the host could not be run to the end."""

    @property
    def failed(self) -> bool:
        return any(cell.label in (Label.FAILED, Label.UNKNOWN) for cell in self.capabilities.values())

    def for_version(self, installed: str | None) -> "Evidence":
        """What this record says of the version that is installed now."""
        if installed in (None, self.version):
            return self
        cells = {
            key: cell
            if cell.label is Label.NOT_TESTED
            else Cell(Label.NOT_REVALIDATED, f"{cell.label} on {self.version}")
            for key, cell in self.capabilities.items()
        }
        return replace(self, version=installed, capabilities=cells)


def dumps(records: Iterable[Evidence]) -> str:
    return json.dumps({"version": FORMAT, "hosts": [asdict(record) for record in records]}, indent=2) + "\n"


def loads(text: str) -> list[Evidence]:
    data = json.loads(text)
    if data["version"] != FORMAT:
        raise ValueError(f"evidence format {data['version']} is not known")
    records = []
    for item in data["hosts"]:
        cells = {key: Cell(Label(cell["label"]), cell["note"]) for key, cell in item["capabilities"].items()}
        records.append(Evidence(**{**item, "capabilities": cells}))
    return records


def shipped() -> list[Evidence]:
    """The run that was recorded for this release, on the pinned hosts."""
    return loads(files("kload").joinpath("assets/evidence.json").read_text(encoding="utf-8"))
