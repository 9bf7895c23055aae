import hashlib
from concurrent.futures import ThreadPoolExecutor

from tests.vault.sample import TOKEN


def results(world, query):
    return [(hit["path"], hit["summary"]) for hit in world.json("vault", "search", query)["results"]]


def test_an_entry_adds_words_and_is_replaced_or_outdated(world):
    world.write(".knowledge/a.md", "# Deck\n\n14 cars.")
    assert "NEEDS_INDEX: .knowledge/a.md" in world.kload("vault", "index").stdout
    world.kload("vault", "index", "set", "a.md", "--summary", "What fits", "--keywords", "zebra")
    world.kload("vault", "index", "set", ".knowledge/a.md", "--keywords", "vehicle limit,tonnage")
    assert results(world, "zebra") == []
    assert results(world, "vehicles") == [(".knowledge/a.md", "What fits")]
    world.write(".knowledge/a.md", "# Deck\n\n12 cars.")
    assert results(world, "vehicles") == [(".knowledge/a.md", "Deck")]
    assert world.json("vault", "index")["needs_index"] == [".knowledge/a.md"]
    assert (
        "did you mean .knowledge/a.md"
        in world.kload("vault", "index", "show", ".knowledge/b.md", code=1).stderr
    )


def test_an_older_index_is_read_in_place_and_never_serves_a_deleted_note(world):
    data = world.write(".knowledge/a.md", "\ufeff# Deck\r\n14 cars.\r\n").read_bytes()
    entry = {
        "content_hash": hashlib.sha256(data).hexdigest()[:16],
        "summary": "Old",
        "keywords": "zebra, yak",
    }
    entries = {".knowledge\\a.md": entry, ".knowledge/deleted.md": entry}
    old = world.write(".knowledge/meta/semantic-index.json", {"version": 1, "entries": entries})
    before = old.read_bytes()
    assert results(world, "yak") == [(".knowledge/a.md", "Old")]
    world.kload("vault", "index", "set", "a.md", "--summary", "New")
    assert results(world, "yak") == [(".knowledge/a.md", "New")]
    assert world.json("vault", "index", "stats")["orphaned"] == 1
    assert old.read_bytes() == before


def test_a_record_edited_in_place_is_taken_in(world):
    world.write(".knowledge/a.md", "14 cars.")
    world.kload("vault", "index", "set", "a.md", "--keywords", "zebra")
    assert results(world, "zebra")
    (record,) = (world.project / ".knowledge/meta/index").iterdir()
    record.write_text(record.read_text().replace("zebra", "yak"))
    assert results(world, "yak") and not results(world, "zebra")

    text = record.read_text().replace("yak", "gnu")
    record.unlink()  # as git and most editors do it
    record.write_text(text)
    assert "a.md" in world.hook("claude", {"hook_event_name": "UserPromptSubmit", "prompt": "gnu"})


def test_a_record_never_keeps_a_secret(world):
    world.write(".knowledge/a.md", "14 cars.")
    world.kload("vault", "index", "set", "a.md", "--summary", f"Use {TOKEN}", "--keywords", TOKEN)
    world.kload("vault", "miss", TOKEN, "a.md", "--reason", TOKEN)
    texts = [path.read_text() for path in (world.project / ".knowledge/meta").rglob("*.json")]
    assert len(texts) == 2 and TOKEN not in "".join(texts)


def test_writers_at_once_lose_nothing(world):
    def write(number):
        world.kload("vault", "index", "set", f"{number}.md", "--summary", f"note {number}")
        world.kload("vault", "miss", f"query {number}", f"{number}.md")

    for number in range(6):
        world.write(f".knowledge/{number}.md", "text")
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(write, range(6)))
    stats = world.json("vault", "index", "stats")
    assert (stats["current"], stats["misses"]) == (6, 6)


def test_two_clones_that_index_the_same_note_merge_and_keep_both(world):
    def index(keyword, clone):
        world.kload("vault", "index", "set", "a.md", "--summary", "Deck", "--keywords", keyword, cwd=clone)
        world.kload("vault", "miss", keyword, "a.md", cwd=clone)
        world.git("add", ".", cwd=clone)
        world.git("commit", "-qm", keyword, cwd=clone)

    world.write(".knowledge/a.md", "14 cars.")
    index("first", world.project)
    other = world.base / "other"
    world.git("clone", "-q", ".", other)
    index("ours", world.project)
    index("theirs", other)
    world.git("pull", "-q", "--no-rebase", "--no-edit", other, "main")
    assert sorted(world.json("vault", "index", "show", "a.md")["keywords"]) == ["ours", "theirs"]
    assert len(world.json("vault", "miss")["misses"]) == 3


def test_a_link_cannot_lead_a_record_out_of_the_project(world):
    world.write(".knowledge/a.md", "text")
    (world.project / ".knowledge/meta").symlink_to(outside := world.write("~/outside/x", "").parent)
    assert "kload trust" in world.kload("vault", "miss", "query", "a.md", code=1).stderr
    assert [path.name for path in outside.iterdir()] == ["x"]
