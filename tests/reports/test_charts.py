"""Axes and marks, read back from the SVG."""

from itertools import pairwise
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from empath_audit.reports.charts.canvas import Canvas, marker, ticks
from empath_audit.reports.charts.svg import Pen


def drawn(canvas, tag):
    return list(ElementTree.fromstring(canvas.svg()).iter(f"{{http://www.w3.org/2000/svg}}{tag}"))


@pytest.fixture
def canvas():
    canvas = Canvas(130, 120, left=20, top=10, right=10, bottom=10)
    canvas.x_span, canvas.y_span = (0, 1), (0, 50)
    return canvas


@pytest.mark.parametrize(
    ("low", "high", "unit", "whole", "labels"),
    [
        (0, 1, "share", False, "0% 20% 40% 60% 80% 100%"),
        (0.31, 0.42, "share", False, "30% 32.5% 35% 37.5% 40% 42.5%"),
        (0, 0.3, "number", False, "0 0.1 0.2 0.3"),
        (0, 2, "number", True, "0 1 2"),
        (0, 11, "number", True, "0 5 10 15"),
    ],
)
def test_ticks_are_round(low, high, unit, whole, labels):
    assert [label for _, label in ticks(low, high, unit, whole=whole)] == labels.split()


@given(st.integers(-(10**6), 10**6), st.integers(0, 10**6), st.integers(-6, 3), st.booleans())
def test_a_few_even_ticks_enclose_any_values(start, length, power, whole):
    low, high = start * 10.0**power, (start + length) * 10.0**power
    places = [at for at, _ in ticks(low, high, "number", whole=whole)]
    step = places[1] - places[0]
    assert places[0] <= low + step / 1e6 and high - step / 1e6 <= places[-1] and len(places) <= 7
    assert [after - before for before, after in pairwise(places)] == pytest.approx([step] * (len(places) - 1))


def test_a_marker_lies_at_its_values(canvas):
    canvas.plot([0.25, None], [10, 20], marker("human"))
    assert [(own.get("cx"), own.get("cy")) for own in drawn(canvas, "circle")] == [("45", "90")]


def test_a_line_breaks_where_a_value_is_missing(canvas):
    canvas.plot([0, 0.1, 0.2, 0.3, 1], [0, 50, float("nan"), 25, 25], Pen("black"))
    assert [own.get("d") for own in drawn(canvas, "path")] == ["M20 110L30 10M50 60L120 60"]


def test_a_label_stays_text(canvas):
    canvas.text(0, 0, "</text><script>&\x00$x$")
    assert [own.text for own in drawn(canvas, "text")] == ["</text><script>& $x$"]
