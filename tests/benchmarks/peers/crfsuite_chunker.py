"""crfsuite_chunker.py TEMPLATE DATA MODEL [ALGORITHM ITERATIONS]

Trains by ap, the averaged perceptron, and prints the seconds of the training alone. `dense` is L-BFGS with c2 = 1 and a
weight for every attribute and label, and also prints its objective. With no ALGORITHM, prints tags.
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
                name
                + "/".join(
                    [
                        rows[t + r][c] if 0 <= t + r < len(rows) else f"_{min(t + r, 0) or t + r - len(rows)}"
                        for r, c in cells
                    ]
                )
                for name, cells in rules
            ]
            for t in range(len(rows))
        ]
        yield attributes, [row[-1] for row in rows]


def main(template: str, data: str, model: str, algorithm: str = "", iterations: str = "") -> None:
    if algorithm:
        is_dense = algorithm == "dense"
        every = {"feature.possible_states": True, "feature.possible_transitions": True}
        options = every if is_dense else {"max_iterations": int(iterations)}
        trainer = pycrfsuite.Trainer("lbfgs" if is_dense else algorithm, options, verbose=False)
        for attributes, tags in sentences(Path(template), Path(data)):
            trainer.append(attributes, tags)
        start = time.perf_counter()
        trainer.train(model)
        print(time.perf_counter() - start, trainer.logparser.last_iteration["loss"])
        return
    tagger = pycrfsuite.Tagger()
    tagger.open(model)
    for attributes, _ in sentences(Path(template), Path(data)):
        print(*tagger.tag(attributes), sep="\n", end="\n\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
