"""Each host's wiring, by name."""

import importlib

from kload.hosts.wiring import Wiring


def load(name: str) -> Wiring:
    found: Wiring = importlib.import_module(f"kload.hosts.{name}.wiring").WIRING
    return found
