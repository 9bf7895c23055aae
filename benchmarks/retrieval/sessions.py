"""How often an association is off the point, for a team's real prompts against a vault of its own docs.

python benchmarks/retrieval/sessions.py CLONE [--half tune]

CLONE is entireio/cli, with its branch of transcripts. Those hold people's names, so `labels.txt` knows a
prompt only by its hash.
"""

import argparse
import hashlib
import json
import os
import subprocess
import tempfile
from pathlib import Path

import corpora
import methods

DOCS, TRANSCRIPTS = "f446dcfc", "394f81fa"
ALWAYS_LOADED = ("CLAUDE.md", "GEMINI.md", "AGENTS.md")
NOT_TYPED = ("<", "[Request interrupted", "Operation stopped by hook")


def git(clone, *arguments):
    return subprocess.check_output(["git", "-C", clone, *arguments])


def docs(clone):
    notes = {}
    for path in git(clone, "ls-tree", "-r", "--name-only", DOCS).decode().splitlines():
        is_doc = path.startswith("docs/") or ("/" not in path and path not in ALWAYS_LOADED)
        if is_doc and path.endswith(".md"):
            notes[os.path.basename(path)] = git(clone, "show", f"{DOCS}:{path}").decode()
    return corpora.Corpus("entire", notes, [])


def longest_copies(clone):
    """A transcript's path for each session, in the order of the sessions' ids."""
    longest = {}
    for line in git(clone, "ls-tree", "-rl", TRANSCRIPTS).decode().splitlines():
        *_, size, path = line.split(None, 4)
        if path.endswith("/full.jsonl") and size.isdigit():
            metadata = git(clone, "show", f"{TRANSCRIPTS}:{os.path.dirname(path)}/metadata.json")
            session = json.loads(metadata)["session_id"]
            longest[session] = max(longest.get(session, (0, "")), (int(size), path))
    return [longest[session][1] for session in sorted(longest)]


def typed_prompts(transcript):
    for line in transcript.splitlines():
        if b'"type":"user"' not in line or b'"tool_use_id"' in line:
            continue
        try:
            entry = json.loads(line)
        except ValueError:
            continue
        if entry["type"] != "user" or any(map(entry.get, ("isMeta", "isSidechain", "isCompactSummary"))):
            continue
        text = entry["message"]["content"]
        if not isinstance(text, str):
            text = "\n".join(block.get("text", "") for block in text)
        if text.strip() and not text.startswith(NOT_TYPED):
            yield text


def key_of(prompt):
    return hashlib.sha256(prompt.encode("utf-8", "replace")).hexdigest()[:10]


def halves(clone):
    """Alternate sessions. A prompt counts once, in the first session that has it."""
    found = {"tune": [], "report": []}
    seen = set()
    for number, path in enumerate(longest_copies(clone)):
        for prompt in typed_prompts(git(clone, "show", f"{TRANSCRIPTS}:{path}")):
            if prompt not in seen:
                seen.add(prompt)
                found["report" if number % 2 else "tune"].append(prompt)
    return found


def labels():
    """The notes that fit each labelled prompt, by the prompt's key."""
    fitting = {}
    for line in Path(__file__).with_name("labels.txt").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            key, *notes = line.split()
            fitting[key] = set(notes)
    return fitting


def report(bench, prompts, gate):
    fitting = labels()
    named = {key_of(prompt): set(bench.associate(prompt, gate)) for prompt in prompts}
    sample = [(notes, fitting[key]) for key, notes in named.items() if key in fitting]
    total = sum(len(notes) for notes, _ in sample)
    wrong = sum(len(notes - fit) for notes, fit in sample)
    with_note = [bool(notes & fit) for notes, fit in sample if fit]
    without = [not notes for notes, fit in sample if not fit]
    silent = sum(not notes for notes in named.values())
    print(
        f"{gate}: silent on {silent} of {len(named)} prompts. Of {len(sample)} labelled prompts: "
        f"{wrong} of {total} named notes are off the point; a fitting note for {sum(with_note)} of "
        f"{len(with_note)} that have one; silent on {sum(without)} of {len(without)} that have none"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--half", choices=("tune", "report"), default="report")
    options = parser.parse_args()
    prompts = halves(options.clone)[options.half]
    with tempfile.TemporaryDirectory() as work:
        os.environ["KLOAD_HOME"] = os.path.join(work, "state")
        os.environ.pop("KNOWLEDGE_VAULT", None)
        bench = methods.Bench(docs(options.clone), Path(work).resolve())
        for gate in ("loose", "normal", "strict"):
            report(bench, prompts, gate)


if __name__ == "__main__":
    main()
