"""`kload mcp`."""

import functools
from collections.abc import Callable

import click

from kload import __version__
from kload.cli import mcp_tools as tools
from kload.cli.output import project_here
from kload.store import files

_INSTRUCTIONS = (
    "This project's memory and map. Search before you redo research. "
    "Notes say what is true now; the journal says why, so read it before you change a note."
)


@click.command()
def command() -> None:
    """Serve the vault, journal and map over MCP, on standard input and output.

    Hosts start it; `kload install --mcp` registers it with them.
    """
    # The SDK takes most of a second to import, which `--help` should not pay.
    from mcp.server.mcpserver import MCPServer
    from mcp.types import ToolAnnotations

    server = MCPServer("kload", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING")
    reading: list[Callable[..., str]] = [
        tools.search,
        tools.read_note,
        tools.journal_search,
        tools.journal_show,
        tools.codebase_map,
    ]
    if project_here().config.enable_tools:
        reading.append(tools.loaded_skills)
    writing: list[Callable[..., str]] = [tools.write_note, tools.journal_add]
    for tool in reading + writing:
        hints = ToolAnnotations(
            read_only_hint=tool in reading, destructive_hint=tool is tools.write_note, open_world_hint=False
        )
        name = "map" if tool is tools.codebase_map else tool.__name__
        server.add_tool(_explaining(tool), name, annotations=hints, structured_output=False)
    server.run("stdio")


def _explaining(tool: Callable[..., str]) -> Callable[..., str]:
    """The SDK shows the model the cause of a ToolError only."""
    from mcp.server.mcpserver.exceptions import ToolError

    @functools.wraps(tool)
    def call(**arguments: object) -> str:
        try:
            return tool(**arguments)
        except (OSError, ValueError, click.ClickException) as error:
            raise ToolError(files.cause(error)) from None

    return call
