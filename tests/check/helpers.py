from kload.check import linter


def found(world, files, *codes):
    """`FILE:LINE CODE` for each finding, or for those with these codes, with its message."""
    for name, content in files.items():
        world.write(name, content)
    findings = [f for f in linter.findings(world.project) if not codes or f.code in codes]
    places = {f"{f.file}:{f.line} {f.code}": f.message for f in findings}
    assert len(places) == len(findings), findings
    return places


def definition(name, more="", body="Body.\n", description="Helps."):
    return f"---\nname: {name}\ndescription: {description}\n{more}---\n{body}"


def lines(word, size):
    return "".join(f"{word} {number}".ljust(99, ".") + "\n" for number in range(1, size // 100 + 1))
