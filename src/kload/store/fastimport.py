"""A short cut to kload's own bytecode, for the hook, in which finding forty small modules costs more than
running them. Where the cached bytecode is absent or out of date, Python's own importer takes over."""

import marshal
import os
import sys
from _frozen_importlib import ModuleSpec
from _frozen_importlib_external import MAGIC_NUMBER

_PARENT = __file__.rsplit(os.sep, 3)[0] + os.sep
_SUFFIX = f".{sys.implementation.cache_tag}.pyc"
_READ = os.O_RDONLY | getattr(os, "O_BINARY", 0)


def install() -> None:
    sys.meta_path.insert(0, sys.modules[__name__])


def find_spec(name: str, path: object = None, target: object = None) -> "ModuleSpec | None":
    if not name.startswith("kload."):
        return None
    stem = _PARENT + name.replace(".", os.sep)
    is_package = not os.access(stem + ".py", os.F_OK)
    folder, _, module = (stem + os.sep + "__init__" if is_package else stem).rpartition(os.sep)
    source = f"{folder}{os.sep}{module}.py"
    try:
        info = os.stat(source)
        descriptor = os.open(f"{folder}{os.sep}__pycache__{os.sep}{module}{_SUFFIX}", _READ)
        data = os.read(descriptor, os.fstat(descriptor).st_size)
        os.close(descriptor)
    except OSError:
        return None
    # The header of PEP 552, which is the test that Python's importer makes too.
    stamp = (int(info.st_mtime) & 0xFFFFFFFF).to_bytes(4, "little") + info.st_size.to_bytes(4, "little")
    if not data.startswith(MAGIC_NUMBER + bytes(4) + stamp):
        return None
    spec = ModuleSpec(name, sys.modules[__name__], origin=source, loader_state=data)  # type: ignore[arg-type]
    spec.submodule_search_locations = [folder] if is_package else None
    return spec


def create_module(spec: ModuleSpec) -> None:
    return None


def exec_module(module: object) -> None:
    names = vars(module)
    names["__file__"] = names["__spec__"].origin
    exec(marshal.loads(names["__spec__"].loader_state[16:]), names)
