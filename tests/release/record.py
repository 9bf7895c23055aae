"""`python -m tests.release.record BIN_DIR [PART...]` rewrites `recordings/` from the kload in BIN_DIR."""

import argparse
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.release import interface, recorded, sequences, snapshots, stores
from tests.release.build import Build
from tests.release.hosts import GROK_CHILD_HISTORY, HOSTS
from tests.release.player import Player


@contextmanager
def fresh(bin_dir):
    with tempfile.TemporaryDirectory() as folder:
        build = Build(Path(folder).resolve(), bin_dir)
        yield build
        assert not build.errors(), build.errors()


def changed_files(build, originals, beginnings):
    """Without caches and locks, which a build never takes over from another."""
    names = []
    for name, path in build.files().items():
        is_cache = name.startswith(f"{snapshots.STATE}cache/") or path.name.startswith("search-")
        is_original = name in originals and path.read_bytes() == originals[name]
        if name.startswith(beginnings) and not (is_cache or is_original or name.endswith(".lock")):
            names.append(name)
    return snapshots.capture(build, names)


def record_stores(bin_dir):
    for name, (files, action, beginnings) in stores.STORES.items():
        with fresh(bin_dir) as build:
            build.write_all(files)
            originals = {name: path.read_bytes() for name, path in build.files().items()}
            action(build)
            recorded.save(name, changed_files(build, originals, beginnings), compact=True)
            if name == "ledger":
                recorded.save("history", stores.history(build))


def record_sessions(bin_dir):
    for name, upgrade in sequences.UPGRADES.items():
        with fresh(bin_dir) as build:
            build.write_all(upgrade.project)
            player = Player(build, upgrade.host)
            before = player.play(upgrade.before)
            kept = (f"{snapshots.STATE}sessions/", "~/transcript.jsonl", GROK_CHILD_HISTORY)
            files = changed_files(build, {}, kept)
            session = {"before": before, "after": player.play(upgrade.after), "files": files}
        recorded.save(f"sessions/{name}", session, compact=True)


def record_deliveries(bin_dir):
    for host in HOSTS:
        results = {}
        for name in sequences.DELIVERIES:
            with fresh(bin_dir) as build:
                _, results[name] = sequences.play_delivery(build, host, name)
        recorded.save(f"deliveries/{host}", results)
    markers = {}
    for host in sequences.MARKER_STEPS:
        with fresh(bin_dir) as build:
            markers[host] = sequences.play_markers(build, host)
    recorded.save("markers", markers, compact=True)


def record_interface(bin_dir):
    commands, waiting = {}, ["kload"]
    with fresh(bin_dir) as build:
        while waiting:
            command = waiting.pop(0)
            commands[command], subcommands = interface.describe_command(build, command)
            waiting[:0] = [f"{command} {name}" for name in subcommands]
        recorded.save("commands", commands, compact=True)
        recorded.save("mcp", interface.mcp_tools(build), compact=True)
    with fresh(bin_dir) as build:
        recorded.save("json", interface.json_shapes(build))


# Stores come first, since the others play through the hook entries recorded there.
PARTS = {
    "stores": record_stores,
    "sessions": record_sessions,
    "deliveries": record_deliveries,
    "interface": record_interface,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bin_dir", type=Path, help="the bin folder of a virtual environment")
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; all by default")
    arguments = parser.parse_args()
    if not (arguments.bin_dir / "kload-hook").exists():
        parser.error(f"{arguments.bin_dir} has no kload-hook")
    if not set(arguments.parts) <= set(PARTS):
        parser.error(f"the parts are {', '.join(PARTS)}")
    for part in arguments.parts or PARTS:
        PARTS[part](arguments.bin_dir.resolve())


if __name__ == "__main__":
    main()
