"""Frozen, typed records. Importing `dataclasses` would triple the hook's time, and this class costs none."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any, ClassVar, Self, dataclass_transform
else:

    def dataclass_transform(**_):
        return lambda cls: cls


@dataclass_transform(frozen_default=True)
class Record:
    """Declare fields as in a frozen dataclass. mypy checks every use; nothing is checked at run time.

    A record is stored by field name, so a field with a default can be added without a new format. A class
    whose stored fields hold other records names them: `class Want(Record, nested={"owner": Owner})`.
    """

    _nested: ClassVar[Mapping[str, type[Record]]] = {}

    def __init_subclass__(cls, nested: Mapping[str, type[Record]] | None = None) -> None:
        if nested:
            cls._nested = {**cls._nested, **nested}

    def __init__(self, *values: Any, **fields: Any) -> None:
        if values:
            self.__dict__.update(zip(_layout(type(self)).names, values, strict=False))
        self.__dict__.update(fields)

    def replace(self, **changes: Any) -> Self:
        copy = object.__new__(type(self))
        copy.__dict__.update(self.__dict__, **changes)
        return copy

    def as_fields(self) -> dict[str, Any]:
        """Plain data for JSON or `marshal`. A field that was never given is left out."""
        fields, layout = dict(self.__dict__), _layout(type(self))
        for name in self._nested:
            value = fields.get(name)
            if value is None:
                continue
            if name in layout.tuples:
                fields[name] = [each.as_fields() for each in value]
            elif name in layout.mappings:
                fields[name] = {key: each.as_fields() for key, each in value.items()}
            else:
                fields[name] = value.as_fields()
        return fields

    @classmethod
    def from_fields(cls, fields: Mapping[str, Any]) -> Self:
        """The reverse of `as_fields`. A field that this release does not know is carried along."""
        record = object.__new__(cls)
        own, layout = record.__dict__, _layout(cls)
        own.update(fields)
        for name, kind in cls._nested.items():
            value = own.get(name)
            if value is None:
                continue
            if name in layout.tuples:
                own[name] = [kind.from_fields(each) for each in value]
            elif name in layout.mappings:
                own[name] = {key: kind.from_fields(each) for key, each in value.items()}
            else:
                own[name] = kind.from_fields(value)
        for name in layout.tuples:
            if name in own:
                own[name] = tuple(own[name])
        return record

    def _values(self) -> tuple[Any, ...]:
        return tuple(getattr(self, name) for name in _layout(type(self)).names)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Record) and type(other) is type(self) and other._values() == self._values()

    def __hash__(self) -> int:
        return hash(self._values())

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in self.__dict__.items())
        return f"{type(self).__name__}({fields})"


class _Layout:
    """A class's fields, by its annotations. Most classes are not used in a given run, so this waits."""

    def __init__(self, kind: type[Record]) -> None:
        self.names: list[str] = []
        self.tuples: list[str] = []
        self.mappings: list[str] = []
        declared: dict[str, object] = {}
        for each in reversed(kind.__mro__[:-2]):  # but for Record and object
            declared |= each.__annotations__
        for name, annotation in declared.items():
            outer = str(annotation).partition("[")[0]
            if outer.endswith("ClassVar"):
                continue
            self.names.append(name)
            if outer == "tuple":
                self.tuples.append(name)
            elif outer.endswith("Mapping"):
                self.mappings.append(name)


_layouts: dict[type[Record], _Layout] = {}


def _layout(kind: type[Record]) -> _Layout:
    if kind not in _layouts:
        _layouts[kind] = _Layout(kind)
    return _layouts[kind]
