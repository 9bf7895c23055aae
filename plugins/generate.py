"""Write each plugin's hooks file from its host's wiring: `python plugins/generate.py`.

Hosts cache a plugin by the version in its plugin.json, so raise that when a released hooks file changes.
"""

import json
from pathlib import Path

from kload.hosts.wiring import wiring_of


def hook_files() -> dict[Path, str]:
    texts = {}
    for manifest in Path(__file__).parent.glob("*/.*-plugin/plugin.json"):
        plugin = manifest.parents[1]
        for edit in wiring_of(plugin.name).hooks("plugin"):
            hooks = {event: groups for (_, event), groups in edit.arrays.items()}
            texts[plugin / edit.path] = json.dumps({"hooks": hooks}, indent=2) + "\n"
    return texts


if __name__ == "__main__":
    for path, text in hook_files().items():
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode())
