"""Tests an oracle, a loss or a whole structure before training trusts it."""

from typing import Any, NamedTuple

from . import _core
from ._base import Machine
from ._estimators import StructuredSVM


class Check(NamedTuple):
    verdict: str  # ok, sampled, unsure, UNTRIED, FAILED or skipped, as `ssvm plugin check` has them
    claim: str
    detail: str

    def __str__(self) -> str:
        return f"{self.verdict:<8}{self.claim}\n        " + self.detail.replace("\n", "\n        ")


def check(estimator: Any, X: Any, y: Any) -> list[Check]:
    """Takes an estimator, or a structure by itself. Raises AssertionError, with counter-examples, if a check fails."""
    if not isinstance(estimator, Machine):
        estimator = StructuredSVM(estimator)
    problem = estimator._pose(X, y)
    checks = [Check(*texts) for texts in _core.check(problem.plugins, problem.data, problem.assignments)]
    if faults := [str(result) for result in checks if result.verdict in ("FAILED", "UNTRIED")]:
        raise AssertionError("\n".join(faults))
    return checks
