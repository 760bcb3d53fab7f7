"""Taggers, against CRFsuite."""

import sys
from collections.abc import Iterator
from pathlib import Path

from datasets import PUBLIC, dataset
from evaluator import chunk_f1
from results import Row
from sides import OURS, SSVM, TEMPLATE, THEIRS, Races, splits, stored, trainers
from timing import Contender, alternate

PYTHON = Path("build/crfsuite/bin/python")
CRFSUITE = [PYTHON, "tests/benchmarks/peers/crfsuite_chunker.py", TEMPLATE]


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
        ours = trainers(path, f"data.template={TEMPLATE}", *problem, f"solver.tolerance={tolerance}")[0]
        ours.run()
        if stored("primal") <= objective:
            break
    yield Row.of(
        "conll2000, a CRF on one thread",
        "CRFsuite, L-BFGS",
        [peer],
        [ours],
        f"{stored('primal'):.7g} / {objective:.7g}",
    )


def sparse_crf() -> Iterator[Row]:
    """sklearn-crfsuite's tutorial, on one thread. Its generated stand-in is that of CoNLL-2000."""
    if not PYTHON.exists() or (PUBLIC and not Path(PUBLIC, "conll2002").exists()):
        return
    path, test = splits("conll2002" if PUBLIC else "conll2000")
    script = "tests/benchmarks/peers/tag_with_dicts.py"
    peer = Contender([PYTHON, script, "sklearn_crfsuite", path, test], times_itself=True)
    ours = Contender([sys.executable, script, "ssvm", path, test], times_itself=True)
    alternate(peer, ours, enough_seconds=20)
    figures = []
    for side in ours, peer:
        first_line, tags = side.output.split("\n", 1)
        _, added, size, status = first_line.split()
        f1 = chunk_f1(tags, test.read_text())
        figures.append(f"{status}, F1 {f1:.2f}, {float(added):.0f} MB added, a file of {int(size) / 1e6:.2f} MB")
    yield Row.of("conll2002, a sparse CRF in Python", "sklearn-crfsuite", [peer], [ours], " / ".join(figures))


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


RACES: Races = {
    "crfsuite-perceptron": against_perceptron,
    "crfsuite-crf": crf_against_crfsuite,
    "crfsuite-sparse": sparse_crf,
    "stream": stream,
}
