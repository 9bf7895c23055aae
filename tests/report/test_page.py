"""The page in a real browser. Every test also fails on a console error, a dialog or a request."""

import os
import re

import pytest
from playwright.sync_api import expect

from kload.verify.evidence import CAPABILITIES
from tests.report import browser, sample
from tests.rules.test_requirements import Agent
from tests.world import World


@pytest.fixture(scope="module")
def chromium():
    try:
        with browser.chromium() as launched:
            yield launched
    except browser.NoBrowser as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("report").resolve())
    sample.write_project(world)
    sample.write_history(world)
    world.kload("report")
    return world.project / "kload-report.html"


@pytest.fixture
def visit(chromium):
    pages, trouble = [], []

    def open_page(file, **options):
        pages.append(page := chromium.new_page(offline=True, **options))
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url == file.as_uri() or trouble.append(request.url))
        page.goto(file.as_uri())
        return page

    yield open_page
    for page in pages:
        page.close()
    assert trouble == []


@pytest.fixture
def page(visit, report):
    return visit(report)


def titles(page):
    return page.locator("summary.context > :first-child")


def ranked(page):
    return page.locator(".ranking tbody th")


def test_a_timeline_shows_what_arrived_why_its_size_hash_and_evidence(page):
    expect(titles(page)).to_have_text(["Session 2", "subagent rev", "Session 1"])
    rows = [row.locator("td").all_text_contents() for row in page.locator(".timeline tbody tr").all()]
    assert re.fullmatch(r"[\d:]{8} core\.md always 800 [0-9a-f]{12} ✓ received", " ".join(rows[0]))
    names = [row[1] for row in rows]
    before, after = names[: names.index("compacted")], names[names.index("compacted") :]
    assert "sql.md" in before and "sql.md" in after
    assert rows[names.index("sql.md")][2::3] == ["path db/**: read of db/1.sql", "? unconfirmed"]


def test_the_totals_are_the_sums_of_the_rows_and_the_clock_is_no_document(page):
    figure = page.locator(".figures a", has_text="Deliveries")
    tallies = " ".join(page.locator(".tally span").all_text_contents())
    parts = {
        word: sum(map(int, re.findall(rf"(\d+) {word}", tallies)))
        for word in ("received", "unconfirmed", "failed")
    }
    assert all(parts.values())
    expect(figure.locator("b")).to_have_text(str(sum(parts.values())))
    expect(figure.locator("span")).to_have_text(", ".join(f"{n} {word}" for word, n in parts.items()))
    expect(page.locator(".figures a", has_text="Never fired")).to_contain_text("2 1 of 4 rules, 1 of 2 notes")
    assert "local time" not in page.content()


def test_rows_can_be_told_apart(visit, world):
    world.write(".claude/kload.json", {"ruleSources": ["claude"]})
    world.write(".claude/knowledge/core.md", sample.rule("always: true"))
    world.write(".claude/knowledge/sql.md", sample.rule("keywords: [table]"))
    world.write("web/CLAUDE.md", "word " * 700)
    world.write(".claude/skills/s/SKILL.md", "---\nname: s\ndescription: d\n---\n" + "word " * 1_300)
    sample.fire(world, "0199aaaa-1111", "UserPromptSubmit", host="codex", prompt="Add a table")
    sample.fire(world, "0199aaaa-2222", "SessionStart", source="startup")
    for agent_id in ("a1", "a2"):
        sample.fire(world, "0199aaaa-2222", "SubagentStart", agent_id=agent_id, agent_type="rev")
    world.kload("report")
    page = visit(world.project / "kload-report.html")

    expect(titles(page)).to_have_text(["Session 2", "subagent rev", "subagent rev (2)", "Session 1"])
    expect(page.locator(".context .hash")).to_have_text(["0199aaaa-2"] * 3 + ["0199aaaa-1"])
    expect(page.locator(".topic")).to_have_text(["sql.md"])
    expect(page.locator(".ranking tr", has_text="web/CLAUDE.md")).to_contain_text("path web/**")
    expect(page.locator("#starts .clip")).to_have_text(["Claude Code", "Codex"])  # the second by the ledger
    expect(page.locator("#findings summary")).to_have_text(["Advice on the size of 1 file"])
    expect(page.locator("#size-advice dl")).to_be_hidden()


