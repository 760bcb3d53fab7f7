"""crfsuite_chunker.py TEMPLATE DATA MODEL [ALGORITHM ITERATIONS]

Trains by lbfgs or ap, the averaged perceptron, and prints the seconds of the training alone. With no ALGORITHM, prints
tags.
"""

import re
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import pycrfsuite


def sentences(template: Path, data: Path) -> Iterator[tuple[list[list[str]], list[str]]]:
    rules = [
        (line.partition(":")[0], [(int(row), int(column)) for row, column in re.findall(r"\[(-?\d+),(\d+)\]", line)])
        for line in template.read_text().splitlines()
        if line.startswith("U")
    ]
    for block in data.read_text().strip().split("\n\n"):
        rows = [line.split() for line in block.splitlines()]
        attributes = [
            [
                name + "/".join([rows[t + r][c] if 0 <= t + r < len(rows) else "_" for r, c in cells])
                for name, cells in rules
            ]
            for t in range(len(rows))
        ]
        yield attributes, [row[-1] for row in rows]


def main(template: str, data: str, model: str, algorithm: str = "", iterations: str = "") -> None:
    if algorithm:
        trainer = pycrfsuite.Trainer(algorithm, {"max_iterations": int(iterations)}, verbose=False)
        for attributes, tags in sentences(Path(template), Path(data)):
            trainer.append(attributes, tags)
        start = time.perf_counter()
        trainer.train(model)
        print(time.perf_counter() - start)
        return
    tagger = pycrfsuite.Tagger()
    tagger.open(model)
    for attributes, _ in sentences(Path(template), Path(data)):
        print(*tagger.tag(attributes), sep="\n", end="\n\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
