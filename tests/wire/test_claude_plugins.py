"""kload as a Claude Code plugin, and other plugins' agents and skills."""

import json
import re
import shutil
import zipfile
from pathlib import Path

import pytest

from kload.hosts.claude import PROFILE
from kload.verify import samples
from kload.verify.samples import Sample, markdown
from kload.verify.scenarios import AGENT_FILES, SKILL_FILES, fault
from kload.verify.script import Read, Skill, SpawnAgent

CHECKOUT = Path(__file__).parents[2]
CORE = Sample("core", 15_000)
PROJECT = {
    ".claude/kload.json": {"inject": True},
    "app.py": "pass\n",
    **samples.agent("rev", *AGENT_FILES),
    **samples.skill("sk", *SKILL_FILES),
    **samples.rule(CORE, always=True),
}


def install_plugin(s, marketplace, name):
    for arguments in (("marketplace", "add", str(marketplace)), ("install", name)):
        result = s.command("plugin", *arguments)
        assert result.exit_code == 0, result


@pytest.mark.parametrize("ways", ["plugin", "user project", "plugin user project"])
def test_however_many_ways_kload_is_installed_the_text_arrives_once(stage, ways):
    s = stage("claude", PROJECT)
    if "plugin" in ways:
        cloned = s.box.command(["git", "clone", "--quiet", str(CHECKOUT), str(s.box.root / "clone")])
        assert cloned.exit_code == 0, cloned
        install_plugin(s, s.box.root / "clone", "kload")
    if "user" in ways:
        s.install()
        s.install("--project")

    run = s.run(SpawnAgent("rev", Read("app.py")), Skill("sk"), Read("app.py"))

    assert fault(run.first(), [CORE]) is None
    assert fault(run.first("rev"), AGENT_FILES) is None
    assert fault(run.last("rev"), AGENT_FILES) is None
    assert fault(run.turn(2), SKILL_FILES) is None
    assert fault(run.last(), [CORE, *SKILL_FILES]) is None


@pytest.mark.parametrize("installed", [True, False], ids=["marketplace", "plugin-dir"])
def test_a_plugins_agents_and_skills_get_their_knowledge(stage, installed):
    own, projects = Sample("own", 12_000), Sample("projects")
    definition = {"description": "d", "knowledge_files": [own.file, projects.file]}
    s = stage(
        "claude",
        {
            ".claude/kload.json": {"inject": True},
            **samples.knowledge(projects),
            "~/shop/.claude-plugin/marketplace.json": {
                "name": "shop",
                "owner": {"name": "shop"},
                "plugins": [{"name": "pack", "source": "./pack"}],
            },
            "~/shop/pack/.claude-plugin/plugin.json": {"name": "pack", "version": "1.0.0"},
            "~/shop/pack/agents/rev.md": markdown("Review.\n", name="rev", **definition),
            "~/shop/pack/skills/sk/SKILL.md": markdown("Help.\n", name="sk", **definition),
            "~/shop/pack/knowledge/own.md": own.text,
        },
    )
    s.install()
    arguments = [] if installed else ["--plugin-dir", str(s.box.path("~/shop/pack"))]
    if installed:
        install_plugin(s, s.box.path("~/shop"), "pack@shop")

    run = s.run(SpawnAgent("pack:rev"), Skill("pack:sk"), arguments=arguments)
    typed = s.run(skill="pack:sk", arguments=arguments)

    for request in (run.first("pack:rev"), run.turn(2), typed.first()):
        assert fault(request, [own, projects]) is None


# Each definition below says where it lies, and so does the file that it declares. So the wire shows whether
# kload took the very definition that the host did.


def defined(*places):
    """Each is a path, or a path and a `name:` after a space."""
    files = {}
    for place in places:
        path, _, name = place.partition(" ")
        file = re.sub(r"\W", "-", path) + ".md"
        keys = {"name": name} if name else {}
        files[path] = markdown(f"BODY<{path}>\n", description="d", knowledge_files=[file], **keys)
        files[f".claude/knowledge/{file}"] = f"KNOWN<{path}>\n"
    return files


