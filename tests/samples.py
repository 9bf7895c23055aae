"""Small authored files for tests."""


def definition(name, files=(), body="Do the work.", **fields):
    lines = [f"name: {name}", "description: A test definition.", *(f"{k}: {v}" for k, v in fields.items())]
    if files:
        lines += ["knowledge_files:", *(f"  - {file}" for file in files)]
    return "---\n" + "\n".join(lines) + f"\n---\n{body}\n"


def prose(codeword, size, filler="keep the rule"):
    """About `size` bytes of distinct lines that end in the codeword."""
    lines, total = [], 0
    while total < size:
        lines.append(f"{codeword.lower()} {len(lines)}: {filler}\n")
        total += len(lines[-1].encode())
    return "".join(lines) + codeword + "\n"


def declare(world, knowledge, kind="agent", name="rev", inject=True, **config):
    """An agent or skill that declares these files; those with no content are not written."""
    path = f".claude/agents/{name}.md" if kind == "agent" else f".claude/skills/{name}/SKILL.md"
    world.write(path, definition(name, knowledge))
    world.write(".claude/kload.json", {"inject": inject, **config})
    for file, content in knowledge.items():
        if content is not None:
            world.write(f".claude/knowledge/{file}", content)
