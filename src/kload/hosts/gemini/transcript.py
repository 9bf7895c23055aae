"""What Gemini CLI recorded as given to the model."""

from __future__ import annotations

from kload.hosts.gemini import records


def texts(path: str) -> list[str] | None:
    data = records.read(path)
    if not data:
        return None
    given = (records.parse(line) for line in data.split(b"\n") if b',"type":"user",' in line[:200])
    return [each for record in given for each in records.texts(record)]
