"""Recall and silence of vault search and associations, beside plain BM25 and plain MiniLM.

python benchmarks/retrieval --locomo CLONE --coding CLONE [--commits CLONE] [--work DIR] [--half tune]
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import fmean

import corpora
import methods

GATES = ("loose", "normal", "strict")


def recall(found, answers):
    return len(answers.intersection(found[:5])) / len(answers)


def reciprocal_rank(found, answers):
    return next((1 / rank for rank, name in enumerate(found[:10], 1) if name in answers), 0)


def measure(corpus, bench, negatives, deep, scores):
    """Adds one figure per question or prompt to each row of `scores`."""
    rankers = {"plain BM25": methods.plain_bm25(corpus), "`search`": bench.search}
    if deep:
        rankers = {"plain MiniLM": bench.plain_minilm(), **rankers, "`search --deep`": bench.deep()}
    filler = random.Random(0)
    for question, answers in corpus.questions:
        for method, rank in rankers.items():
            found = rank(question)
            scores[method].append(recall(found, answers))
            scores[f"{method} MRR"].append(reciprocal_rank(found, answers))
        for gate in GATES:
            scores[f"{gate}: recall"].append(recall(bench.associate(question, gate), answers))
        long = ". ".join(filler.sample([question, *filler.sample(negatives["off-topic"], 12)], 13))
        scores["long"].append(recall(bench.associate(long, "normal"), answers))
    for gate in GATES:
        for kind, texts in negatives.items():
            scores[f"{gate}: silent on {kind}"] += [not bench.associate(text, gate) for text in texts]


def on_topic(bench, clone, half, scores):
    files = sorted(path.name for path in (clone / "instructions").glob("*.md"))
    for prompt, label in (line.split(" -> ") for line in corpora.prompts("on topic", half)):
        fair = {f"n{n}.md" for n, file in enumerate(files) if f"-{label}" in f"-{file}"}
        for gate in GATES:
            scores[f"{gate}: on-topic prompts answered"].append(bool(fair & {*bench.associate(prompt, gate)}))


def run(options, members, negatives):
    os.environ["KLOAD_HOME"] = str(options.work / "state")
    os.environ.pop("KNOWLEDGE_VAULT", None)
    scores = defaultdict(list)
    for corpus in members:
        print(corpus.name, file=sys.stderr)
        bench = methods.Bench(corpus, options.work)
        measure(corpus, bench, negatives, not options.no_model, scores)
        if corpus.name == "coding":
            on_topic(bench, options.coding, options.half, scores)
    return dict(scores)


def report(results):
    def row(label, cell):
        print(f"| {label} | " + " | ".join(cell(scores) for scores in results.values()) + " |")

    def header(label):
        print(f"\n| {label} | " + " | ".join(results) + " |\n|" + "---|" * (len(results) + 1))

    header("Recall@5 / MRR@10")
    row("questions", lambda scores: str(len(scores["`search`"])))
    rows = list(dict.fromkeys(key for scores in results.values() for key in scores))
    for method in (key for key in rows if f"{key} MRR" in rows):
        row(method, lambda scores, m=method: f"{fmean(scores[m]):.3f} / {fmean(scores[m + ' MRR']):.3f}")
    header("Associations")
    for gate in GATES:
        row(f"{gate}: recall kept", lambda scores, g=gate: f"{kept(scores, f'{g}: recall'):.1%}")
        for key in (key for key in rows if key.startswith(gate) and not key.endswith("recall")):
            row(key, lambda scores, k=key: f"{fmean(scores[k]):.1%}" if k in scores else "")
    row("normal: recall kept among 12 other sentences", lambda scores: f"{kept(scores, 'long'):.1%}")


def kept(scores, key):
    return fmean(scores[key]) / fmean(scores["`search`"])


def shortfalls(results):
    for name, scores in results.items():
        mean = {key: fmean(values) for key, values in scores.items()}
        goals = [("`search`", {"LoCoMo sessions": 0.85, "LoCoMo turns": 0.52}.get(name, 0))]
        if name.startswith("LoCoMo"):
            plain = [key for key in ("plain BM25", "plain MiniLM") if key in mean]
            goals += [(f"`search`{end}", mean[key + end]) for key in plain for end in ("", " MRR")]
            goals.append(("`search --deep`", mean["`search`"] + 0.02))
        goals.append(("normal: recall", mean["`search`"] * 0.9))
        silences = {"acknowledgements": 0.98, "off-topic": 0.9, "coding prompts": 0.8}
        goals += [(f"normal: silent on {kind}", goal) for kind, goal in silences.items()]
        yield from (
            f"{name}, {k}: {mean[k]:.3f} is below {goal:.3f}" for k, goal in goals if mean.get(k, 1) < goal
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--locomo", type=Path, required=True, help="a clone of snap-research/locomo")
    parser.add_argument("--coding", type=Path, required=True, help="a clone of github/awesome-copilot")
    parser.add_argument("--commits", type=Path, help="a clone whose commit subjects serve as coding prompts")
    parser.add_argument("--half", choices=("tune", "report"), default="report")
    parser.add_argument("--work", type=Path, help="keeps vaults and embeddings for the next run")
    parser.add_argument("--no-model", action="store_true", help="leave out MiniLM and --deep")
    options = parser.parse_args()
    acknowledgements, coding, elsewhere = (
        corpora.prompts(section, options.half) for section in ("acknowledgements", "coding", "elsewhere")
    )
    chat = {"acknowledgements": acknowledgements, "off-topic": coding + elsewhere}
    code = {"acknowledgements": acknowledgements, "off-topic": elsewhere, "coding prompts": coding}
    if options.commits:
        log = ["git", "-C", options.commits, "log", "--no-merges", "--format=%s", "-200"]
        subjects = subprocess.check_output(log, encoding="utf-8").splitlines()
        code["commit subjects"] = corpora.half_of(subjects, options.half)
    sets = {
        "LoCoMo sessions": (corpora.locomo(options.locomo, "session", options.half), chat),
        "LoCoMo turns": (corpora.locomo(options.locomo, "turn", options.half), chat),
        "Coding": (corpora.coding(options.coding, options.half), code),
    }
    with tempfile.TemporaryDirectory() as temporary, ProcessPoolExecutor(len(sets)) as pool:
        options.work = (options.work or Path(temporary)).resolve()
        running = {name: pool.submit(run, options, *members) for name, members in sets.items()}
        results = {name: future.result() for name, future in running.items()}
    report(results)
    sys.exit("\n".join(f"Short of the goal: {line}" for line in shortfalls(results)) or 0)


if __name__ == "__main__":
    main()