def test_the_charts_show_each_host_in_use(page):
    assert not re.search("OpenCode|Copilot|Gemini|Grok|VS Code|Cursor", page.locator("main").text_content())
    claude = page.locator("#starts details", has_text="Claude Code")
    claude.click()
    expect(claude.locator(".piece")).to_contain_text(["core.md 200", "CLAUDE.md 100", "the list of skills 3"])
    expect(claude.locator("summary .number")).to_have_text("303")
    host, rules = (bar.bounding_box()["width"] for bar in claude.locator(".bar i").all())
    assert rules / host == pytest.approx(200 / 103, rel=0.05)
    expect(page.locator("#starts details", has_text="Codex")).not_to_contain_text("CLAUDE.md")
    agent, skill = (
        page.locator("#recipients details", has_text=name) for name in ("rev agent", "ship skill")
    )
    expect(agent.locator("summary .number")).to_have_text(["⚠ 700"] * 2)
    assert len({cell.bounding_box()["y"] for cell in agent.locator("summary .number").all()}) == 1
    expect(agent).to_contain_text("missing: not found in .claude/knowledge")
    expect(skill.locator("summary .number")).to_have_text(["500"] * 2)


def test_findings_and_the_evidence_table(page):
    expect(page.locator("#findings details").first).to_contain_text(".claude/agents/rev.md:4")
    expect(page.locator("#findings summary b")).to_contain_text(["unresolved", "glob-matches-nothing"])
    expect(page.locator(".evidence tbody th")).to_have_text([row.title for row in CAPABILITIES.values()])
    expect(page.locator(".evidence tbody td")).to_have_count(2 * len(CAPABILITIES))


def test_context_filters(page):
    page.get_by_label("Host", exact=True).select_option("codex")
    expect(page.locator("summary.context")).to_contain_text(["Codex"])
    expect(titles(page)).to_have_count(1)
    page.get_by_label("Host", exact=True).select_option("")
    page.get_by_label("Evidence", exact=True).select_option("failed")
    expect(titles(page)).to_have_text(["subagent rev"])
    expect(page.locator(".what")).to_have_text(["lost.md"])
    page.get_by_label("Evidence", exact=True).select_option("")
    page.get_by_label("Filter contexts").fill("claude SQL")
    expect(page.locator(".what")).to_have_text(["sql.md", "sql.md"])
    expect(page.locator(".compaction")).to_have_count(1)
    page.get_by_label("Filter contexts").fill("no such thing")
    expect(page.locator("#context-list")).to_have_text("Nothing matches.", use_inner_text=True)


def test_rules_and_notes_rank_by_cost_and_by_use(page):
    expect(ranked(page)).to_contain_text(["core.md", "sql.md", "pelican.md", "it's idle.md"])
    page.get_by_role("button", name="Size").click()
    expect(ranked(page).first).to_have_text("it's idle.md")
    page.get_by_role("button", name="Fired").click()
    expect(page.locator(".ranking tbody td:nth-child(5)")).to_have_text(list("422100"))
    page.get_by_role("button", name="Fired").click()
    expect(page.locator(".ranking tbody td:nth-child(5)")).to_have_text(list("001224"))
    page.get_by_label("Show", exact=True).select_option("never")
    expect(ranked(page)).to_have_text(["it's idle.md", ".knowledge/notes/walrus.md"])
    page.get_by_label("Filter rules and notes").fill("gone/")
    expect(page.locator(".command code")).to_have_text(["kload off 'it'\"'\"'s idle.md'"])


def test_users_text_stays_text(page):
    expect(page.locator(".what", has_text="<script>.md").first).to_be_visible()
    expect(page.locator(".ranking tr", has_text="<script>.md")).to_contain_text("</script><!--")
    expect(page.locator("#recipients")).to_contain_text(sample.MARKUP)
    assert (page.locator("script").count(), page.locator("img").count()) == (2, 0)


