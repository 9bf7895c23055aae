import shutil

import pytest

from kload import registry
from kload.project import Project
from kload.vault import open_vault, search
from tests.world import SHARED

NOTE = "---\ndescription: Café refunds\n---\n# Refunds\n\nA crème brûlée that is cancelled is refunded.\n"


def found(world, query, **options):
    vault = open_vault(Project(str(world.project), registry.load("claude").PROFILE))
    return [hit.path.removeprefix(".knowledge/") for hit in search.search(vault, query, **options)]


def paths(world, *arguments, **options):
    return [result["path"] for result in world.json("vault", *arguments, **options)["results"]]


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("Migrations run first.", "migrating"),
        ("We bought the licence.", "buy"),
        ("Call parseHTTPHeader once.", "header"),
        ("Call parseHTTPHeader once.", "parsehttpheader"),
        ("Call parse_http_header once.", "parseHttpHeader"),
        ("Die Überfahrt über die Straße", "uberfahrt"),
        ("Die Überfahrt über die Straße", "STRASSE"),
        ("cafe\u0301 noir", "café"),
        ("Возврат билетов", "ВОЗВРАТ"),
        ("टिकट वापसी नीति", "वापसी"),
        ("深夜便は前日の扱いにする。", "深夜便"),
        ("天气原因取消的航班全额退款。", "退款政策是什么"),
        ("猫が好き", "猫"),
        ("このAPIは廃止", "api"),
        ("ﾃﾞﾌﾟﾛｲ手順", "デプロイ"),
        ("환불은 자동으로 처리된다", "환불"),
        ("คืนเงินเต็มจำนวน", "คืนเงิน"),
        ("To be or not to be", "to be"),
    ],
)
def test_a_word_is_found_in_any_form_and_script(world, text, query):
    world.write(".knowledge/wanted.md", text)
    world.write(".knowledge/zzz.md", "Unrelated lorry 時刻表")
    assert found(world, query) == ["wanted.md"]


@pytest.mark.parametrize(
    "query",
    ['"ferry', "ferry AND zebra", "NOT ferry", "body:ferry*", "NEAR(ferry", "^ferry'); --", "ferry\0\udcff"],
)
def test_a_query_is_never_syntax(world, query):
    world.write(".knowledge/a.md", "The ferry leaves at noon.")
    assert found(world, query) == ["a.md"]
    assert found(world, '* " ( \u0301') == []


def test_more_and_rarer_words_rank_higher_even_among_two_notes(world):
    world.write(".knowledge/a.md", "Ferry ferry timetable.")
    world.write(".knowledge/b.md", "Ferry refunds are automatic.")
    assert found(world, "ferry refund") == ["b.md", "a.md"]
    assert found(world, "refund", expand="timetable") == ["b.md", "a.md"]


def test_one_long_note_does_not_crowd_out_the_rest(world):
    world.write(".knowledge/long.md", "ferry ferry ferry ferry\n" * 4000)
    world.write(".knowledge/short.md", "A note that mentions the ferry among many other words.")
    assert sorted(found(world, "ferry")) == ["long.md", "short.md"]


@pytest.mark.parametrize(
    "saved",
    [NOTE.encode("utf-8-sig"), NOTE.encode("utf-16"), NOTE.encode("cp1252"), NOTE.replace("\n", "\r\n")],
    ids=["BOM", "UTF-16", "cp1252", "CRLF"],
)
def test_a_note_reads_alike_however_it_was_saved(world, saved):
    world.write(".knowledge/Note.MD", saved)
    (result,) = world.json("vault", "search", "brulee")["results"]
    assert result["summary"] == "Café refunds"
    assert result["snippet"] == "A crème brûlée that is cancelled is refunded."


def test_a_bad_file_costs_itself_alone_and_is_named_every_time(world):
    world.write(".knowledge/good.md", "ferry")
    world.write(".knowledge/bad.md", b"%PDF-1.4 ferry")
    world.write(".knowledge/config.json", "{oops")
    for _ in range(2):
        done = world.kload("vault", "search", "--ferry")
        assert done.stdout.startswith(".knowledge/good.md")
        assert "bad.md: is not searched: is binary" in done.stderr
        assert "config.json: not valid JSON" in done.stderr


def test_what_the_vault_keeps_for_itself_is_no_note(world):
    own = ("meta/session-state.md", "meta/precompact/r.md", "experiments/calibration-questions.md", ".x/a.md")
    for name in (*own, "meta/conventions.md"):
        world.write(f".knowledge/{name}", "ferry")
    assert found(world, "ferry") == ["meta/conventions.md"]


def test_the_vault_is_found_from_a_subfolder_or_by_name(world):
    assert "kload vault init" in world.kload("vault", "search", "x", code=1).stderr
    world.write(".knowledge/a.md", "ferry")
    world.write(".knowledge/config.json", '{"extra_dirs": "docs", // ours\n}')
    deep = world.write("docs/deep/b.md", "ferry").parent
    own = world.write("~/memory/c.md", "ferry").parent
    assert sorted(paths(world, "search", "ferry", cwd=deep)) == [".knowledge/a.md", "docs/deep/b.md"]
    assert paths(world, "search", "ferry", env={"KNOWLEDGE_VAULT": str(own)}) == ["~/memory/c.md"]
    assert paths(world, "--vault", own, "search", "ferry") == ["~/memory/c.md"]


def test_folders_and_links_outside_the_project_need_trust(world):
    world.write("~/shared/a.md", "ferry")
    world.write(".knowledge/config.json", {"extra_dirs": ["../home/shared", "absent"]})
    (world.project / ".knowledge/link.md").symlink_to(world.write("~/b.md", "ferry"))
    done = world.kload("vault", "search", "ferry")
    assert done.stdout.startswith("Nothing found") and done.stderr.count("kload trust") == 2
    world.kload("trust")
    assert sorted(found(world, "ferry")) == ["link.md", "~/shared/a.md"]
    world.kload("trust", "--revoke")
    assert found(world, "ferry") == []


def test_the_sample_vault_is_read_in_place(world):
    if not (SHARED / "data/vault").is_dir():
        pytest.skip("../shared/data/vault is absent")
    shutil.copytree(SHARED / "data/vault", world.project, dirs_exist_ok=True)
    before = {path: path.read_bytes() for path in world.project.rglob("*") if path.is_file()}
    assert found(world, "outage") == ["ops/kiosk-offline.md"]  # a keyword, not in the note
    assert found(world, "crossing", journal=False) == ["docs/glossary.md"]
    assert "journal:3" in found(world, "weather refunds")
    needed = world.json("vault", "index")["needs_index"]
    assert needed == [".knowledge/project-capacity.md", ".knowledge/project-refunds.md"]
    assert world.json("vault", "miss")["misses"][0]["query"] == "how many cars fit"
    assert len(world.json("vault", "scan")["notes"]) == 9
    assert before == {path: path.read_bytes() for path in world.project.rglob("*") if path.is_file()}


def test_deep_search_without_the_extra_says_so_and_uses_keywords(world):
    world.write(".knowledge/a.md", "ferry")
    env = {"PYTHONPATH": str(world.write("~/absent/huggingface_hub.py", "raise ImportError").parent)}
    done = world.kload("vault", "search", "ferry", "--deep", env=env)
    assert done.stdout.startswith(".knowledge/a.md") and "keywords only" in done.stderr
    assert "`semantic` extra" in world.kload("vault", "vectorize", env=env, code=1).stderr
