"""A group whose subcommands are modules with a `command`, each imported only when it runs."""

import importlib
from typing import Any

import click

from kload.cli import layout
from kload.store.text import near_match

_ERROR = "Error: "  # click puts it before a message


class LazyGroup(click.Group):
    """`sections` has each subcommand's summary under its heading, so that `--help` imports none of them.

    `modules` gives the module of each subcommand that shares one. There it is defined under its own name.
    """

    def __init__(
        self,
        *args: Any,
        package: str,
        sections: dict[str, dict[str, str]],
        modules: dict[str, str] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(*args, **kwargs)
        self._package = package
        self._sections = sections
        self._modules = modules or {}
        self._names = [name for summaries in sections.values() for name in summaries]

    def list_commands(self, ctx: click.Context) -> list[str]:
        return self._names

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in self._names:
            module = importlib.import_module(f"{self._package}.{self._modules.get(cmd_name, cmd_name)}")
            command: click.Command = getattr(module, cmd_name if cmd_name in self._modules else "command")
            command.name = cmd_name
            return command
        match = near_match(cmd_name, self._names)
        if match and not ctx.resilient_parsing:
            ctx.fail(f"No such command {cmd_name!r}. Did you mean {match!r}?")
        return None

    def invoke(self, ctx: click.Context) -> Any:
        """An error is wrapped to the terminal, as every other line is."""
        try:
            return super().invoke(ctx)
        except click.exceptions.NoArgsIsHelpError:
            raise
        except click.ClickException as error:
            lines = f"{_ERROR}{error.format_message()}".split("\n")
            if ctx.parent or all(map(layout.fits, lines)):
                raise
            message = "\n".join(map(layout.wrapped, lines)).removeprefix(_ERROR)
            if isinstance(error, click.UsageError):
                raise click.UsageError(message, error.ctx) from None
            raise click.ClickException(message) from None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self._names))
        for title, summaries in self._sections.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), summary) for name, summary in summaries.items()])
