"""Every build reads the ledger, decisions and vault that the release stored."""

from tests.release import recorded, stores
from tests.release.player import Player


def test_log_and_why_tell_the_same_history(build):
    stores.restore(build, "ledger")

    assert stores.history(build) == recorded.load("history")


def test_the_report_shows_the_ledgers_deliveries(build):
    stores.restore(build, "ledger")
    build.path(".claude/knowledge/billing.md").unlink()  # so that only the ledger knows of it

    page = build.kload("report", "--output", "-").stdout

    assert "billing.md" in page


def test_doctor_knows_which_hosts_have_fired(build):
    stores.restore(build, "ledger")

    hosts = build.json("doctor", code=None)["hosts"]

    assert {each["host"] for each in hosts if each["last_fired"]} == {"claude", "grok"}


def test_trust_and_mutes_hold_until_they_are_taken_back(build):
    stores.restore(build, "trust-and-mutes")

    def sent():
        documents = build.json("why", "--agent", "reviewer")["documents"]
        return {each["name"].rpartition("/")[2] for each in documents if each["status"] == "sent"}

    assert sent() == {"shared.md", "reviews.md"}
    build.kload("on", "core.md")
    build.kload("on", "declared")
    build.kload("trust", "--revoke")
    assert sent() == {"core.md", "money.md", "reviews.md"}


def test_the_journal_keeps_its_entries_and_their_references(build):
    stores.restore(build, "vault")

    correction, decision = build.json("journal", "list")["entries"]

    assert (
        decision.items()
        >= {"summary": "Round once", "context": "Per leg overcharged.", "tags": ["money"]}.items()
    )
    assert correction.items() >= {"category": "correction", "source": "me"}.items()
    assert correction["refs"] == [decision["id"], "refunds.md"]
    assert build.json("journal", "list", "--ref", decision["id"])["entries"] == [correction]
    assert build.json("journal", "search", "overcharged")["entries"] == [decision]


def test_editorial_entries_misses_and_lessons_still_count(build):
    stores.restore(build, "vault")

    entry = build.json("vault", "index", "show", "refunds.md")
    (found,) = build.json("vault", "search", "storm")["results"]
    (miss,) = build.json("vault", "miss")["misses"]

    assert (entry["current"], entry["keywords"], entry["related"]) == (
        True,
        ["storm"],
        [".knowledge/berths.md"],
    )
    assert (found["path"], found["summary"]) == (".knowledge/refunds.md", "When tickets are refunded")
    assert (miss["query"], miss["expected_path"]) == ("reimbursement", ".knowledge/refunds.md")
    assert "Ask the harbour first." in build.kload("vault", "state", "clear-lessons").stdout


def test_vault_init_takes_the_releases_skill_for_its_own(build):
    stores.restore(build, "vault")

    result = build.json("vault", "init")

    assert (result["kept"], result["errors"]) == ([], [])


def test_a_trusted_vault_keeps_its_automatic_checkpoints(build):
    build.git("commit", "--allow-empty", "-m", "First")
    stores.restore(build, "vault")

    Player(build, "claude", chores=True).play(["stop"])

    assert ".knowledge/refunds.md" in build.git("ls-tree", "-r", "--name-only", "HEAD").split()
