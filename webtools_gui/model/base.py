"""The two kinds of value: our own, and those written in WebTools.NET's JSON."""

from enum import StrEnum
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, SerializerFunctionWrapHandler, model_serializer, model_validator
from pydantic.alias_generators import to_pascal


def fold(name: str) -> str:
    """Reduce `ElementIndex`, `element_index` and `elementIndex` to one spelling."""
    return name.strip().replace("_", "").replace("-", "").replace(" ", "").lower()


class LenientEnum(StrEnum):
    """An enumeration that is read in any letter case, with or without underscores."""

    @classmethod
    def _missing_(cls, value: object) -> Self | None:
        if not isinstance(value, str):
            return None
        return next((member for member in cls if fold(member.value) == fold(value)), None)


class Value(BaseModel):
    """An immutable value."""

    model_config = ConfigDict(frozen=True)


class WireValue(Value):
    """A value that people and models write: PascalCase and no empty keys out, any case in."""

    model_config = ConfigDict(
        alias_generator=to_pascal, validate_by_name=True, serialize_by_alias=True, extra="forbid"
    )

    @model_validator(mode="before")
    @classmethod
    def _respell_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        aliases = {fold(name): to_pascal(name) for name in cls.model_fields}
        respelled: dict[str, Any] = {}
        for key, value in data.items():
            alias = aliases.get(fold(str(key))) or str(key)
            if alias in respelled:
                raise ValueError(f"{alias} is given twice")
            if value is not None:
                respelled[alias] = value
        return respelled

    @model_serializer(mode="wrap")
    def _omit_defaults(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        unset = {
            fold(name)
            for name, field in type(self).model_fields.items()
            if getattr(self, name) == field.default
        }
        return {key: value for key, value in serialize(self).items() if fold(key) not in unset}
