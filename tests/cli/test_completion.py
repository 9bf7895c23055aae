"""The lines of docs/completion.md, in the real shells."""

import re
import shutil
from pathlib import Path

import pytest

PAGE = (Path(__file__).parents[2] / "docs/completion.md").read_text(encoding="utf-8")
# Each runs the completer that the shell has registered for `kload`, and prints what it offers.
TAB = {
    "bash": "COMPREPLY=(); COMP_WORDS=({line}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); "
    "$(complete -p kload | awk '{{print $(NF-1)}}') kload; printf '%s\\n' \"${{COMPREPLY[@]}}\"",
    "zsh": "words=({line}); CURRENT=$#words; _describe() {{ print -l -- ${{${{(P)3}}[1]%%:*}} }}; "
    "compadd() {{ print -l -- ${{(P)@[-1]}} }}; $_comps[kload]",
    "fish": "complete --do-complete '{line}'",
}
PRELUDE = {"zsh": "autoload -U compinit; compinit -u -D"}


@pytest.mark.parametrize("shell", TAB)
def test_tab_completes_commands_options_and_codes(world, shell):
    if not (program := shutil.which(shell)):
        pytest.skip(f"{shell} is not installed")
    setup = re.search(rf"```{shell}\n(.*?)```", PAGE, re.DOTALL)[1]
    lines = {"kload ma": "map", "kload check --str": "--strict", "kload check --ignore sec": "secret"}
    script = "\n".join([PRELUDE.get(shell, ""), setup, *(TAB[shell].format(line=line) for line in lines)])

    done = world.run(program, "-c", script)

    assert [line.split("\t")[0] for line in done.stdout.splitlines() if line] == list(lines.values()), (
        done.stderr
    )
