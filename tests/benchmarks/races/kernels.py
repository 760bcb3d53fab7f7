"""Kernel machines, and their grids."""

import json
import shlex
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import datasets
from datasets import FOLDER, dataset
from evaluator import Gaussian, read
from results import Row
from sides import (
    LABELS,
    OURS,
    SSVM,
    THEIRS,
    Races,
    against_itself,
    gaps,
    last_number,
    on_cores,
    sets,
    shares_right,
    splits,
    trainers,
)
from timing import Contender, alternate

GRIDS = ("satimage", 1000), ("satimage", 4000), ("letter", 1000), ("letter", 5000), ("usps", 1000), ("usps", 3000)
ONEDAL = Path("build/onedal/bin/python")


def against_onedal(work: str, files: Callable[[], list[Path]], gamma: float, c: float, *ways: str) -> Iterator[Row]:
    """The fits alone, both in Python and on the same arrays."""
    if not ONEDAL.exists():
        return
    script = ["-B", "tests/benchmarks/peers/fit_on_arrays.py"]
    peer = Contender([ONEDAL, *script, "onedal", *files(), gamma, c], times_itself=True)
    python = ["env", "PYTHONPATH=build/python", sys.executable]
    ours = {way: Contender([*python, *script, way, *files(), gamma, c], times_itself=True) for way in ways}
    alternate(peer, *ours.values())
    for way, own in ours.items():
        result = "{:.2%} / {:.2%} right".format(*(float(side.output.split()[1]) for side in (own, peer)))
        title = {"ovo": ", one-vs-one", "joint": ", jointly"}[way] if len(ways) > 1 else ""
        yield Row.of(f"{work}, rbf{title}", "oneDAL", [peer], [own], result)


def pictures() -> list[Path]:
    return [datasets.fashion(10_000), datasets.fashion(2000, "test")]


def pictures_of_two_classes() -> list[Path]:
    return list(map(datasets.two_classes, pictures()))


def predictors(test: Path) -> tuple[Contender, list[Contender]]:
    return Contender(["svm-predict", test, THEIRS, LABELS]), on_cores("predict", OURS, test)


def accuracies(test: Path) -> str:
    peer, ours = predictors(test)
    peer.run()
    return shares_right(ours[1].run(), test)


def binary_against_libsvm(name: str, gamma: float, c: float) -> Iterator[Row]:
    path, test = dataset(name), dataset(name, "test")
    if len(set(read(path).heads)) > 2:
        path, test = datasets.two_classes(path), datasets.two_classes(test)
    peer = Contender(["svm-train", "-g", gamma, "-c", c, "-m", 1000, path, THEIRS])
    dual = -last_number("obj =", peer.run())
    primal = Gaussian.of_libsvm(THEIRS).objective(read(path), c, gamma)
    gap = 1 - dual / primal
    ours = trainers(path, "kernel.name=rbf", f"kernel.gamma={gamma}", f"objective.c={c}", f"solver.tolerance={gap}")
    alternate(peer, *ours)
    result = gaps(Gaussian.of_ssvm(OURS).objective(read(path), c, gamma), primal, gap)
    yield Row.of(f"{name}, binary rbf, training", "LIBSVM", [peer], ours, result)
    peer, ours = predictors(test)
    alternate(peer, *ours)
    yield Row.of(f"{name}, binary rbf, prediction", "LIBSVM", [peer], ours, accuracies(test))


def multiclass_against_libsvm(name: str, gamma: float, c: float) -> Iterator[Row]:
    """The joint machine solves another problem, so all are compared by accuracy."""
    peer = Contender(["svm-train", "-g", gamma, "-c", c, "-m", 1000, dataset(name), THEIRS])
    problem = "features.name=multiclass", "kernel.name=rbf", f"kernel.gamma={gamma}", f"objective.c={c}"
    for learner, title in ("one-vs-one", "one-vs-one"), ("svm", "jointly"):
        ours = trainers(dataset(name), *problem, f"learner.name={learner}")
        alternate(peer, *ours)
        yield Row.of(f"{name}, rbf, {title}", "LIBSVM", [peer], ours, accuracies(dataset(name, "test")))


