"""Newton's method with step halving, for convex losses whose callers solve for the step in their own way."""

from collections.abc import Callable

from empath_audit.stats.arrays import Floats

_STEPS, _HALVINGS, _NOISE = 100, 30, 1e-12


def descend(
    at: Floats,
    judge: Callable[[Floats], tuple[float, Floats]],
    direction: Callable[[Floats, Floats], tuple[Floats, Floats] | None],
    settled: float,
) -> tuple[Floats, Floats | None]:
    """Where it got to, and the step that was too small to take there. That is None if it did not converge.

    `judge` gives the loss at a point, and the rows' fitted values. From the point and those values, `direction` gives
    the gradient and the step to subtract, or None to give up. It has converged once their product is under `settled`.
    """
    loss, fitted = judge(at)
    for _ in range(_STEPS):
        if (found := direction(at, fitted)) is None:
            break
        gradient, step = found
        if (gradient * step).sum() < settled:
            return at, step
        for _ in range(_HALVINGS):
            lower, fitted = judge(at - step)
            if lower <= loss * (1 + _NOISE):
                break
            step /= 2
        else:
            break
        at, loss = at - step, lower
    return at, None
