"""YAML as people type it. Every value stays text until a setting gives it a type, so `no`, `NA` and `007` are safe."""

import io
import re
from pathlib import Path
from typing import Any

import yaml

from empath_audit import progress
from empath_audit.errors import SettingsError
from empath_audit.settings.encodings import ASSUMED, encoding_of
from empath_audit.settings.typed import BACKSLASH
from empath_audit.settings.yaml.loader import Loader, MixedIndentError

MAX_BYTES = 1_000_000  # of the file, and of its text once aliases are expanded
MAX_DEPTH = 12
MAX_VALUES = 100_000  # aliases can expand a small file without bound

Lines = dict[tuple[str, ...], int]

_FENCED = re.compile(r"\s*```\w*[ \t]*(\n.*\n)```\s*", re.DOTALL)
_UNSEEN_AT_LINE_START = re.compile(r"^[\ufeff\u200b\u200e\u200f]+", re.MULTILINE)
_CURLY_QUOTED = re.compile(r"[“„]([^“”„]*)[”“\"]|‘([^‘]*)[’']")
_CLOSED_LATER = re.compile(r"[^\]}]*[”“’]")
_BULLET = re.compile(r"\s*(?:[•·–—]\s+|[-–](?=[^\s\d.]))(.+)")
_CURLY = "curly quotes do not hold a value together in YAML. Use straight ones, as in 'a, b'."
_WINDOWS_PATH = re.compile(r'^"[A-Za-z]:\\\w|\b[A-Z]:(?:\\n\w*)*\\[^\Wn]')


def read_yaml(path: Path, *, prose: bool = False) -> tuple[dict[str, Any], Lines]:
    """A file's mapping, and the line of each key in it. In `prose`, words that YAML would drop are refused."""
    converter = _Converter(path, _text(path), prose)
    try:
        documents = [node for node in yaml.compose_all(converter.text, Loader) if node.value]
    except RecursionError:
        raise converter.too_large() from None
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        raise converter.error(mark.line if mark else 0, _cause(error, converter.text)) from None
    except yaml.reader.ReaderError as error:
        raise converter.error(
            converter.text.count("\n", 0, error.position),
            f"it holds the control character U+{error.character:04X}. Delete it, or save the file as UTF-8 text.",
        ) from None
    if len(documents) > 1:
        raise converter.error(
            documents[1].start_mark.line, "a line of --- has begun a second document. Remove that line."
        )
    if not documents or not isinstance(documents[0], yaml.MappingNode):
        raise SettingsError(
            f"{path}: expected `key: value` lines. `empath init LOG` writes settings to start from, and "
            "`empath init --declarations` declarations."
        )
    return converter.value(documents[0], ()), converter.lines


def _text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise SettingsError(f"{path}: cannot be read ({error.strerror}). Check the path.") from None
    if len(content) > MAX_BYTES:
        raise SettingsError(f"{path}: over {MAX_BYTES:,} bytes, which is too large for settings. Is it the log?")
    if content.startswith((b"{\\rtf", b"PK\x03\x04")):
        raise SettingsError(f"{path}: this is a word processor's document. Save it as plain UTF-8 text.")
    if not (encoding := encoding_of(content)):
        raise SettingsError(f"{path}: this is not a text file. Save it as plain UTF-8 text.")
    if encoding == "cp1252":
        progress.warn_once(f"{path.name}: {ASSUMED}")
    text = io.TextIOWrapper(io.BytesIO(content), encoding).read()
    text = _UNSEEN_AT_LINE_START.sub("", text).removesuffix("\x1a")
    fenced = _FENCED.fullmatch(text)
    return "\n" * text.count("\n", 0, fenced.start(1)) + fenced[1] if fenced else text


def _cause(error: yaml.MarkedYAMLError, text: str) -> str:
    if isinstance(error, MixedIndentError):
        return "the file is indented with both tabs and spaces, which leaves its nesting open. Use only spaces."
    if "double-quoted" in (error.context or "") and "escape" in (error.problem or ""):
        return BACKSLASH
    line = text.split("\n")[error.problem_mark.line :][:1] if error.problem_mark else []
    if re.search("[“”„‘]", "".join(line)):
        return _CURLY
    return (
        f"this is not valid YAML ({error.problem}). Check the indentation, and put 'single quotes' around a value "
        "that holds : # \\ or starts with % * [ {."
    )


