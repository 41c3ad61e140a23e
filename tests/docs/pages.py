"""The README and the manual as blocks, commands, links and anchors."""

import re
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
_MANUAL = ROOT.glob("docs/**/*.md")
PAGES = ["README.md", "examples/README.md", *sorted(path.relative_to(ROOT).as_posix() for path in _MANUAL)]
FRONT_PAGE = "docs/README.md"
WALK_THROUGHS = [page for page in PAGES if page.startswith("docs/walk-throughs/")]


@dataclass(frozen=True)
class Block:
    place: str
    language: str
    text: str

    def commands(self):
        """Each shell command, and the output that the page shows for it. Only `console` blocks show any."""
        text = self.text.replace("\\\n", "")
        if self.language == "console":
            return [tuple(part.partition("\n")[::2]) for part in re.split(r"(?m)^\$ ", text)[1:]]
        return [(line, "") for line in map(str.strip, text.splitlines()) if line and not line.startswith("#")]


def _tokens(page):
    return MarkdownIt("commonmark").enable("table").parse((ROOT / page).read_text(encoding="utf-8"))


def _inline(page):
    return [child for token in _tokens(page) for child in token.children or ()]


def blocks(page):
    found = [token for token in _tokens(page) if token.type in ("fence", "code_block")]
    return [Block(f"{page}:{token.map[0] + 1}", token.info.strip(), token.content) for token in found]


def quoted(page):
    """What stands in backticks within a sentence or a table."""
    return [token.content for token in _inline(page) if token.type == "code_inline"]


def quotations(page):
    """The text of each block quote, on one line."""
    tokens = _tokens(page)
    starts = [at for at, token in enumerate(tokens) if token.type == "blockquote_open"]
    return [tokens[at + 2].content.replace("\n", " ") for at in starts]


def linked_files(page):
    paths = ((ROOT / page).parent / link.partition("#")[0] for link in relative_links(page))
    return {path.resolve().relative_to(ROOT.resolve()).as_posix() for path in paths}


def relative_links(page):
    targets = [token.attrGet("href") or token.attrGet("src") for token in _inline(page)]
    return [target for target in targets if target and not re.match(r"\w+:", target)]


def anchors(page):
    """As GitHub makes them from headings."""
    tokens = _tokens(page)
    headings = [tokens[at + 1].content for at, token in enumerate(tokens) if token.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}
