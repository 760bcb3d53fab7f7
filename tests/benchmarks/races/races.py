"""Each race gives the peer its problem first, and then asks of ssvm a gap at least as small as the peer reached."""

import json
import os
import re
import shlex
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import datasets
from datasets import FOLDER, dataset
from evaluator import Gaussian, Linear, accuracy, chunk_f1, read
from results import Row
from timing import Contender, alternate

SSVM = "build/bin/ssvm"
CORES = len(os.sched_getaffinity(0))
OURS, BASE, THEIRS, LABELS = (FOLDER / name for name in ("ours.h5", "base.h5", "theirs", "labels"))
GAP = 0.001
GRIDS = ("satimage", 1000), ("satimage", 4000), ("letter", 1000), ("letter", 5000), ("usps", 1000), ("usps", 3000)
PYTHON, TEMPLATE = Path("build/crfsuite/bin/python"), "experiments/chunking.template"
ONEDAL = Path("build/onedal/bin/python")
CRFSUITE = [PYTHON, "tests/benchmarks/peers/crfsuite_chunker.py", TEMPLATE]


def sets(*settings: str) -> list[object]:
    return [word for setting in settings for word in ("--set", setting)]


def on_cores(*words: object) -> list[Contender]:
    """On one thread, and on all."""
    return [Contender([SSVM, *words, "--threads", threads]) for threads in (1, CORES)]


def trainers(data: Path, *settings: str, model: Path = OURS) -> list[Contender]:
    return on_cores("train", data, "-o", model, *sets(*settings))


def our_trial() -> dict[str, Any]:
    trials: list[dict[str, Any]] = json.loads(Contender([SSVM, "show", OURS, "--format", "json"]).run())
    return trials[0]


def stored(key: str) -> float:
    trial = our_trial()
    assert trial["status"] == "converged", trial
    return float(trial[key])


def outcome() -> str:
    trial = our_trial()
    return f"gap {trial['gap']:.2g}" + ("" if trial["status"] == "converged" else f", {trial['status']}")


def last_number(after: str, output: str) -> float:
    return float(re.findall(after + r"\s*(-?[\d.e+-]+)", output)[-1])


def checked_gap(primal: float, peers_gap: float) -> float:
    assert abs(primal / stored("primal") - 1) < 1e-8, "the evaluator disagrees with the objective that ssvm stored"
    gap = 1 - stored("dual") / primal
    assert gap <= peers_gap
    return gap


def gaps(primal: float, peers_primal: float, peers_gap: float) -> str:
    return f"{primal:.7g} (gap {checked_gap(primal, peers_gap):.2g}) / {peers_primal:.7g} (gap {peers_gap:.2g})"


def against_dlib(c: float) -> Iterator[Row]:
    path, problem = dataset("ocr"), (f"objective.c={c}", "objective.intercept=none")
    trainers(path, *problem)[1].run()
    peers = [Contender(["build/bin/dlib_chain", path, c, GAP * stored("primal"), n, THEIRS]) for n in (1, CORES)]
    log = peers[1].run()
    primal = Linear.of_dlib(THEIRS, read(path)).objective(read(path), c)
    gap = 1 - (last_number("objective:", log) - last_number("objective gap:", log)) / primal
    ours = trainers(path, *problem, f"solver.tolerance={min(gap, GAP)}")
    alternate(*peers, *ours)
    result = gaps(Linear.of_ssvm(OURS).objective(read(path), c), primal, gap)
    yield Row.of(f"ocr, margin, C = {c}", "dlib", peers, ours, result)


def slack_against_margin() -> Iterator[Row]:
    path, problem = dataset("ocr"), ("objective.c=0.1", "objective.intercept=none")
    margin, slack = trainers(path, *problem, model=BASE), trainers(path, *problem, "objective.rescaling=slack")
    alternate(*margin, *slack)
    primal = Linear.of_ssvm(OURS).objective(read(path), 0.1, slack=True)
    result = f"{primal:.7g} (gap {checked_gap(primal, GAP):.2g})"
    yield Row.of("ocr, exact slack, C = 0.1", "ssvm, margin", margin, slack, result)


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


def splits(name: str) -> list[Path]:
    return [dataset(name), dataset(name, "test")]


def pictures() -> list[Path]:
    return [datasets.fashion(10_000), datasets.fashion(2000, "test")]


def pictures_of_two_classes() -> list[Path]:
    return list(map(datasets.two_classes, pictures()))


def shares_right(our_labels: str, test: Path) -> str:
    right = [accuracy(labels, read(test)) for labels in (our_labels, LABELS.read_text())]
    return "{:.2f}% / {:.2f}% right".format(*right)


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


