"""Tests an oracle, a loss or a whole structure before training trusts it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._base import Machine
from ._estimators import StructuredSVM
from ._structure import SEARCHES, Structure

EXAMPLES = 10
WEIGHTS = 30  # for each


class Check(NamedTuple):
    verdict: str  # ok, sampled, UNTRIED, FAILED or skipped, as `ssvm plugin check` has them
    claim: str
    detail: str

    def __str__(self) -> str:
        return f"{self.verdict:<8}{self.claim}\n        " + self.detail.replace("\n", "\n        ")


class Rivals:
    """The core never sees a structure's outputs. So its searches are held against each other's answers under other
    weights, and against all outputs if it can list them, as outputs(x)."""

    def __init__(self, structure: Structure, e: int, goals: list[str], random: np.random.Generator) -> None:
        self.e = e
        self.weights = [self._random_weights(structure, random) for _ in range(WEIGHTS)]
        self.answers = {goal: [structure.search(goal, e, w.copy()) for w in self.weights] for goal in goals}
        listed = structure.model.outputs(structure.X[e]) if hasattr(structure.model, "outputs") else ()
        self.outputs = [*(y for goal in goals for y in self.answers[goal]), structure.Y[e], *listed]
        differences = [structure.difference(e, y) for y in self.outputs]
        self.losses = np.array([loss for loss, _, _ in differences])
        self.leads = np.array(
            [[values @ (w if at is None else w[at]) for _, at, values in differences] for w in self.weights]
        )

    def _random_weights(self, structure: Structure, random: np.random.Generator) -> NDArray[Any]:
        """Of many sizes. Half favour the truth, as trained ones do."""
        indices, values = structure.truths[self.e]
        w = random.normal(size=structure.dimension)
        length = np.linalg.norm(values) or 1
        w[indices] += random.integers(2) * 3 * values / length
        return np.asarray(w * 10 ** random.uniform(-1.5, 1) / length)

    def counter_example(self, goal: str) -> str | None:
        worth = {"best": self.leads, "margin": self.losses + self.leads, "slack": self.losses * (1 + self.leads)}[goal]
        first = list(self.answers).index(goal) * WEIGHTS
        for k, row in enumerate(worth):
            own, best = row[first + k], row.argmax()
            if not own >= row[best] - 1e-8 * (1 + abs(row[best])):
                answer, rival = self.outputs[first + k], self.outputs[best]
                return (
                    f"example {self.e}: it returned {answer!r}, worth {own:.9g}, but {rival!r} is worth {row[best]:.9g}"
                )
        return None


def check_structure(structure: Structure, is_exact: bool) -> Iterator[Check]:
    searches = {"best": "inference"} | {goal: name for goal, name in SEARCHES.items() if hasattr(structure.model, name)}
    random = np.random.default_rng(0)
    chosen = random.permutation(len(structure.X))[:EXAMPLES].tolist()
    cases = [Rivals(structure, e, list(searches), random) for e in chosen]
    has_rivals = any(case.leads.any() for case in cases)
    held = "UNTRIED" if not has_rivals else "ok" if hasattr(structure.model, "outputs") else "sampled"

    def verdict(claim: str, faults: list[str | None], is_binding: bool = True) -> Check:
        fault = next(filter(None, faults), None)
        if fault is None:
            return Check(held, claim, f"{len(cases) * WEIGHTS} cases")
        return Check("FAILED" if is_binding else "skipped", claim, fault)

    def loss_fault(case: Rivals) -> str | None:
        own, least = structure.difference(case.e, structure.Y[case.e])[0], case.losses.min()
        return None if own == 0 and least >= 0 else f"example {case.e}: the truth costs {own}, and an output {least}"

    yield verdict("loss: the truth costs 0, and no output less", [loss_fault(case) for case in cases])
    for goal, name in searches.items():
        target = "best output" if goal == "best" else f"most violated output under {goal} rescaling"
        yield verdict(f"{name} finds the {target}", [case.counter_example(goal) for case in cases], is_exact)


def check(estimator: Any, X: Any, y: Any) -> list[Check]:
    """Takes an estimator, or a structure by itself. Raises AssertionError, with counter-examples, if a check fails."""
    if not isinstance(estimator, Machine):
        estimator = StructuredSVM(estimator)
    if estimator._callbacks().features is not None:
        checks = list(check_structure(Structure(estimator.features, X, y), estimator.exact))
    else:
        problem = estimator._pose(X, y)
        checks = [Check(*texts) for texts in _core.check(problem.plugins, problem.data, problem.assignments)]
    if faults := [str(result) for result in checks if result.verdict in ("FAILED", "UNTRIED")]:
        raise AssertionError("\n".join(faults))
    return checks
