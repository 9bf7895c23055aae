import json
import os

from plugins.generate import hook_files


def test_the_hooks_files_are_in_step_with_the_wiring():
    files = hook_files()
    assert len(files) == 2
    assert {path: path.read_text() for path in files} == files, "run python plugins/generate.py"


def test_without_kload_each_plugin_gives_one_line_at_the_start(world):
    for path in hook_files():
        groups = json.loads(path.read_text())["hooks"]["SessionStart"]
        commands = [hook["command"] for group in groups for hook in group["hooks"]]
        runs = [world.run("sh", "-c", command, env={"PATH": os.defpath}) for command in commands]
        assert {(run.returncode, run.stderr) for run in runs} == {(0, "")}
        [hint] = "".join(run.stdout for run in runs).splitlines()
        assert "not installed" in json.loads(hint)["systemMessage"]
