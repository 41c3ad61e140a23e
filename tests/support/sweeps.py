"""A sweep runs in `make test-slow`, but for a few of its cases."""

import pytest


def slow_but(cases, *quick):
    assert all(case in cases for case in quick)
    return [
        case if case in quick else pytest.param(*case if isinstance(case, tuple) else [case], marks=pytest.mark.slow)
        for case in cases
    ]