def manifest(folder, name, **keys):
    return {f"{folder}/.claude-plugin/plugin.json": {"name": name, **keys}}


def catalogue(folder, name, *entries, **keys):
    listing = {"name": name, "owner": {"name": "o"}, "plugins": list(entries), **keys}
    return {f"{folder}/.claude-plugin/marketplace.json": listing}


def entry(name, source=None, **keys):
    return {"name": name, "source": source or f"./{name}", **keys}


def succeed(s, *arguments):
    result = s.command("plugin", *arguments)
    assert result.exit_code == 0, result


def commit(s, folder):
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
    for arguments in (("init", "-q"), ("add", "."), (*identity, "commit", "-qm", "x")):
        assert s.box.command(["git", "-C", str(s.box.path(folder)), *arguments]).exit_code == 0


def logged_failures(s):
    contexts = json.loads(s.box.kload("log", "--json").stdout)["contexts"]
    documents = [document for context in contexts for document in context["documents"]]
    return [each["name"] for each in documents if each["status"] in ("missing", "refused")]


def assert_each_gets_its_own_file(s, skills, agents=(), arguments=()):
    """`skills` and `agents` give the path that each name must lead to."""
    run = s.run(*map(Skill, skills), *map(SpawnAgent, agents), arguments=arguments)

    def new(tag, request, earlier=None):
        found = set(re.findall(tag + "<(.*?)>", request.text))
        return sorted(found - set(re.findall(tag + "<(.*?)>", earlier.text if earlier else "")))

    for tag in ("BODY", "KNOWN"):
        seen = {name: new(tag, run.turn(n + 1), run.turn(n)) for n, name in enumerate(skills)}
        assert (tag, seen) == (tag, {name: [path] for name, path in skills.items()})
        for name in agents:
            assert (tag, new(tag, run.first(name))) == (tag, [agents[name]])
    assert logged_failures(s) == []