def test_the_keyboard_reaches_and_works_every_control(visit, report):
    page = visit(report, permissions=["clipboard-read", "clipboard-write"])
    controls = page.locator("a, button, input, select, summary, [tabindex='0']").filter(visible=True)
    page.evaluate("addEventListener('focusin', (event) => (event.target.dataset.reached = true))")
    for _ in range(controls.count()):
        page.keyboard.press("Tab")
    assert controls.evaluate_all("all => all.filter(c => !c.dataset.reached).map(c => c.outerHTML)") == []
    page.keyboard.press("/")
    page.keyboard.type("core")
    for key in ("Tab", "Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(":focus")).to_have_css("outline-style", "solid")
    expect(page.locator("details[open]", has_text="subagent rev").locator(".what")).to_have_text(["core.md"])
    page.get_by_label("Copy kload off sql.md").press("Space")
    expect(page.locator(":focus")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == "kload off sql.md"


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_follows_the_systems_theme_and_fits_a_phone(visit, report, scheme):
    def is_dark():
        return (
            int(re.search(r"\d+", page.evaluate("getComputedStyle(document.body).backgroundColor"))[0]) < 128
        )

    page = visit(report, color_scheme=scheme, viewport={"width": 380, "height": 800})
    assert is_dark() == (scheme == "dark")
    page.locator("#theme").press("Enter")
    assert is_dark() != (scheme == "dark")
    assert page.evaluate("document.documentElement.scrollWidth") == 380


def test_with_no_history_it_says_how_to_get_some(visit, world):
    world.write(".claude/knowledge/a.md", sample.rule("always: true"))
    world.kload("report")
    page = visit(world.project / "kload-report.html")
    expect(page.locator("#no-history")).to_contain_text("kload init")
    expect(ranked(page)).to_have_text(["a.md"])
    expect(page.locator("#rule-list")).not_to_contain_text("never fired")


def test_a_long_history_is_paged_and_all_of_it_can_be_found(visit, world):
    from benchmarks.report import write_ledger

    write_ledger(str(world.project), records=3_000, contexts=30)
    world.kload("report")
    page = visit(world.project / "kload-report.html")
    expect(page.locator("#context-list > .pager")).to_contain_text("12 of 30 contexts")
    page.locator("#context-list > .pager button").press("Enter")
    expect(titles(page)).to_have_count(30)
    expect(page.locator(":focus")).to_have_text("30 contexts")
    page.locator("#context-list .inside button").click()
    expect(page.locator(".timeline tbody tr")).to_have_count(100)
    page.get_by_label("Filter contexts").fill("src/file-000001.py")
    expect(page.locator(".what")).to_have_count(1)


def test_requirements_are_followed_or_skipped(visit, world):
    head = "commands: [git commit]\nchanged: ['*.go']\nrequires: [make lint, [make test, go test]]"
    world.write(".claude/knowledge/ci.md", sample.rule(head))
    world.write(".claude/knowledge/<b>.md", sample.rule("commands: [git push]\nrequires: [make docs]"))
    Agent(world, session="silent").run("make docs && git push")
    agent = Agent(world)
    agent.edit("a.go")
    for command in ("make lint", "git commit", "git commit", "git commit", "go test", "git commit"):
        agent.run(command)
    world.kload("report")
    page = visit(world.project / "kload-report.html", viewport={"width": 380, "height": 800})

    rows = [row.locator("th, td").all_text_contents() for row in page.locator(".requirements tbody tr").all()]
    assert rows == [
        ["ci.md", "make test or go test", "1", "1", "1", "1"],
        ["<b>.md", "make docs", "1", "0", "0", "0"],
        ["ci.md", "make lint", "2", "0", "0", "0"],
    ]
    expect(page.locator(".tally")).to_contain_text(["3 followed1 skipped", "1 followed"])
    expect(ranked(page)).to_have_text(["ci.md", "<b>.md"])
    expect(page.locator(".ranking tbody td:nth-child(5)")).to_have_text(["2", "1"])
    expect(page.locator("#rule-list")).not_to_contain_text("never fired")
    expect(page.locator("#rule-list")).to_contain_text(
        "changed *.go, requires make lint | make test or go test"
    )
    page.get_by_label("Evidence", exact=True).select_option("skipped")
    expect(page.locator(".timeline tbody tr")).to_contain_text(["at command git commit, after a reminder"])
    assert page.evaluate("document.documentElement.scrollWidth") == 380
