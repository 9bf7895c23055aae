"""The official client against the real `kload mcp` process."""

import asyncio
import re

from mcp import Client, StdioServerParameters, stdio_client

from tests.vault.sample import TOKEN
from tests.world import BIN

MANIFEST = """\
kcp_version: "0.1"
project: shop
units:
  - {id: billing, path: billing.md, intent: "How are invoices rounded?", triggers: [invoices]}
"""


def serve(world, conversation):
    async def main():
        server = StdioServerParameters(
            command=str(BIN / "kload"), args=["mcp"], env=world.env, cwd=world.project
        )
        async with Client(stdio_client(server)) as client:

            async def call(tool, fails=False, **arguments):
                result = await client.call_tool(tool, arguments)
                assert bool(result.is_error) == fails, result.content
                return result.content[0].text

            await conversation(call, {tool.name for tool in (await client.list_tools()).tools})

    asyncio.run(main())


def test_every_tool_answers(world):
    world.write(".knowledge/config.json", {})
    world.write("knowledge.yaml", MANIFEST)
    world.write("billing.md", "Billing.\n")
    world.write(".claude/knowledge/style.md", "---\nalways: true\ndescription: House style\n---\nUse tabs.\n")

    async def conversation(call, tools):
        assert len(tools) == 8
        added = await call(
            "journal_add", category="decision", summary="Round once", context="Drift.", tags=["a"]
        )
        name = re.search(r"\[j:(\w+)\]", added)[1]
        note = f"# Rounding\n\nInvoices are rounded once [j:{name}].\n"
        assert ".knowledge/money/fares.md" in await call("write_note", path="money/fares.md", content=note)
        assert (await call("search", query="invoice")).startswith(".knowledge/money/fares.md")
        assert (await call("read_note", path=".knowledge/money/fares.md")).startswith(note)
        assert name in await call("write_note", path="money/fares.md", content="# Changed\n")
        assert name in await call("journal_search", query="drifting", tag="a")
        assert await call("journal_search", query="drifting", tag="b") == "No entries."
        assert "Drift." in await call("journal_show", ids=[f"j:{name}", 7])
        assert "billing.md" in await call("map") and "billing.md" in await call("map", query="invoices")
        assert "style" not in await call("loaded_skills")
        start = {"hook_event_name": "SessionStart", "session_id": "s1", "cwd": str(world.project)}
        world.hook("claude", start)
        assert "style" in await call("loaded_skills")

    serve(world, conversation)


def test_only_markdown_inside_the_vault_is_read_or_written(world):
    world.write(".claude/kload.json", {"enableTools": False})
    readme, private = world.write("README.md", "Project.\n"), world.write("~/private.md", "Private.\n")

    async def conversation(call, tools):
        assert "loaded_skills" not in tools
        assert "kload vault init" in await call("search", fails=True, query="x")
        vault = world.write(".knowledge/config.json", {}).parent
        (vault / "out.md").symlink_to(private)
        (vault / "config.md").symlink_to("config.json")
        (vault / "up").symlink_to(world.project)
        for path in ("../README.md", str(private), "~/private.md", "out.md", "up/README.md", "config.json",
                     "config.md", ".git/x.md", "a\0.md"):  # fmt: skip
            await call("read_note", fails=True, path=path)
            await call("write_note", fails=True, path=path, content="Overwritten.\n")
        assert "line 2" in await call("write_note", fails=True, path="ci.md", content=f"# CI\n{TOKEN}")
        assert "no note" in await call("read_note", fails=True, path="ci.md")

    serve(world, conversation)
    assert (readme.read_text(), private.read_text()) == ("Project.\n", "Private.\n")
    assert (world.project / ".knowledge/config.json").read_text() == "{}"


def test_a_write_never_loses_text_that_the_client_has_not_seen(world):
    world.write(".knowledge/config.json", {"extra_dirs": ["docs"]})
    world.write("docs/terms.md", "# Terms\n")
    note = world.write(".knowledge/a.md", "A colleague's fact.\n")

    async def conversation(call, tools):
        assert "A colleague's fact." in await call("write_note", path="a.md", content="Mine.\n")
        note.write_text("Mine, and another agent's.\n")
        assert "read_note" in await call("write_note", fails=True, path="a.md", content="Mine again.\n")
        assert "another agent's" in await call("read_note", path="a.md")
        assert await call("write_note", path="a.md", content="Both.\n") == "Wrote .knowledge/a.md."
        assert "outside the vault" in await call("read_note", fails=True, path="docs/terms.md")
        assert "redacted" in await call("journal_add", category="c", summary="s", context=TOKEN)

    serve(world, conversation)
