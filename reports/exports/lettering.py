"""PDF/A must embed a glyph for every character. Text that no font covers becomes a numbered mark, listed at the end."""

import html
import re
import shutil
import unicodedata
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import matplotlib as mpl
import typst
from matplotlib.ft2font import FT2Font

from empath_audit.errors import SettingsError
from empath_audit.reports.charts.canvas import NARROW, columns

_OWN = ("DejaVuSans.ttf", "DejaVuSans-Bold.ttf")  # they ship with Matplotlib; Typst brings Libertinus Serif
_SUFFIXES = (".ttf", ".otf", ".ttc", ".otc")
_DEVANAGARI = range(0x900, 0x980)  # in one of Typst's own fonts
_JOINERS = "\u200c\u200d"  # some scripts are misspelt without them
_RIGHT_TO_LEFT = "\u0590-\u08ff"


class Lettering:
    """The fonts for one PDF, gathered in `folder`, and the text that they could not print."""

    def __init__(self, fonts: Sequence[Path], folder: Path) -> None:
        own = [Path(mpl.get_data_path(), "fonts", "ttf", name) for name in _OWN]
        self._covered = set(_DEVANAGARI)
        for number, path in enumerate([*own, *(file for given in fonts for file in _font_files(given))]):
            try:
                self._covered |= FT2Font(str(path)).get_charmap().keys()
            except (OSError, RuntimeError):
                raise SettingsError(f"fonts: {path} cannot be read as a font. Name a .ttf or .otf file.") from None
            shutil.copyfile(path, folder / f"{number:04}{path.suffix.lower()}")
        self.fonts = typst.Fonts(include_system_fonts=False, font_paths=[folder])
        given = sorted({font.family for font in self.fonts.fonts() if font.path} - {"DejaVu Sans"})
        self.families = ["Libertinus Serif", *given, "DejaVu Sans"]
        self._marks: dict[str, str] = {}

    def keep_to_latin(self) -> None:
        self._covered = {code for code in self._covered if code < 0x250 or 0x2000 <= code < 0x2300 or code == 0x3A3}
        self._marks.clear()

    def marks(self) -> list[tuple[str, str]]:
        """Each mark, and the code points that it stands for."""
        return [(mark, " ".join(f"U+{ord(letter):04X}" for letter in run)) for run, mark in self._marks.items()]

    def printable(self, value: Any) -> Any:
        """Plain data with all its text made fit to print."""
        if isinstance(value, dict):
            return {key: self._svg(item) if key == "svg" else self.printable(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.printable(item) for item in value]
        return self._text(value) if isinstance(value, str) else value

    def _text(self, text: str) -> str:
        text = unicodedata.normalize("NFC", text).replace("\t", " ").replace("\r\n", "\n")
        if text.isascii() and text.isprintable():
            return text
        runs = (("".join(run), prints) for prints, run in groupby(text, self._prints))
        text = "".join(
            run if prints else self._marks.setdefault(run, f"⟦{len(self._marks) + 1}⟧") for run, prints in runs
        )
        if re.search("[A-Za-z]{2} [A-Za-z]{2}", text):  # an Arabic name must not pull the next number to its left
            text = re.sub(rf"([{_RIGHT_TO_LEFT}])(?=\W+\d)", "\\1\N{LEFT-TO-RIGHT MARK}", text)
        return text

    def _prints(self, letter: str) -> bool:
        if letter == "\n" or letter in _JOINERS:
            return True
        return ord(letter) in self._covered and unicodedata.category(letter) not in ("Cc", "Cf", "Co", "Cn")

    def _svg(self, svg: str) -> str:
        families = html.escape(", ".join(f"'{family}'" for family in self.families), quote=False).replace('"', "")

        def label(found: re.Match[str]) -> str:
            opening = re.sub(r"'Helvetica Neue'.*?sans-serif", lambda _: families, found[1])
            text = self._text(html.unescape(found[2]))
            opening = re.sub(r"([\d.]+)px", lambda size: f"{_size(text, float(size[1])):.1f}px", opening, count=1)
            return opening + html.escape(text, quote=False)

        return re.sub(r"(<text [^>]*>)([^<]*)", label, svg)


def _size(label: str, planned: float) -> float:
    """Larger than planned, as Libertinus is a small font; but a label of wide letters must still fit its panel."""
    ems = sum(0.78 if letter.isupper() or letter in "mw" else 0.47 * columns(letter) for letter in label)
    return min(planned * 1.12, (NARROW - 24) / max(ems, 1))


def _font_files(given: Path) -> list[Path]:
    found = sorted(given.rglob("*")) if given.is_dir() else [given]
    if not (fonts := [path for path in found if path.suffix.lower() in _SUFFIXES and path.is_file()]):
        raise SettingsError(f"fonts: no font at {given}. Name a .ttf, .otf or .ttc file, or a folder that holds some.")
    return fonts
