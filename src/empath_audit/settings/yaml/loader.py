"""PyYAML's loader, taking a tab or a no-break space for the space that it looks like."""

import re

import yaml

NO_BREAK = "\u00a0\u202f"
_NUMBERED = re.compile(rf"(?<=[^\s:])[{NO_BREAK}]#\S")  # as in Rule #12
_FIRST_TEXT_LINE = re.compile(r"[^\n]*\n(?: *\n)*(.)")


class MixedIndentError(yaml.MarkedYAMLError):
    """Nothing says how many spaces a tab stands for."""


class Loader(yaml.BaseLoader):
    """The scanner finds structure with `peek` and copies text with `prefix`, so values keep their own characters."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._text = text
        self._verbatim = False  # in a block of text that is indented with real spaces
        self._in_value = False  # where a colon and a no-break space are text, as in French
        self._indents: set[bool] = set()

    def peek(self, index: int = 0) -> str:
        at = self.pointer + index
        character: str = self.buffer[at]
        if self._verbatim or character not in f"\t{NO_BREAK}":
            return character
        is_text = (self._in_value and self.buffer[at - 1] == ":") or _NUMBERED.match(self.buffer, at)
        return character if is_text else " "

    def scan_to_next_token(self) -> None:
        super().scan_to_next_token()
        start = self.pointer
        while start and self._text[start - 1] in f" \t{NO_BREAK}":
            start -= 1
        if not self.flow_level and self._text[start - 1 : start] == "\n" and self.peek() != "\0":
            self._indents |= {character == "\t" for character in self._text[start : self.pointer]}
            if len(self._indents) > 1:
                raise MixedIndentError(problem_mark=self.get_mark())

    def scan_plain(self) -> yaml.ScalarToken:
        self._in_value = self._after_colon() if self.flow_level else not self.possible_simple_keys
        token: yaml.ScalarToken = super().scan_plain()
        self._in_value = False
        return token

    def _after_colon(self) -> bool:
        return self._text[max(self.pointer - 80, 0) : self.pointer].rstrip().endswith(":")

    def scan_block_scalar(self, style: str) -> yaml.ScalarToken:
        first = _FIRST_TEXT_LINE.match(self._text, self.pointer)
        self._verbatim = bool(first and first[1] == " ")
        token: yaml.ScalarToken = super().scan_block_scalar(style)
        self._verbatim = False
        return token
