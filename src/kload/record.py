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

    _names: ClassVar[tuple[str, ...]] = ()
    _tuples: ClassVar[tuple[str, ...]] = ()
    _mappings: ClassVar[tuple[str, ...]] = ()
    _nested: ClassVar[Mapping[str, type[Record]]] = {}

    def __init_subclass__(cls, nested: Mapping[str, type[Record]] | None = None) -> None:
        if nested:
            cls._nested = {**cls._nested, **nested}
        for name, annotation in cls.__annotations__.items():
            declared = str(annotation).removeprefix("typing.").removeprefix("collections.abc.")
            if declared.startswith("ClassVar") or name in cls._names:
                continue
            cls._names += (name,)
            if declared.startswith("tuple["):
                cls._tuples += (name,)
            elif declared.startswith("Mapping["):
                cls._mappings += (name,)

    def __init__(self, *values: Any, **fields: Any) -> None:
        self.__dict__.update(zip(self._names, values, strict=False), **fields)

    def replace(self, **changes: Any) -> Self:
        copy = object.__new__(type(self))
        copy.__dict__.update(self.__dict__, **changes)
        return copy

    def as_fields(self) -> dict[str, Any]:
        """Plain data for JSON or `marshal`. A field that was never given is left out."""
        fields = dict(self.__dict__)
        for name in self._nested:
            value = fields.get(name)
            if value is None:
                continue
            if name in self._tuples:
                fields[name] = [each.as_fields() for each in value]
            elif name in self._mappings:
                fields[name] = {key: each.as_fields() for key, each in value.items()}
            else:
                fields[name] = value.as_fields()
        return fields

    @classmethod
    def from_fields(cls, fields: Mapping[str, Any]) -> Self:
        """The reverse of `as_fields`. A field that this release does not know is carried along."""
        record = object.__new__(cls)
        own = record.__dict__
        own.update(fields)
        for name, kind in cls._nested.items():
            value = own.get(name)
            if value is None:
                continue
            if name in cls._tuples:
                own[name] = [kind.from_fields(each) for each in value]
            elif name in cls._mappings:
                own[name] = {key: kind.from_fields(each) for key, each in value.items()}
            else:
                own[name] = kind.from_fields(value)
        for name in cls._tuples:
            if name in own:
                own[name] = tuple(own[name])
        return record

    def _values(self) -> tuple[Any, ...]:
        return tuple(getattr(self, name) for name in self._names)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Record) and type(other) is type(self) and other._values() == self._values()

    def __hash__(self) -> int:
        return hash(self._values())

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in self.__dict__.items())
        return f"{type(self).__name__}({fields})"
