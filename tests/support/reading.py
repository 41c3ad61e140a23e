"""How long a report is, as a reader meets it in Chromium."""

import subprocess

#: Words of any element that is on show, the charts' labels too. A word counts if any part of it is on the screen.
_WORDS = """(firstScreen) => {
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), range = document.createRange();
    let words = 0;
    for (let node; node = walker.nextNode();) {
        if (node.parentElement.closest("style, #appendix")) continue;
        for (const word of node.data.matchAll(/\\S+/g)) {
            range.setStart(node, word.index); range.setEnd(node, word.index + word[0].length);
            const box = range.getBoundingClientRect();
            words += box.width > 0 && (!firstScreen || box.top < innerHeight);
        }
    }
    return words;
}"""


def printed(page, path, paper="A4"):
    """The text of each page."""
    page.pdf(path=path, format=paper)
    done = subprocess.run(["pdftotext", "-layout", path, "-"], capture_output=True, text=True, check=True)
    return [" ".join(text.split()) for text in done.stdout.split("\f")[:-1]]


def lengths(page, path):
    """Words on the first screen, words before the appendix, and printed pages."""
    return page.evaluate(_WORDS, True), page.evaluate(_WORDS, False), len(printed(page, path))
