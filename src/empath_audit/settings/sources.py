"""Where the rows come from."""

import codecs
import re
from typing import Annotated, Any, Literal, Self
from urllib.parse import unquote

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from empath_audit.settings.columns import Name, Place, SettingsModel, as_list
from empath_audit.settings.typed import AS_KEYWORD
from empath_audit.text import fold_name

VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)\}")
_SECRET_PARAMETER = re.compile(r"(password|passwd|pwd|secret|token|private_key|credentials_base64)=[^&;]", re.I)


def scheme_of(path: str) -> str:
    """Blank for a local path."""
    return match[1] if (match := re.match(r"([\w+]{2,})://", path)) else ""


def may_hold_secret(path: str) -> bool:
    return bool(scheme_of(path)) and not re.fullmatch(r"\w+://[\w.-]+(/.*)?", path)


def _without_secrets(paths: tuple[str, ...]) -> tuple[str, ...]:
    """Messages quote paths, so one that may hold a secret must get no further."""
    if any(map(may_hold_secret, paths)):
        raise ValueError("a path is local, or scheme://bucket/prefix with no credentials. For a database, give `url`")
    return paths


Paths = Annotated[tuple[Place, ...], BeforeValidator(as_list), AfterValidator(_without_secrets)]


#: Keys that say where rows lie, and when they are looked at. They stay out of the settings' hash and of what is stored.
PLACE_KEYS = {"path", "url", "table", "cursor", "look_back_days", "full_check_days"}


class Source(SettingsModel):
    bare = "path"

    path: Paths = Field(default=(), description="Files, folders or globs, relative to the settings file, or s3://...")
    url: Name | None = Field(default=None, description="Of a database, as ${DATABASE_URL}.")
    table: Name | None = Field(default=None, description="The table or view at `url`, named as in SQL.")
    cursor: Name | None = Field(default=None, description="The table's column that rises as rows are added.")
    look_back_days: int | None = Field(
        default=None, ge=1, le=3650, description="Nights look for changes in a table's rows only so long after reading."
    )
    full_check_days: int = Field(
        default=7, ge=1, le=3650, description="With `look_back_days`: how often a night checks the whole table."
    )
    mode: Annotated[Literal["append", "snapshot"], AS_KEYWORD] = Field(
        default="append", description="With snapshot, the source is the whole truth: a row that leaves it is withdrawn."
    )
    tables: dict[Name, Paths] = Field(default={}, description="Side tables for the query, by name.")
    query: str | None = Field(
        default=None, description="One DuckDB select over `log` and the side tables, which are all text."
    )
    expectations: Place | None = Field(default=None, description="Your own Great Expectations suite, as JSON.")
    encoding: str | None = Field(default=None, description="Of text files, if not UTF-8, UTF-16 or Windows-1252.")
    delimiter: str | None = Field(default=None, description="Of CSV files, if it cannot be told from the header.")
    decimal: Literal[".", ","] | None = Field(
        default=None, description="The decimal mark, if the numbers leave it open."
    )
    sheet: Name | None = Field(default=None, description="Of xlsx files, if several hold the mapped columns.")
    header: Annotated[tuple[Name, ...], BeforeValidator(as_list)] = Field(
        default=(), description="The name of every column, in order, for files that have no header."
    )
    records: Name | None = Field(
        default=None, description="A list in each record: its items are the rows, with the record's other fields."
    )

    @model_validator(mode="before")
    @classmethod
    def _white_space_as_word(cls, given: Any) -> Any:
        if isinstance(given, dict) and given.get("delimiter") == "\t":
            return given | {"delimiter": "tab"}  # white space would be stripped
        if isinstance(given, dict) and given.get("delimiter") == " ":
            return given | {"delimiter": "space"}
        return given

    @field_validator("url")
    @classmethod
    def _holds_no_secret(cls, url: str | None) -> str | None:
        if url is None or VARIABLE.fullmatch(url):
            return url
        if not scheme_of(url):
            raise ValueError("give a variable that holds the database's URL, as in ${DATABASE_URL}")
        typed = VARIABLE.sub("", url).partition("://")[2]
        if re.search(r":.+@", typed) or _SECRET_PARAMETER.search(unquote(typed)):
            raise ValueError(
                "a password must not be typed in the settings. Put the URL in the environment and write ${DATABASE_URL}"
            )
        return url

    @field_validator("delimiter")
    @classmethod
    def _one_character(cls, delimiter: str | None) -> str | None:
        if delimiter in ("tab", "\\t"):
            return "\t"
        if delimiter == "space":
            return " "
        if delimiter is not None and len(delimiter) != 1:
            raise ValueError("give one character, or the word tab or space")
        return delimiter

    @field_validator("header")
    @classmethod
    def _names_differ(cls, header: tuple[str, ...]) -> tuple[str, ...]:
        if len(set(map(fold_name, header))) < len(header):
            raise ValueError("two columns have one name (case and spaces do not count). Give each its own")
        return header

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str | None) -> str | None:
        try:
            return encoding and codecs.lookup(encoding).name
        except LookupError:
            raise ValueError("this is not a known encoding. Try utf-8, utf-16 or cp1252") from None

    @model_validator(mode="after")
    def _files_or_table(self) -> Self:
        if self.url and self.path:
            raise ValueError("give `path` for files or `url` for a database, not both")
        if any(given := (self.url, self.table, self.cursor)) and not all(given):
            raise ValueError("a database source needs all of `url`, `table` and `cursor`")
        if self.look_back_days and not self.url:
            raise ValueError("`look_back_days` is for a database. Take it out: unchanged files are never read again")
        if self.full_check_days != Source.model_fields["full_check_days"].default and not self.look_back_days:
            raise ValueError("`full_check_days` needs `look_back_days`. Without that, every run checks the whole table")
        return self

    @model_validator(mode="after")
    def _tables_are_used(self) -> Self:
        if self.tables and not self.query:
            raise ValueError("side tables need a query that joins them, such as: select * from log join ...")
        if any(name.lower() == "log" or name.startswith("_") for name in self.tables):
            raise ValueError("a side table cannot be named 'log' or start with '_'. Rename it")
        return self


class Sources(SettingsModel):
    decisions: Source = Field(default=Source(), description="The log: a path, or a mapping with `path` or `url`.")
    outcomes: Source | None = Field(
        default=None, description="Outcomes that arrive later, with the case id and outcome."
    )