class _Converter:
    """From YAML's nodes to plain values, noting the line of each key."""

    def __init__(self, path: Path, text: str, prose: bool) -> None:
        self.path, self.text, self.prose = path, text, prose
        self.lines: Lines = {}
        self.count = self.characters = 0

    def error(self, line_from_zero: int, cause: str) -> SettingsError:
        return SettingsError(f"{self.path}, line {line_from_zero + 1}: {cause}")

    def too_large(self) -> SettingsError:
        return SettingsError(
            f"{self.path}: nested over {MAX_DEPTH} levels deep, or over {MAX_VALUES:,} values or {MAX_BYTES:,} "
            "characters once its aliases are expanded. Check its aliases."
        )

    def value(self, node: yaml.Node, place: tuple[str, ...], *, inline: bool = False) -> Any:
        self.count += 1
        self.characters += len(node.value) if isinstance(node, yaml.ScalarNode) else 0
        if len(place) > MAX_DEPTH or self.count > MAX_VALUES or self.characters > MAX_BYTES:
            raise self.too_large()
        if isinstance(node, yaml.SequenceNode):
            inline = bool(node.flow_style)
            self.lines |= {(*place, str(at)): item.start_mark.line + 1 for at, item in enumerate(node.value)}
            return [self.value(item, (*place, str(at)), inline=inline) for at, item in enumerate(node.value)]
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, place)
        assert isinstance(node, yaml.ScalarNode)
        self._refuse_lost_text(node)
        # The system's name identifies its workspace, so it stays exactly as typed.
        return node.value if node.style or place == ("system",) else self._plain(node, inline)

    def _refuse_lost_text(self, node: yaml.ScalarNode) -> None:
        """YAML reads `Policy #12 applies` as `Policy`, `#N/A` as nothing, and the `\\n` of `"C:\\new"` as a break."""
        line, typed = node.start_mark.line, self.text[node.start_mark.index : node.end_mark.index]
        if node.style == '"' and _WINDOWS_PATH.search(typed):
            raise self.error(line, BACKSLASH)
        if self.prose and typed.startswith("!") and not typed.startswith("!!"):
            raise self.error(line, "YAML drops a first word that starts with !. Put the answer in 'single quotes'.")
        dropped = r"[^\S\n]#[^\W_]" if self.prose and node.value else r"[^\S\n]+#(?i:n/a)\b"
        if (
            not node.style
            and (self.prose or not node.value)
            and re.compile(dropped).match(self.text, node.end_mark.index)
        ):
            raise self.error(
                node.end_mark.line,
                "YAML drops the text from # onwards. Put the value in 'single quotes', or, if that is a comment, "
                "put a space after the #.",
            )

    def _plain(self, node: yaml.ScalarNode, inline: bool) -> str | list[str]:
        """A word processor's bullets make a list, and its quotes are quotes."""
        start, end = node.start_mark, node.end_mark
        if not inline and node.value and not self.text[start.index - start.column : start.index].strip():
            typed = [line for line in self.text[start.index - start.column : end.index].split("\n") if line.strip()]
            items = [item[1].strip() for line in typed if (item := _BULLET.fullmatch(line))]
            if len(items) == len(typed) and (len(items) > 1 or not node.value.startswith("-")):
                return list(map(_unquoted, items))
            if len(typed) > 1 and all(line.lstrip().startswith("-") for line in typed):
                raise self.error(
                    start.line, "these lines would be read as one value. Put a space after each list dash."
                )
        text = _unquoted(node.value)
        if inline and re.fullmatch("[“„][^“”]*|‘[^’]*", text) and _CLOSED_LATER.match(self.text, end.index):
            raise self.error(start.line, _CURLY)
        return text

    def _mapping(self, node: yaml.MappingNode, place: tuple[str, ...]) -> dict[str, Any]:
        own: dict[str, Any] = {}
        inherited: dict[str, Any] = {}
        for key_node, value_node in node.value:
            key, line = key_node.value, key_node.start_mark.line
            if not isinstance(key, str):
                raise self.error(line, "a key must be a plain name. Put it in quotes.")
            key = key if key_node.style else _unquoted(key)
            if key in own:
                raise self.error(line, f"'{key}' is given twice. Keep one.")
            if node.flow_style and not self.prose and not re.compile(r"\s*:").match(self.text, key_node.end_mark.index):
                raise self.error(
                    line,
                    "between { and }, each comma starts a new `key: value`. Put a space after each colon, write 0.5 "
                    "and not 0,5, and put 'single quotes' around a value that holds a comma.",
                )
            self.lines[(*place, key)] = line + 1
            value = self.value(value_node, (*place, key), inline=bool(node.flow_style))
            if key == "<<" and isinstance(value, dict):
                inherited = value
            elif not _is_blank(value_node, place):
                own[key] = value
        return inherited | own


def _unquoted(text: str) -> str:
    quoted = _CURLY_QUOTED.fullmatch(text)
    return quoted[1] or quoted[2] or "" if quoted else text


def _is_blank(node: yaml.Node, place: tuple[str, ...]) -> bool:
    """A key with nothing after it is a key left out, except where leaving it out would drop a group or a label."""
    blank = isinstance(node, yaml.ScalarNode) and not node.style and node.value in ("", "~", "null")
    return blank and place[-1:] not in (("groups",), ("values",))
