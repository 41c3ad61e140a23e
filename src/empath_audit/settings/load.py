"""Reads `audit.yaml`, and words every fault in it with its line."""

import difflib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from empath_audit.errors import SettingsError
from empath_audit.settings.model import Settings
from empath_audit.settings.yaml.file import Lines, read_yaml

M = TypeVar("M", bound=BaseModel)


def load_settings(path: Path, overrides: Mapping[str, Any] | None = None) -> Settings:
    """The settings in a file, under any `overrides` of the same shape."""
    data, lines = read_yaml(path)
    return validate(Settings, _merged(data, overrides or {}), str(path), lines).at(path.parent)


def validate(model: type[M], data: Any, origin: str, lines: Lines | None = None, *, context: Any = None) -> M:
    """An instance of `model`, or one error that lists every problem."""
    try:
        return model.model_validate(data, context=context)
    except ValidationError as error:
        problems = [problem for details in error.errors() for problem in _problems(model, details, lines or {})]
        raise SettingsError("\n".join(f"{origin}{problem}" for problem in dict.fromkeys(problems))) from None


def _merged(data: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(data)
    for key, value in overrides.items():
        below = merged.get(key)
        if isinstance(below, str) and isinstance(value, Mapping):
            below = {"name": below}
        both = isinstance(below, Mapping) and isinstance(value, Mapping)
        merged[key] = _merged(below, value) if both and below else value
    return merged


def _problems(model: type[BaseModel], details: ErrorDetails, lines: Lines) -> Iterator[str]:
    location = tuple(str(part) for part in details["loc"] if part != "[key]")
    for message in _cause(model, details, location).splitlines():
        place = location
        if not place and ": " in message:  # a rule between keys names its own place
            named, message = message.split(": ", 1)
            place = tuple(named.split("."))
        line = next((lines[place[:end]] for end in range(len(place), 0, -1) if place[:end] in lines), None)
        place = place[:2] + place[3:] if place[:1] == ("limits",) else place  # each is a list, though seldom typed so
        yield f"{f', line {line}' if line else ''}: {'.'.join(place) or 'settings'}: {message.rstrip('.')}."


def _cause(model: type[BaseModel], details: ErrorDetails, location: tuple[str, ...]) -> str:
    match details["type"]:
        case "extra_forbidden":
            known = _keys_at(model, location[:-1])
            close = difflib.get_close_matches(location[-1].lower(), known, n=1)
            return "unknown key. " + (f"Rename it to '{close[0]}'" if close else f"The keys here: {', '.join(known)}")
        case "missing" if location == ("columns",):
            return "map at least one of human, model and score, as in `human: COLUMN`"
        case "missing":
            return "this is required. Add it"
        case "model_type" | "dict_type":
            return "expected indented `key: value` lines here, with a space after each colon"
        case "tuple_type":
            return "expected a list here, such as [a, b]"
        case "too_long":
            return f"at most {details['ctx']['max_length']} may be given here, and there are more. Merge or remove some"
        case "float_parsing":
            return "expected a plain number with a decimal point, such as 0.5"
        case "int_parsing" | "int_from_float":
            return "expected a whole number in digits alone, with no unit or separator"
        case "string_type":
            return "expected one name or value here, not a list or `key: value` lines"
        case "too_short" if details["input"]:  # its items have faults of their own, which are told
            return ""
        case _:
            return details["msg"].removeprefix("Value error, ").replace("Input should", "this should")


def _keys_at(model: type[BaseModel], location: tuple[str, ...]) -> list[str]:
    for part in location:
        if part in model.model_fields:
            model = next(_models_in(model.model_fields[part].annotation), model)
    return [field.alias or name for name, field in model.model_fields.items()]


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)