def test_every_layout_that_a_marketplace_can_list(stage):
    skills = {
        "whole:paying": "~/shop/pay/SKILL.md",
        "whole:one": "~/shop/group/one/SKILL.md",
        "whole:db:up": "~/shop/orders/db/up.md",
        "dot:dot": "~/shop/dot/SKILL.md",
        "dot:also": "~/shop/dot/skills/also/SKILL.md",
        "unlisted-name": "~/shop/unlisted/SKILL.md",
        "inner:second": "~/shop/outer/skills/second/SKILL.md",
        "inner:alias": "~/shop/outer/skills/aliased/SKILL.md",
        "inner:prefixed": "~/shop/outer/skills/other/SKILL.md",
        "inner:v1-2": "~/shop/outer/skills/v1.2/SKILL.md",
        "inner:both": "~/shop/outer/commands/both.md",
        "inner:go": "~/shop/outer/commands/go.md",
        "inner:db:go": "~/shop/outer/commands/db/go.md",
        "inner:db:kit": "~/shop/outer/commands/db/kit/SKILL.md",
        "custom:hidden": "~/shop/custom/.own/hidden/SKILL.md",
        "custom:more": "~/shop/custom/extra/more/SKILL.md",
        "custom:same": "~/shop/custom/skills/same/SKILL.md",
        "custom:mapped": "~/shop/custom/texts/real.md",
        "custom:inline": "inline",
        "short:a": "~/shop/plugins/short/skills/a/SKILL.md",
        "fetched:pay": "~/repo/deep/pay/SKILL.md",
        "fetched:top": "~/repo/SKILL.md",
        "part:a": "~/repo/part/skills/a/SKILL.md",
    }
    agents = {
        "whole:bot": "~/shop/bots/bot.md",
        "inner:rev": "~/shop/outer/agents/x.md",
        "inner:sub:rev": "~/shop/outer/agents/sub/x.md",
        "custom:one": "~/shop/custom/bots/one.md",
    }
    files = defined(*skills.values(), *agents.values()) | defined(
        "~/shop/pay/SKILL.md paying",
        "~/shop/skills/one/SKILL.md",
        "~/shop/unlisted/SKILL.md unlisted-name",
        "~/shop/outer/skills/first/SKILL.md second",
        "~/shop/outer/skills/aliased/SKILL.md alias",
        "~/shop/outer/skills/other/SKILL.md inner:prefixed",
        "~/shop/outer/skills/both/SKILL.md",
        "~/shop/outer/agents/x.md rev",
        "~/shop/outer/agents/sub/x.md rev",
        "~/shop/custom/agents/one.md",
        "~/shop/custom/extra/same/SKILL.md",
        "~/repo/SKILL.md top",
    )
    commands = {"mapped": {"source": "./texts/real.md"}, "inline": {"content": files.pop("inline")}}
    s = stage("claude", {".claude/kload.json": {"inject": True}, **files})
    url = s.box.path("~/repo").as_uri()
    entries = [
        entry("whole", "./", skills=["./pay", "./group"], agents=["./bots/bot.md"], commands=["./orders"]),
        entry("dot", skills=["./"], strict=False),
        entry("unlisted"),
        entry("outer"),
        entry("custom", skills="./extra"),
        entry("short", "short"),
        entry("fetched", {"source": "url", "url": url}, skills=["./deep/pay", "./"], strict=False),
        entry("part", {"source": "git-subdir", "url": url, "path": "part"}),
    ]
    s.box.write(
        catalogue("~/shop", "shop", *entries, metadata={"pluginRoot": "./plugins"})
        | manifest("~/shop/outer", "inner")
        | manifest("~/shop/custom", "custom", skills="./.own", agents=["./bots/one.md"], commands=commands)
    )
    commit(s, "~/repo")
    s.install()
    succeed(s, "marketplace", "add", str(s.box.path("~/shop")))
    for each in entries:
        succeed(s, "install", each["name"] + "@shop")
    # A local marketplace is read where it lies, so the copy that was installed lacks this one.
    skills["inner:late"] = "~/shop/outer/skills/late/SKILL.md"
    s.box.write(defined(skills["inner:late"]))

    assert_each_gets_its_own_file(s, skills, agents)
    assert "KNOWN<~/shop/pay/SKILL.md>" in s.run(skill="paying").first().text


