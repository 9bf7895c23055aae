import pytest

from kload import registry
from kload.project import Project
from kload.vault import citations, open_vault


@pytest.mark.parametrize(
    ("text", "gone"),
    [
        ("See `src/old.py` and src/here.py.", ["src/old.py"]),
        ("Stopped at importer/feed.py:88, then (src\\old.py).", ["importer/feed.py", "src/old.py"]),
        ("[a](../src/here.py#L3), [b](other.md) and [c](https://example.com/a.md)", ["other.md"]),
        ("The folder `src/legacy/` and **src/old.py**", ["src/legacy/", "src/old.py"]),
        ("and/or, `application/json`, `owner/repo`, Node.js/Express.js, `os.path`, 1/2.5, I/O.", []),
        ("`src/**/*.py`, `path/to/file.py`, `src/<name>.py`, `/etc/none.conf`, `../../none.txt`", []),
        ("```\nimport 'lib/thing.js'\npython src/old.py\n```", ["src/old.py"]),
    ],
)
def test_only_what_is_surely_a_path_counts_as_gone(world, text, gone):
    world.write("src/here.py", "")
    note = world.write(".knowledge/a.md", text)
    vault = open_vault(Project(str(world.project), registry.load("claude").PROFILE))
    assert [citation.text for citation in citations.gone(vault, str(note), text)] == gone


def commit(world, files, cwd=None, when="2026-01-01T00:00:00Z"):
    for name, text in files.items():
        world.write(name, text)
    world.git("add", *(world.project / name for name in files), cwd=cwd)
    dates = {"GIT_AUTHOR_DATE": when, "GIT_COMMITTER_DATE": when}
    assert world.run("git", "commit", "-qm", "change", cwd=cwd, env=dates).returncode == 0


def stale(world, code=1):
    return {
        n["path"]: (n["gone"], n["changed"])
        for n in world.json("vault", "scan", "--stale", code=code)["notes"]
    }


def test_scan_finds_files_that_changed_after_the_note_once_trusted(world):
    notes = {".knowledge/a.md": "`src/fä.py` and `Makefile.am`", ".knowledge/b.md": "`src/same.py`"}
    commit(world, {"src/fä.py": "1", "src/same.py": "1", "Makefile.am": "1", **notes})
    commit(world, {"src/fä.py": "2", "Makefile.am": "2"})
    assert "kload trust" in world.kload("vault", "scan", "--stale").stderr
    world.kload("trust")
    assert stale(world) == {".knowledge/a.md": ([], ["src/fä.py", "Makefile.am"])}
    world.write(".knowledge/a.md", "`src/fä.py`, checked")
    assert stale(world, code=0) == {}
    commit(world, {".knowledge/a.md": "`src/fä.py`, checked"})
    (world.project / "src/same.py").unlink()
    assert stale(world) == {".knowledge/b.md": (["src/same.py"], [])}


def test_a_vault_that_is_its_own_repository_is_compared_by_time(world):
    world.git("init", "-q", ".knowledge")
    commit(world, {"src/a.py": "1"})
    commit(world, {".knowledge/a.md": "`src/a.py`"}, world.project / ".knowledge", "2026-02-01T00:00:00Z")
    world.kload("trust")
    assert stale(world, code=0) == {}
    commit(world, {"src/a.py": "2"}, when="2026-03-01T00:00:00Z")
    assert stale(world) == {".knowledge/a.md": ([], ["src/a.py"])}
