"""The public data sets as vaults with questions, split into a half to tune on and a half to report."""

import json
import re
import zipfile
from dataclasses import dataclass
from pathlib import Path

from kload.formats import frontmatter


@dataclass
class Corpus:
    name: str
    notes: dict[str, str]  # file name: text
    questions: list[tuple[str, set[str]]]  # with the notes that answer each


def half_of(items, half):
    return items[("tune", "report").index(half) :: 2]


def prompts(section: str, half: str) -> list[str]:
    text = Path(__file__).with_name("prompts.txt").read_text("utf-8")
    lines = text.partition(f"[{section}]\n")[2].partition("\n\n")[0].splitlines()
    return half_of([line for line in lines if not line.startswith("#")], half)


def _conversations(clone: Path):
    """The repository has shipped the same ten conversations as one JSON file and as an archive."""
    if (merged := clone / "data/locomo10.json").exists():
        samples = json.loads(merged.read_text("utf-8"))
        return sorted((s["sample_id"].removeprefix("conv-"), s["conversation"] | s) for s in samples)
    with zipfile.ZipFile(clone / "data/locomo10.zip") as archive:
        names = sorted(name for name in archive.namelist() if re.search(r"/\d+\.json$", name))
        return [(Path(name).stem, json.loads(archive.read(name))) for name in names]


def _line(turn):
    caption = f" [shares {turn['blip_caption']}]" if turn.get("blip_caption") else ""
    return f"{turn['speaker']}: {turn['text'].strip()}{caption}"


def locomo(clone: Path, unit: str, half: str) -> list[Corpus]:
    """A vault per conversation, a note per "session" or "turn". Category 5 has no answers to find."""

    def note(session, turn):
        return f"s{int(session)}.md" if unit == "session" else f"s{int(session)}t{int(turn)}.md"

    corpora = []
    for number, data in half_of(_conversations(clone), half):
        lines: dict[str, list[str]] = {}
        for key in filter(re.compile(r"session_\d+").fullmatch, data):
            for turn in data[key]:
                lines.setdefault(note(*re.findall(r"\d+", turn["dia_id"])), []).append(_line(turn))
        questions = []
        for qa in data["qa"]:
            answers = {note(*pair) for pair in re.findall(r"D(\d+):(\d+)", str(qa.get("evidence")))}
            if qa["category"] != 5 and answers & lines.keys():
                questions.append((qa["question"], answers & lines.keys()))
        notes = {name: "\n".join(each) + "\n" for name, each in lines.items()}
        corpora.append(Corpus(f"{unit}-{number}", notes, questions))
    return corpora


def coding(clone: Path, half: str) -> list[Corpus]:
    """Each instruction file is a note, without its frontmatter; its `description` is the question."""
    notes, questions = {}, []
    for number, path in enumerate(sorted((clone / "instructions").glob("*.md"))):
        parsed = frontmatter.parse(path.read_text("utf-8-sig"))
        notes[f"n{number}.md"] = parsed.body  # the real name would give the answer away
        if description := parsed.fields.get("description"):
            questions.append((str(description), {f"n{number}.md"}))
    return [Corpus("coding", notes, half_of(questions, half))]