def test_every_place_that_a_plugin_can_come_from(stage):
    skills = {
        "child:a": "~/many/one/skills/a/SKILL.md",
        "single:single": "~/single/SKILL.md",
        "zipped:a": "~/packed/skills/a/SKILL.md",
        "variable:a": "~/variable/skills/a/SKILL.md",
        "mine:a": "~/.claude/skills/kit/skills/a/SKILL.md",
        "twin:a": "~/on/twin/skills/a/SKILL.md",
        "hidden:a": "~/hidden/skills/a/SKILL.md",
        "team:a": "tools/team/skills/a/SKILL.md",
        "filed:a": "~/filed/filed/skills/a/SKILL.md",
        "seeded:a": "~/origin/skills/a/SKILL.md",
        "added": "~/second/.claude/skills/added/SKILL.md",
        "order": "~/first/.claude/commands/order.md",
        "v1.2": ".claude/commands/v1.2.md",
        "folder": ".claude/commands/folder/SKILL.md",
    }
    agents = {"mine:bot": "~/.claude/skills/kit/agents/bot.md", "guest": "~/first/.claude/agents/x.md"}
    s = stage(
        "claude",
        {".claude/kload.json": {"inject": True}}
        | defined(*skills.values(), *agents.values(), "~/first/.claude/agents/x.md guest")
        | defined("~/off/twin/skills/a/SKILL.md", "~/on/hidden/skills/a/SKILL.md")
        | manifest("~/many/one", "child")
        | manifest("~/packed", "zipped")
        | manifest("~/.claude/skills/kit", "mine")
        | catalogue("~/off", "off", entry("twin"))
        | catalogue("~/on", "on", entry("twin"), entry("hidden"))
        | catalogue("~/filed", "filed", entry("filed"))
        | catalogue("tools", "tools", entry("team")),
    )
    home = s.box.home
    with zipfile.ZipFile(home / "packed.zip", "w") as archive:
        for path in (home / "packed").rglob("*"):
            archive.write(path, path.relative_to(home / "packed"))
    commit(s, "~/origin")
    source = {"source": "url", "url": (home / "origin").as_uri()}
    s.box.write(catalogue("~/nursery", "nursery", entry("seeded", source)))
    s.install()
    s.box.env["CLAUDE_CODE_PLUGIN_CACHE_DIR"] = str(home / "seed")
    install_plugin(s, home / "nursery", "seeded@nursery")
    shutil.rmtree(home / "origin")  # so that only the seed has it
    shutil.copytree(home / "nursery", home / "seed/marketplaces/nursery")
    s.box.env["CLAUDE_CODE_PLUGIN_SEED_DIR"] = str((home / "seed").rename(home / "mounted"))
    s.box.env["CLAUDE_CODE_PLUGIN_CACHE_DIR"] = str(home / "store")
    s.box.env["CLAUDE_CODE_PLUGIN_DIRS"] = "~/variable"
    install_plugin(s, home / "off", "twin@off")
    install_plugin(s, home / "on", "twin@on")
    install_plugin(s, home / "filed/.claude-plugin/marketplace.json", "filed@filed")
    succeed(s, "install", "hidden@on")
    succeed(s, "disable", "twin@off", "--scope", "local")
    succeed(s, "marketplace", "add", "./tools", "--scope", "project")
    succeed(s, "install", "team@tools", "--scope", "project")
    arguments = [f"--plugin-dir={home / name}" for name in ("many", "single", "packed.zip", "hidden")]

    assert_each_gets_its_own_file(
        s, skills, agents, [*arguments, "--add-dir", str(home / "first"), str(home / "second")]
    )


def test_of_two_scopes_the_one_that_was_installed_first_counts(stage):
    s = stage("claude", {".claude/kload.json": {"inject": True}, **defined("old", "new")})
    source = {"source": "url", "url": s.box.path("~/repo").as_uri()}
    s.box.write(catalogue("~/shop", "shop", entry("p", source), entry("q", source)))
    s.install()
    succeed(s, "marketplace", "add", str(s.box.path("~/shop")))
    for version, scopes in (("old", ("user", "project")), ("new", ("project", "user"))):
        s.box.write({"~/repo/skills/a/SKILL.md": defined(version)[version]})
        commit(s, "~/repo")
        for name, scope in zip("pq", scopes, strict=True):
            succeed(s, "install", f"{name}@shop", "--scope", scope)

    for name in ("p:a", "q:a"):
        text = s.run(skill=name).first().text
        assert re.findall("KNOWN<(.*?)>", text) == re.findall("BODY<(.*?)>", text) == ["old"]


def test_a_skill_that_loads_and_is_not_found_is_logged_but_none_of_the_hosts_own(stage):
    s = stage("claude", {".claude/kload.json": {"inject": True, "autoDiscover": False, "skillDirs": []}})
    s.box.write(defined("~/.claude/skills/lost/SKILL.md"))
    s.install()

    steps = map(Skill, ("lost", "simplify", "init", "no-such-skill"))
    run = s.run(*steps, skill="debug", arguments=["--output-format", "stream-json", "--verbose"])

    assert "BODY<" in run.last().text and "KNOWN<" not in run.last().text
    assert logged_failures(s) == ["skill lost"]
    listed = json.loads(next(line for line in run.output.splitlines() if '"subtype":"init"' in line))
    assert set(listed["skills"]) - set(PROFILE.own_skills) == {"lost"}
