"""Record the evidence that ships with kload, and write the docs from it.

python -m tests.wire.record [HOST...]    run the pinned hosts (default: all), then write
python -m tests.wire.record --write      only write
"""

import os
import re
import sys
from pathlib import Path

from kload import registry
from kload.setup.presence import title
from kload.verify import evidence, survey
from kload.verify.evidence import CAPABILITIES
from tests.wire import hosts

ROOT = Path(__file__).parents[2]
PAGES = (ROOT / "docs/evidence.md", ROOT / "README.md")
_BLOCK = re.compile(r"(<!-- evidence:(\w+) -->\n).*?(<!-- /evidence -->)", re.DOTALL)


def _table(head, rows):
    return "".join(f"| {' | '.join(row)} |\n" for row in [head, ["---"] * len(head), *rows])


def _grid(records, show):
    head = ["Capability", *(f"{title(r.host)} {r.version or '(not run)'}" for r in records)]
    rows = [
        [row.title, *(show(key, r.capabilities[key]) for r in records)] for key, row in CAPABILITIES.items()
    ]
    return _table(head, rows)


def _counts(records):
    verified = [sum(cell.label == "VERIFIED" for cell in each.capabilities.values()) for each in records]
    head = ["", *(title(record.host) for record in records)]
    return _table(head, [[f"Cases verified, of {len(CAPABILITIES)}", *map(str, verified)]])


def with_documented(records):
    """A column for each host: its recorded run, or else what is documented of it."""
    by_host = {record.host: record for record in records}
    columns = [by_host.get(host) or evidence.documented(host) for host in registry.NAMES]
    return [column for column in columns if column]


def _size(key, cell):
    return cell.note if key == "largest" and cell.label == "VERIFIED" else ""


def blocks(recorded):
    records = with_documented(recorded)
    notes = [
        [title(record.host), CAPABILITIES[key].title, cell.label, cell.note]
        for record in records
        for key, cell in record.capabilities.items()
        if cell.note and key not in ("largest", "implicit-skill", "directed-core")
    ]
    runs = ", ".join(sorted({f"{record.date} on {record.platform}" for record in recorded}))
    return {
        "table": f"Recorded {runs}.\n\n"
        + _grid(records, lambda key, cell: ": ".join(filter(None, (cell.label, _size(key, cell))))),
        "short": _counts(recorded),
        "notes": _table(["Host", "Capability", "Label", "What happens"], notes),
        "labels": _table(["Label", "Meaning"], evidence.MEANINGS.items()),
        "rows": _table(
            ["Capability", "Key in JSON", "What the requests must show"],
            [[row.title, f"`{key}`", row.proof] for key, row in CAPABILITIES.items()],
        ),
    }


def filled(page, records):
    """The page with each `<!-- evidence:NAME -->` block written afresh."""
    texts = blocks(records)
    return _BLOCK.sub(lambda found: found[1] + texts[found[2]] + found[3], page.read_text(encoding="utf-8"))


def main(names):
    path = ROOT / "src/kload/assets/evidence.json"
    records = {record.host: record for record in evidence.shipped()} if path.exists() else {}
    for host in [] if names == ["--write"] else names or hosts.HOSTS:
        os.environ["PATH"] = hosts.path_with(host)
        records[host] = survey.survey(host)
        for key, cell in records[host].capabilities.items():
            if cell.label != "VERIFIED":
                print(host, key, cell.label, cell.note or records[host].problem)
    ordered = [records[host] for host in registry.NAMES if host in records]
    path.write_text(evidence.dumps(ordered), encoding="utf-8")
    for page in PAGES:
        page.write_text(filled(page, ordered), encoding="utf-8")
    return any(record.failed for record in ordered)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