def usual_grid(name: str, rows: int) -> Iterator[Row]:
    """The 110 values of C and γ of LIBSVM's grid.py, on three folds and one thread. We also fit all the rows."""
    data, results = datasets.sample(dataset(name), rows), FOLDER / "grid"
    cs, gammas = (",".join(str(2.0**power) for power in powers) for powers in (range(-5, 16, 2), range(-15, 4, 2)))
    theirs = Contender(
        ["env", "OMP_NUM_THREADS=1", sys.executable, "tests/benchmarks/peers/libsvm_grid.py", data, cs, gammas]
    )
    experiment = FOLDER / "grid.ini"
    grid = f"[kernel]\nname = rbf\ngamma = {gammas}\n[objective]\nc = {cs}\n"
    experiment.write_text(f"[data]\ntrain = {data.resolve()}\n{grid}[evaluation]\nfolds = 3\n")
    for learner, title in ("one-vs-one", "one-vs-one"), ("svm", "jointly"):
        run = shlex.join(
            map(str, [SSVM, "run", experiment, "--out", results, "--threads", 1, *sets(f"learner.name={learner}")])
        )
        ours = Contender(["sh", "-c", f"rm -rf {shlex.quote(str(results))}; {run}"])
        alternate(theirs, ours)
        trials = json.loads(Contender([SSVM, "show", results, "--format", "json"]).run())
        converged = sum(trial["status"] == "converged" and not trial.get("stopped_folds") for trial in trials)
        errors = (
            f"least error {min(trial['metrics']['cv']['error'] for trial in trials):.2%} / {float(theirs.output):.2%}"
        )
        yield Row.of(
            f"{name}, {rows:,} rows, the usual grid, {title}",
            "LIBSVM",
            [theirs],
            [ours],
            f"{converged} of {len(trials)} converged; {errors}",
        )


def kernel_chain() -> Iterator[Row]:
    problem = "kernel.gamma=0.025", "objective.intercept=none", "solver.tolerance=0.01"
    return against_itself("ocr, rbf chain", "linear", dataset("ocr"), "kernel.name=linear", "kernel.name=rbf", *problem)


def hopeless_fit() -> Iterator[Row]:
    """How soon it gives up. The default γ would scale the rows, so this is LIBSVM's, one over the features."""
    work, path = "raw amounts, polynomial kernel", datasets.raw_amounts()
    kernel = "kernel.name=polynomial", "kernel.gamma=0.2"
    return against_itself(work, "scaled", path, "data.scale=standard", "data.scale=none", *kernel)


RACES: Races = {
    "libsvm-a9a": partial(binary_against_libsvm, "a9a", 1 / 123, 1),
    "libsvm-usps": partial(binary_against_libsvm, "usps", 1 / 128, 8),
    "libsvm-multiclass-letter": partial(multiclass_against_libsvm, "letter", 8, 16),
    "libsvm-multiclass-usps": partial(multiclass_against_libsvm, "usps", 1 / 128, 8),
    "onedal-fashion-two": partial(against_onedal, "fashion, two classes", pictures_of_two_classes, 0.02, 10, "joint"),
    "onedal-fashion-ten": partial(against_onedal, "fashion, ten classes", pictures, 0.02, 10, "ovo", "joint"),
    "onedal-usps": partial(against_onedal, "usps", partial(splits, "usps"), 1 / 128, 8, "ovo", "joint"),
    "onedal-letter": partial(against_onedal, "letter", partial(splits, "letter"), 8, 16, "ovo", "joint"),
    "onedal-a9a": partial(against_onedal, "a9a", partial(splits, "a9a"), 1 / 123, 1, "joint"),
    **{f"grid-{name}-{rows}": partial(usual_grid, name, rows) for name, rows in GRIDS},
    "hopeless": hopeless_fit,
    "kernel-chain": kernel_chain,
}
