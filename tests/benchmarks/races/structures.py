"""Structured outputs, under both rescalings."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import datasets
from datasets import dataset
from evaluator import Linear, read
from results import Row
from sides import (
    BASE,
    CORES,
    GAP,
    OURS,
    TEMPLATE,
    THEIRS,
    Races,
    against_itself,
    checked_gap,
    gaps,
    last_number,
    stored,
    trainers,
)
from timing import Contender, alternate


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


def f1_of_one_example() -> Iterator[Row]:
    path = datasets.as_one_example(datasets.sample(dataset("a9a"), 2000))
    shared = "features.name=subset", "objective.c=0.01"
    return against_itself(
        "2,000 rows of a9a as one example, f1", "hamming", path, "loss.name=hamming", "loss.name=f1", *shared
    )


def long_chains(length: int) -> Iterator[Row]:
    work, path = f"chains of {length:,}, exact slack", datasets.long_chains(length)
    return against_itself(work, "margin", path, "objective.rescaling=margin", "objective.rescaling=slack")


RACES: Races = {
    "dlib-0.1": partial(against_dlib, 0.1),
    "dlib-1": partial(against_dlib, 1),
    "slack": slack_against_margin,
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
}
