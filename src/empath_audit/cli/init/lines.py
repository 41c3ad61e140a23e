"""Commented lines of YAML, in which a log's names and labels stay text."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence

from empath_audit.cli.init.profiles import Profile


def scalar(text: str) -> str:
    plain = re.fullmatch(r"\w[\w./*=-]*( [\w./*-]+)*", text) and text.lower() != "null"
    return text if plain else json.dumps(text, ensure_ascii=not text.isprintable())


def inline(texts: Iterable[str]) -> str:
    return ", ".join(map(scalar, texts))


def inline_names(columns: Iterable[Profile]) -> str:
    return inline(column.name for column in columns)


def line(text: str, comment: str) -> str:
    return f"{text:<44} # {comment}"


def decide(text: str, question: str, choices: Sequence[str] = ()) -> str:
    return line(text, f"DECIDE: {question}" + (f". Candidates: {inline(choices)}" if choices else ""))


def entry(indent: str, key: str, column: Profile, comment: str, details: list[tuple[str, str]]) -> Iterator[str]:
    """`details` are its further keys, each with a comment."""
    first = f"{indent}{key}:" + ("" if details else f" {scalar(column.name)}")
    yield line(first, comment) if comment else first
    if details:
        yield f"{indent}  name: {scalar(column.name)}"
    yield from (line(f"{indent}  {text}", said) for text, said in details)
