"""The hook, on a simulated disk that keeps the letter case of the project's names but ignores it."""

import os
import sys

BASE = os.path.dirname(os.getcwd())
listdir = os.listdir


def as_stored(path):
    if not isinstance(path, str) or not path.startswith(BASE + "/"):
        return path
    stored = BASE
    for name in path[len(BASE) + 1 :].split("/"):
        try:
            listed = {each.lower(): each for each in listdir(stored)}
        except OSError:
            listed = {}
        stored += "/" + listed.get(name.lower(), name)
    return stored


def ignoring_case(function):
    return lambda path, *more, **options: function(as_stored(path), *more, **options)


if __name__ == "__main__":
    for name in ("stat", "lstat", "open", "listdir", "scandir"):
        setattr(os, name, ignoring_case(getattr(os, name)))
    from kload.hook import main

    sys.argv[1:] = ["claude"]
    main()
