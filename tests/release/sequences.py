"""The event sequences, as steps for `Player`."""

from dataclasses import dataclass

from tests.release import projects
from tests.release.hosts import HOSTS
from tests.release.player import Player

_OPENING = ["start", "prompt Hello."]
_COMPACTION = ["compact", "prompt Go on."]
_RESUME = ["resume", "prompt Go on."]
_CLEAR = ["clear", "prompt Hello."]

# Each is played on every host.
DELIVERIES = {
    "declared": (
        projects.DECLARED,
        [*_OPENING, "spawn reviewer Review.", "skill deploy", "skill deploy", "skill audit", *_COMPACTION],
    ),
    "several-parts": (projects.DECLARED, ["start", "spawn historian Look back."]),
    "more-than-the-parts-hold": (projects.DECLARED, ["start", "spawn archivist Look back."]),
    "rules": (
        projects.RULES,
        [
            *_OPENING,
            "prompt Add the Invoice table.",
            "read db/seed/demo.sql",
            "read db/001.sql",
            "write db/002.sql",
            "write web/app.ts",
            "search docs/guide.md",
            "shell sed -i s/a/b/ ops/deploy.sh",
            "read legacy/cart.py",
            "edit .claude/knowledge/sql.md",
            "prompt One more invoice.",
            "spawn reviewer Check the invoice.",
            *_RESUME,
            *_COMPACTION,
            *_CLEAR,
        ],
    ),
    "guarded": (
        projects.GUARDED,
        [
            *_OPENING,
            "write db/001.sql",
            "write db/001.sql",
            "read web/app.ts",
            "shell echo x > ops/deploy.sh",
            "write legacy/cart.py",
        ],
    ),
    "listed": (
        projects.LISTED,
        [*_OPENING, "prompt Fix the login.", "read src/api/cart.ts", "spawn reviewer Review.", *_COMPACTION],
    ),
    "bridged": (
        projects.BRIDGED,
        [*_OPENING, "read db/001.sql", "write web/app.ts", "shell rm ops/deploy.sh", *_COMPACTION],
    ),
    "map-and-vault": (
        projects.MAP_AND_VAULT,
        [
            *_OPENING,
            "prompt Is a sailing cancelled for weather refunded?",
            "prompt Is a sailing cancelled for weather refunded?",
            "search docs/guide.md",
            "spawn Explore Look around.",
            *_COMPACTION,
            *_CLEAR,
        ],
    ),
}


@dataclass(frozen=True)
class Upgrade:
    """A session that the release plays as far as `before`, and a later build from there on."""

    host: str
    project: dict
    before: list
    after: list


UPGRADES = {
    host: Upgrade(
        host,
        projects.RULES,
        ["start", "prompt Add the invoice table.", "read db/001.sql"],
        [
            "prompt One more invoice.",
            "read db/002.sql",
            "edit .claude/knowledge/billing.md",
            "prompt Go on.",
            *_COMPACTION,
        ],
    )
    for host in HOSTS
}
UPGRADES |= {
    f"{host}-spawn": Upgrade(
        host,
        projects.RULES,
        [*_OPENING, "launch reviewer Check the invoice."],
        ["as reviewer start_child Go."],  # so only the launch knew the keyword
    )
    for host in ("claude", "opencode", "grok")
}
UPGRADES |= {
    "claude-child": Upgrade(
        "claude",
        projects.RULES,
        [*_OPENING, "spawn reviewer Review.", "as reviewer read db/001.sql"],
        ["as reviewer read db/002.sql", "as reviewer read web/app.ts", "read db/002.sql"],
    ),
    "claude-parts": Upgrade(
        "claude",
        projects.RULES,
        [*_OPENING, "begin read legacy/cart.py"],
        ["end_batch", "read legacy/cart.py"],
    ),
    "claude-guard": Upgrade(
        "claude",
        projects.GUARDED,
        [*_OPENING, "begin write db/001.sql"],
        ["begin write db/002.sql", "begin write db/001.sql", "end_batch", "write db/002.sql"],
    ),
}

# The files by which the installed commands decide, in the shell, not to start Python.
MARKER_FILES = ("prompt.calm", "spawn.calm", "spawn.silent", "result.silent", "*.due")
MARKER_STEPS = {
    "claude": [
        *_OPENING,
        "shell true",
        "launch Plan Plan.",
        "prompt Go on.",
        "launch reviewer Review.",
        "begin read legacy/cart.py",
        "end_batch",
        "begin search x",
    ],
    "grok": [*_OPENING, "begin write db/001.sql", "write db/001.sql"],
}


def play_delivery(build, host, name):
    files, steps = DELIVERIES[name]
    build.write_all(files)
    player = Player(build, host)
    return player, player.play(steps)


def play_markers(build, host):
    """The marker files that exist after each step."""
    build.write_all(projects.GUARDED)
    build.path(".claude/knowledge/core.md").unlink()  # so that one agent has nothing to be sent
    player = Player(build, host)
    folder = build.state / "sessions" / host / "s1"
    found = []
    for step in MARKER_STEPS[host]:
        player.step(step)
        found.append({step: [name for name in MARKER_FILES if any(folder.glob(name))]})
    return found
