"""Commands whose arguments are free text, which may open with a dash, as a list or a flag's name does."""

import click


class TextCommand(click.Command):
    """Click would find `-h` inside any such text, print the help and exit 0 with nothing done."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.ignore_unknown_options = True
        ctx.help_option_names = ["--help"]
        return super().parse_args(ctx, ["--help"] if args == ["-h"] else args)
