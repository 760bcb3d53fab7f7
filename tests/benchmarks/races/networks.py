"""A network's last layer, against plain CRF layers in PyTorch and in JAX."""

import json
import statistics
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from results import Row
from sides import Races
from timing import Contender

PYTHON = Path("build/networks/bin/python")


def layers(tags: int) -> Iterator[Row]:
    if not PYTHON.exists():
        return
    times = json.loads(Contender([PYTHON, "-B", "tests/benchmarks/peers/network_layers.py", tags]).run())
    for framework in "PyTorch", "JAX":
        peer = Contender([], times[f"{framework} plain"])
        others = (
            f"{kind} {peer.seconds / statistics.median(times[f'{framework} {kind}']):.3g}×"
            for kind in ("softmax-margin", "margin", "slack")
        )
        ours = Contender([], times[f"{framework} crf"])
        yield Row.of(f"a CRF layer of {tags} tags", f"{framework}, plain", [peer], [ours], ", ".join(others))


RACES: Races = {f"layer-{tags}": partial(layers, tags) for tags in (9, 45)}