def against_itself(work: str, base: str, path: Path, usual: str, changed: str, *shared: str) -> Iterator[Row]:
    """The cost of one setting."""
    theirs, ours = trainers(path, usual, *shared, model=BASE), trainers(path, changed, *shared)
    alternate(theirs[1], ours[1])
    yield Row.of(work, f"ssvm, {base}", theirs[1:], ours[1:], outcome())


def slack_on_public_data(name: str, file: str, *settings: str) -> Iterator[Row]:
    if datasets.PUBLIC:
        rescalings = "objective.rescaling=margin", "objective.rescaling=slack"
        yield from against_itself(f"{name}, exact slack", "margin", Path(datasets.PUBLIC, file), *rescalings, *settings)


def slack_on_items(name: str, file: str, *settings: str) -> Iterator[Row]:
    return slack_on_public_data(name, file, "objective.c=0.1", *settings)


def slack_on_graphs() -> Iterator[Row]:
    edges = f"data.train_edges={datasets.PUBLIC}/webkb/train.edges.gz"
    return slack_on_public_data("webkb", "webkb/train.txt.gz", edges, "objective.c=0.01")


def segmentation() -> Iterator[Row]:
    """The fits alone, in Python."""
    slices = Path(datasets.PUBLIC, "membranes/slices.npz") if datasets.PUBLIC else "blobs"
    script = ["env", "PYTHONPATH=build/python", sys.executable, "-B", "tests/benchmarks/peers/segment.py", slices]
    messages, cuts = (Contender([*script, oracle], times_itself=True) for oracle in ("message-passing", "auto"))
    alternate(messages, cuts)
    result = " / ".join(side.output.split(maxsplit=1)[1].strip() for side in (cuts, messages))
    yield Row.of("membranes, by graph cuts", "ssvm, message passing", [messages], [cuts], result)


def relaxation(work: str, nodes: Path, edges: Path, c: float) -> Iterator[Row]:
    """Against the time in which the oracle alone stops short."""
    ways = "objective.relaxation=none", "objective.relaxation=auto"
    shared = f"data.train_edges={edges}", f"objective.c={c}"
    return against_itself(f"{work}, LP-relaxed", "not relaxed", nodes, *ways, *shared)


def snakes() -> Iterator[Row]:
    if datasets.PUBLIC:
        folder = Path(datasets.PUBLIC, "snakes")
        yield from relaxation("snakes", folder / "train.txt.gz", folder / "train.edges.gz", 0.1)


def superpixels(classes: int) -> Iterator[Row]:
    return relaxation(f"superpixels of {classes} classes", *datasets.superpixels(classes), 0.1)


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


def f1_of_one_example() -> Iterator[Row]:
    path = datasets.as_one_example(datasets.sample(dataset("a9a"), 2000))
    shared = "features.name=subset", "objective.c=0.01"
    return against_itself(
        "2,000 rows of a9a as one example, f1", "hamming", path, "loss.name=hamming", "loss.name=f1", *shared
    )


def kernel_chain() -> Iterator[Row]:
    problem = "kernel.gamma=0.025", "objective.intercept=none", "solver.tolerance=0.01"
    return against_itself("ocr, rbf chain", "linear", dataset("ocr"), "kernel.name=linear", "kernel.name=rbf", *problem)


def near_origin() -> Iterator[Row]:
    if datasets.PUBLIC:
        tasks = "features.name=regression", "features.name=multiclass"
        yield from against_itself("abalone, as classes", "as numbers", dataset("abalone"), *tasks)


def hopeless_fit() -> Iterator[Row]:
    """How soon it gives up. The default γ would scale the rows, so this is LIBSVM's, one over the features."""
    work, path = "raw amounts, polynomial kernel", datasets.raw_amounts()
    kernel = "kernel.name=polynomial", "kernel.gamma=0.2"
    return against_itself(work, "scaled", path, "data.scale=standard", "data.scale=none", *kernel)


def long_chains(length: int) -> Iterator[Row]:
    work, path = f"chains of {length:,}, exact slack", datasets.long_chains(length)
    return against_itself(work, "margin", path, "objective.rescaling=margin", "objective.rescaling=slack")


def free_intercept() -> Iterator[Row]:
    work, path = "regression on 320,000 rows", datasets.many_targets()
    return against_itself(
        work, "regularized intercept", path, "objective.intercept=regularized", "objective.intercept=free"
    )


def chunkers(path: Path) -> list[Contender]:
    return trainers(path, "data.format=conll", f"data.template={TEMPLATE}", "objective.c=0.1", "solver.tolerance=0.05")


