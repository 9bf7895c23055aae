"""The YAML files in `recordings/`."""

from functools import cache
from pathlib import Path

import yaml

FOLDER = Path(__file__).with_name("recordings")
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class _Dumper(yaml.SafeDumper):
    def represent_text(self, text):
        return self.represent_scalar("tag:yaml.org,2002:str", text, style="|" if "\n" in text else None)


_Dumper.add_representer(str, _Dumper.represent_text)


@cache
def load(name):
    return yaml.load((FOLDER / f"{name}.yaml").read_bytes(), _LOADER)


def save(name, data, *, compact=False):
    """`compact` puts a list or mapping of plain values on one line."""
    text = yaml.dump(
        data,
        Dumper=_Dumper,
        sort_keys=False,
        allow_unicode=True,
        width=200,
        default_flow_style=None if compact else False,
    )
    path = FOLDER / f"{name}.yaml"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    load.cache_clear()
