"""What sweeps, more data, more processes and Python cost."""

import json
import shlex
import sys
from collections.abc import Iterator
from functools import partial

import datasets
from datasets import FOLDER, dataset
from results import Row
from sides import (
    OURS,
    SSVM,
    Races,
    on_cores,
    outcome,
    sets,
    stored,
    trainers,
)
from timing import Contender, alternate


def halving(name: str, rows: int) -> Iterator[Row]:
    experiment, data = FOLDER / "halving.ini", datasets.sample(dataset(name), rows)
    grid = "[kernel]\nname = rbf\ngamma = 2^-15 .. 2^3 x 4\n[objective]\nc = 2^-5 .. 2^15 x 4\n"
    experiment.write_text(f"[data]\ntrain = {data.name}\n{grid}[learner]\nname = one-vs-one\n[evaluation]\nfolds = 3\n")
    sides, errors = [], []
    for search in "halving", "grid":
        words = [SSVM, "run", experiment, "--out", FOLDER / search, *sets(f"evaluation.search={search}")]
        sides.append(Contender(["sh", "-c", 'rm -rf "$0" && exec "$@"', FOLDER / search, *words]))
        sides[-1].run()
        best = json.loads(Contender([SSVM, "show", FOLDER / search, "--best", "--format", "json"]).run())[0]
        errors.append(best["metrics"]["cv"]["error"])
    result = "least error {:.2%} / {:.2%}".format(*errors)
    yield Row.of(f"{name}, {rows:,} rows, halving", "ssvm, the whole grid", sides[1:], sides[:1], result)


def sweep() -> Iterator[Row]:
    experiment = FOLDER / "sweep.ini"
    grid = "[objective]\nc = 0.01, 0.1\nrescaling = margin, slack\n[evaluation]\nfolds = 3\n"
    experiment.write_text(f"[data]\ntrain = {dataset('ocr').name}\n{grid}")
    one, every = on_cores("run", experiment, "--out", FOLDER / "sweep")
    for contender in (one, every):
        contender.command = ["sh", "-c", 'rm -rf "$0" && exec "$@"', FOLDER / "sweep", *contender.command]
    alternate(one, every)
    yield Row.of("ocr, a sweep of 16 fits", "ssvm, one thread", [one], [every], "")


def kernel_sweep() -> Iterator[Row]:
    """Against the same 24 fits, each in a process of its own and predicting the rows that it leaves out."""
    path, values = dataset("usps"), (1, 4, 16, 64)
    kernel = sets("kernel.name=rbf", "kernel.gamma=0.0078125")
    (FOLDER / "kernels.ini").write_text(f"[data]\ntrain = {path.name}\n[evaluation]\nfolds = 5\n")
    grid = sets("objective.c=" + ",".join(map(str, values)))
    words = [SSVM, "run", FOLDER / "kernels.ini", "--out", FOLDER / "sweep", *kernel, *grid]
    together = Contender(["sh", "-c", 'rm -rf "$0" && exec "$@"', FOLDER / "sweep", *words])
    parts: list[list[object]] = [[path]]
    parts += [[train, *sets(f"data.test={test}")] for train, test in datasets.folds(path, 5)]
    fits = ([SSVM, "train", *part, "-o", OURS, *kernel, *sets(f"objective.c={c}")] for c in values for part in parts)
    apart = Contender(["sh", "-c", " && ".join(shlex.join(map(str, fit)) for fit in fits)])
    alternate(apart, together)
    yield Row.of("usps, an rbf sweep of 24 fits", "ssvm, apart", [apart], [together], "")


def growth(name: str, features: str) -> Iterator[Row]:
    path = dataset(name)
    problem = f"features.name={features}", "objective.risk=mean", "objective.c=1000"
    small, large = trainers(path, *problem), trainers(datasets.ten_times(path), *problem)
    alternate(*small, *large)
    yield Row.of(f"{name}, ten times the examples", "ssvm, the original", small, large, "")


def growth_of_regression() -> Iterator[Row]:
    path = datasets.many_targets()
    small, large = trainers(datasets.sample(path, 40_000)), trainers(path)
    alternate(*small, *large)
    yield Row.of("regression, eight times the rows", "ssvm, 40,000 rows", small, large, outcome())


def ranks() -> Iterator[Row]:
    """Trying every labelling of a chain makes a costly oracle."""
    settings = "oracle.name=enumerate", "solver.name=one-slack", "objective.c=0.01", "solver.tolerance=0.01"
    mpirun = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "--mca", "pml", "ob1"]
    mpirun += ["--mca", "btl", "self,vader", "--mca", "oob_tcp_if_include", "lo"]
    alone = trainers(datasets.short_sequences(), *settings)[0]
    one, two = (Contender([*mpirun, "-n", count, *alone.command]) for count in (1, 2))
    alternate(one, two)
    yield Row.of("a costly oracle on two MPI ranks", "ssvm, one rank", [one], [two], f"gap {stored('gap'):.2g}")


def from_python() -> Iterator[Row]:
    def figure(*words: object) -> float:
        script = "tests/benchmarks/peers/from_python.py"
        return float(Contender(["env", "PYTHONPATH=build/python", sys.executable, "-B", script, *words]).run())

    program = trainers(dataset("usps"))[1]
    alternate(program)
    ours = Contender([], [figure("fit", dataset("usps"))])
    figures = figure("copies"), figure("one_row", dataset("usps")), *map(figure, ("oracle", "items", "structure"))
    result = "{:.2f} copies; {:.0f} µs a row; {:.1f}, {:.1f} and {:.1f} µs a callback".format(*figures)
    yield Row.of("usps, a fit in Python", "ssvm, the program", [program], [ours], result)


RACES: Races = {
    **{f"halving-{name}": partial(halving, name, 3000) for name in ("satimage", "letter")},
    "kernel-sweep": kernel_sweep,
    "sweep": sweep,
    "growth-ocr": partial(growth, "ocr", "chain"),
    "growth-news20": partial(growth, "news20", "multiclass"),
    "growth-regression": growth_of_regression,
    "ranks": ranks,
    "python": from_python,
}
