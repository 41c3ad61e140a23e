"""The JSON Schema of `audit.yaml`, for editors. It follows from the models; rules between keys are the loader's."""

import json
from pathlib import Path
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from empath_audit.settings import typed
from empath_audit.settings.columns import GroupColumn, as_list
from empath_audit.settings.model import Settings
from empath_audit.settings.scales import NAMED, Scale
from empath_audit.settings.sections.limits import BARE

#: What `generate` returns, as package data. `empath init` copies it.
SCHEMA = Path(__file__).with_name("audit.schema.json")

_NUMERAL = r"[-+−]?[0-9_]*[.,]?[0-9]*([eE][-+]?[0-9]+)?"


def generate() -> str:
    schema = Settings.model_json_schema(ref_template="#/definitions/{model}", schema_generator=_AsTyped)
    schema["definitions"] = schema.pop("$defs")
    head = {"$schema": "http://json-schema.org/draft-07/schema#"}  # the draft that every YAML editor knows
    return json.dumps(head | schema | {"title": "Empath Audit settings"}, indent=1, ensure_ascii=False) + "\n"


def _either(*options: JsonSchemaValue) -> JsonSchemaValue:
    flat = [one for option in options for one in (option["anyOf"] if set(option) == {"anyOf"} else [option])]
    return {"anyOf": [one for at, one in enumerate(flat) if one not in flat[:at]]}


def _text(pattern: str) -> JsonSchemaValue:
    return {"type": "string", "pattern": f"^(?:{pattern})$"}


def _any_case(*words: str, between: str = "") -> JsonSchemaValue:
    """A schema's patterns take no flags."""
    letters = ([f"[{c}{c.upper()}]" if c.isalpha() else "[-_ ]" if c == "_" else c for c in word] for word in words)
    return _text("|".join(map(between.join, letters)))


class _AsTyped(GenerateJsonSchema):
    """The loader takes every value as text, whereas an editor has already made a number of `007`."""

    def str_schema(self, schema: core_schema.StringSchema) -> JsonSchemaValue:
        return {"type": ["string", "number", "boolean"]}

    def bool_schema(self, schema: core_schema.BoolSchema) -> JsonSchemaValue:
        words = _any_case("true", "false", "yes", "no", "on", "off", "t", "f", "y", "n", "1", "0")
        return _either({"type": "boolean"}, {"enum": [0, 1]}, words)

    def int_schema(self, schema: core_schema.IntSchema) -> JsonSchemaValue:
        return _either(super().int_schema(schema), _text(r"[-+]?[0-9_]+(\.0+)?"))

    def float_schema(self, schema: core_schema.FloatSchema) -> JsonSchemaValue:
        return _either(super().float_schema(schema), _text(_NUMERAL))

    def tuple_schema(self, schema: core_schema.TupleSchema) -> JsonSchemaValue:
        array = super().tuple_schema(schema)
        item = array.pop("prefixItems", [None])[0] or array["items"]
        return array | {"items": _or_word_null(item)}

    def dict_schema(self, schema: core_schema.DictSchema) -> JsonSchemaValue:
        values = self.generate_inner(schema["values_schema"])
        keys = self.generate_inner(schema["keys_schema"]).get("enum")
        if GroupColumn.__name__ not in values.get("$ref", ""):  # a blank leaves a key out, but never a group
            values = _either(values, {"type": "null"})
        named = {"properties": dict.fromkeys(keys, values), "additionalProperties": False} if keys else {}
        most = {"maxProperties": schema["max_length"]} if "max_length" in schema else {}
        return {"type": "object", "additionalProperties": values} | named | most

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        """A key with nothing after it is a key left out."""
        field = _either(self.generate_inner(schema["schema"]), {"type": "null"})
        default = self.encode_default(schema.get("default"))
        return field if default in (None, []) or isinstance(default, dict) else field | {"default": default}

    def function_before_schema(self, schema: core_schema.BeforeValidatorFunctionSchema) -> JsonSchemaValue:
        full, function = super().function_before_schema(schema), schema["function"]["function"]
        if function is as_list:
            return _either(full, full["items"])
        if function is typed.AS_SHARE.func:
            return _either(full, _text(r"[-+−]?[0-9.,]+\s*%"))
        return full

    def literal_schema(self, schema: core_schema.LiteralSchema) -> JsonSchemaValue:
        return {"enum": list(schema["expected"])}

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        model, full = schema["cls"], super().model_schema(schema)
        del full["title"]
        if model is Settings:  # a wide log of ratings maps its columns under `constructs`
            full["required"].remove("columns")
            full["anyOf"] = [{"required": ["columns"]}, {"required": ["constructs"]}]
            full["properties"]["columns"] = _or_blank(full["properties"]["columns"])
            share = _without(full["properties"]["max_bad_share"], "description", "default")
            limits = full["properties"]["limits"]["anyOf"][0]
            limits["properties"] = dict.fromkeys(BARE, _either(share, limits["additionalProperties"]))
        if model is GroupColumn:  # its name is by default the attribute's
            del full["required"]
        if model is Scale:
            return _either(full, {"enum": list(NAMED)}, _any_case(*NAMED, between="-?"))
        if model.bare:
            return _either(full, _without(full["properties"][model.bare], "description", "default"))
        return full

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def _or_word_null(item: JsonSchemaValue) -> JsonSchemaValue:
    """In a list, `null` is the word."""
    return item | {"type": [*item["type"], "null"]} if isinstance(item.get("type"), list) else item


def _or_blank(field: JsonSchemaValue) -> JsonSchemaValue:
    return _either(_without(field, "description"), {"type": "null"}) | {"description": field["description"]}


def _without(schema: JsonSchemaValue, *keys: str) -> JsonSchemaValue:
    return {key: value for key, value in schema.items() if key not in keys}
