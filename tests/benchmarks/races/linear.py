"""Linear models of classes, label sets and numbers."""

import sys
from collections.abc import Iterator
from functools import partial

import datasets
from datasets import dataset
from evaluator import Linear, read
from results import Row
from sides import (
    GAP,
    LABELS,
    OURS,
    SSVM,
    THEIRS,
    Races,
    against_itself,
    gaps,
    last_number,
    shares_right,
    stored,
    trainers,
)
from timing import Contender, alternate


def against_liblinear(name: str) -> Iterator[Row]:
    path = dataset(name)
    # Its tolerance is not a gap: take the loosest that brings the gap within ours.
    for epsilon in (0.1, 0.05, 0.02, 0.01, 0.005, 0.002, 0.001):
        peer = Contender(["liblinear-train", "-s", 4, "-e", epsilon, path, THEIRS])
        dual = -last_number("Objective value =", peer.run())
        primal = Linear.of_liblinear(THEIRS).objective(read(path), 1)
        if (gap := 1 - dual / primal) <= GAP:
            break
    ours = trainers(path, "features.name=multiclass", "objective.intercept=none", f"solver.tolerance={gap}")
    alternate(peer, *ours)
    result = gaps(Linear.of_ssvm(OURS).objective(read(path), 1), primal, gap)
    yield Row.of(f"{name}, multiclass", "LIBLINEAR", [peer], ours, result)


def against_fastest_liblinear(name: str) -> Iterator[Row]:
    """Each side has its defaults. The peer's solvers minimise other objectives, so they are compared by accuracy."""
    path, test = dataset(name), dataset(name, "test")
    solvers = {solver: Contender(["liblinear-train", "-q", "-s", solver, path, THEIRS]) for solver in (1, 2, 4)}
    for contender in solvers.values():
        contender.run()
    fastest = min(solvers, key=lambda solver: solvers[solver].seconds)
    ours = trainers(path)
    alternate(solvers[fastest], *ours)
    solvers[fastest].run()
    Contender(["liblinear-predict", test, THEIRS, LABELS]).run()
    result = shares_right(Contender([SSVM, "predict", OURS, test]).run(), test)
    yield Row.of(f"{name}, linear", f"LIBLINEAR, -s {fastest}", [solvers[fastest]], ours, result)


def label_sets(name: str) -> Iterator[Row]:
    """The peer's time is that of its fits alone, one for each label."""
    path = dataset(name)
    script = "tests/benchmarks/peers/one_for_each_label.py"
    peer = Contender([sys.executable, "-B", script, path, 0.1], times_itself=True)
    objective = float(peer.run().split()[1])
    ours = trainers(path, "features.name=multilabel", "objective.c=0.1")
    alternate(*ours)
    yield Row.of(f"{name}, label sets", "LIBLINEAR", [peer], ours, f"{stored('primal'):.7g} / {objective:.7g}")


def many_classes() -> Iterator[Row]:
    """The peer has its own tolerance. Each side's bound shows how near the other has come."""
    path = datasets.many_classes()
    peer = Contender(["liblinear-train", "-s", 4, "-B", 1, path, THEIRS])
    ours = trainers(path)[1]
    alternate(peer, ours)
    THEIRS.unlink()
    duals = stored("dual"), -last_number("Objective value =", peer.output)
    yield Row.of("10,000 classes", "LIBLINEAR", [peer], [ours], "duals {:.7g} / {:.7g}".format(*duals))


def near_origin() -> Iterator[Row]:
    if datasets.PUBLIC:
        tasks = "features.name=regression", "features.name=multiclass"
        yield from against_itself("abalone, as classes", "as numbers", dataset("abalone"), *tasks)


def free_intercept() -> Iterator[Row]:
    work, path = "regression on 320,000 rows", datasets.many_targets()
    return against_itself(
        work, "regularized intercept", path, "objective.intercept=regularized", "objective.intercept=free"
    )


RACES: Races = {
    **{f"liblinear-{name}": partial(against_liblinear, name) for name in ("letter", "usps", "news20")},
    **{f"linear-{name}": partial(against_fastest_liblinear, name) for name in ("letter", "usps", "news20", "a9a")},
    "classes": many_classes,
    "near-origin": near_origin,
    **{f"label-sets-{name}": partial(label_sets, name) for name in ("bibtex", "delicious")},
    "regression": free_intercept,
}