def against_perceptron() -> Iterator[Row]:
    """Against the peer's training alone, stopped as soon as it scores 93.5."""
    if not PYTHON.exists():
        return
    path, test = splits("conll2000")
    for count in (4, 6, 8, 10, 15):
        peer = Contender([*CRFSUITE, path, THEIRS, "ap", count], times_itself=True)
        peer.run()
        peers_f1 = chunk_f1(Contender([*CRFSUITE, test, THEIRS]).run(), test.read_text())
        if peers_f1 >= 93.5:
            break
    ours = chunkers(path)
    alternate(peer, *ours)
    f1 = chunk_f1(Contender([SSVM, "predict", OURS, test]).run(), test.read_text())
    result = f"F1 {f1:.2f} / {peers_f1:.2f}; our training alone takes {stored('train_seconds'):.2g} s"
    yield Row.of("conll2000, chunking", "CRFsuite, perceptron", [peer], ours, result)


def crf_against_crfsuite() -> Iterator[Row]:
    """The same features and objective. The peer ends by its own rule, and we must then be at least as low."""
    if not PYTHON.exists():
        return
    path = dataset("conll2000")
    peer = Contender([*CRFSUITE, path, THEIRS, "dense"], times_itself=True)
    objective = float(peer.run().split()[1]) / 2
    problem = "learner.name=crf", "objective.c=0.5", "objective.intercept=none", "features.scheme=none"
    for tolerance in (1e-3, 1e-4, 1e-5, 1e-6, 1e-7):
        ours = trainers(path, f"data.template={TEMPLATE}", *problem, f"solver.tolerance={tolerance}")[1]
        ours.run()
        if stored("primal") <= objective:
            break
    yield Row.of("conll2000, a CRF", "CRFsuite, L-BFGS", [peer], [ours], f"{stored('primal'):.7g} / {objective:.7g}")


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


def stream() -> Iterator[Row]:
    """Ours is called through a pipe. The peer's size and speed do not depend on how far it was trained."""
    if not PYTHON.exists():
        return
    path, test = dataset("conll2000"), dataset("conll2000", "test")
    Contender([*CRFSUITE, path, THEIRS, "lbfgs", 3]).run()
    chunkers(path)[1].run()
    peer = Contender([*CRFSUITE, test, THEIRS])
    ours = Contender([PYTHON, "tests/benchmarks/peers/one_at_a_time.py", test, SSVM, "predict", OURS, "-"])
    alternate(peer, ours)
    sizes = " / ".join(f"{model.stat().st_size / 1e6:.1f}" for model in (OURS, THEIRS))
    result = f"{1000 * float(ours.output):.2f} ms a sentence; models of {sizes} MB"
    yield Row.of("conll2000, tagging a stream", "CRFsuite", [peer], [ours], result)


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


RACES: dict[str, Callable[[], Iterator[Row]]] = {
    "dlib-0.1": partial(against_dlib, 0.1),
    "dlib-1": partial(against_dlib, 1),
    "slack": slack_against_margin,
    **{f"liblinear-{name}": partial(against_liblinear, name) for name in ("letter", "usps", "news20")},
    **{f"linear-{name}": partial(against_fastest_liblinear, name) for name in ("letter", "usps", "news20", "a9a")},
    **{f"long-{length}": partial(long_chains, length) for length in (100, 1000, 10000)},
    "slack-second-order": partial(
        slack_on_items, "ocr's small fold, second order", "ocr/fold0.txt.gz", "features.order=2"
    ),
    "slack-graphs": slack_on_graphs,
    "membranes": segmentation,
    "snakes": snakes,
    **{f"superpixels-{classes}": partial(superpixels, classes) for classes in (5, 21)},
    "slack-segments": partial(
        slack_on_items,
        "1,000 sentences as segments",
        "conll2000/train.txt.gz",
        "features.name=segments",
        f"data.template={TEMPLATE}",
        "data.limit=1000",
    ),
    "slack-grammar": partial(
        slack_on_items, "1,000 short trees", "gum/train.ptb.gz", "data.max_length=10", "data.limit=1000"
    ),
    "slack-alignment": partial(slack_on_items, "100 alignments", "homstrad/train.afa.gz", "data.limit=100"),
    "f1": f1_of_one_example,
    "classes": many_classes,
    "near-origin": near_origin,
    **{f"label-sets-{name}": partial(label_sets, name) for name in ("bibtex", "delicious")},
    "regression": free_intercept,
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
    **{f"halving-{name}": partial(halving, name, 3000) for name in ("satimage", "letter")},
    "hopeless": hopeless_fit,
    "kernel-chain": kernel_chain,
    "kernel-sweep": kernel_sweep,
    "crfsuite-perceptron": against_perceptron,
    "crfsuite-crf": crf_against_crfsuite,
    "stream": stream,
    "sweep": sweep,
    "growth-ocr": partial(growth, "ocr", "chain"),
    "growth-news20": partial(growth, "news20", "multiclass"),
    "growth-regression": growth_of_regression,
    "ranks": ranks,
    "python": from_python,
}
