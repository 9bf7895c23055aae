"""Each host's wiring, by name."""

import importlib
import os

from kload import hosts
from kload.hosts.wiring import Wiring

NAMES = tuple(n for n in hosts.NAMES if os.path.exists(f"{os.path.dirname(__file__)}/{n}/wiring.py"))


def load(name: str) -> Wiring:
    found: Wiring = importlib.import_module(f"kload.hosts.{name}.wiring").WIRING
    return found
