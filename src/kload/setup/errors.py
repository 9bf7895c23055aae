"""The one way in which setup declines to touch a file."""


class Refusal(Exception):
    """Says why a file is left alone and what to do. `path` is filled in by whoever knows it."""

    def __init__(self, cause: str, line: int = 0, path: str = "") -> None:
        super().__init__(cause)
        self.line = line
        self.path = path
