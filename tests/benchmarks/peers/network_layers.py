"""network_layers.py TAGS: times forward and backward on one batch, by plain CRF layers and by ours, and prints JSON.

The scores are those of a network in mid-training, which gets most tags right.
"""

import json
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import torch

import ssvm.jax
import ssvm.torch

BATCH, TAGS = 32, int(sys.argv[1])
JAX_LOSSES: dict[str, Callable[..., Any]] = {
    "crf": ssvm.jax.log_loss,
    "softmax-margin": partial(ssvm.jax.log_loss, loss="hamming"),
    "margin": ssvm.jax.hinge,
    "slack": partial(ssvm.jax.hinge, rescaling="slack"),
}


def plain_torch(layer: Any, scores: Any, tags: Any, mask: Any) -> Any:
    forward = layer.start_transitions + scores[:, 0]
    for row, is_real in zip(scores.unbind(1)[1:], mask.unbind(1)[1:], strict=True):
        reached = torch.logsumexp(forward[:, :, None] + layer.transitions, 1) + row
        forward = torch.where(is_real[:, None], reached, forward)
    last = tags.gather(1, mask.sum(1, keepdim=True) - 1)[:, 0]
    true = (scores.gather(2, tags[..., None])[..., 0] * mask).sum(1)
    true = true + (layer.transitions[tags[:, :-1], tags[:, 1:]] * mask[:, 1:]).sum(1)
    true = true + layer.start_transitions[tags[:, 0]] + layer.end_transitions[last]
    return (torch.logsumexp(forward + layer.end_transitions, 1) - true).mean()


def plain_jax(scores: Any, pairs: Any, start: Any, end: Any, tags: Any, mask: Any) -> Any:
    def step(forward: Any, position: tuple[Any, Any]) -> tuple[Any, None]:
        row, is_real = position
        reached = jax.nn.logsumexp(forward[:, :, None] + pairs, 1) + row
        return jnp.where(is_real[:, None], reached, forward), None

    forward, _ = jax.lax.scan(step, start + scores[:, 0], (scores.swapaxes(0, 1)[1:], mask.T[1:]))
    last = tags[jnp.arange(BATCH), mask.sum(1) - 1]
    true = (jnp.take_along_axis(scores, tags[..., None], 2)[..., 0] * mask).sum(1)
    true += (pairs[tags[:, :-1], tags[:, 1:]] * mask[:, 1:]).sum(1) + start[tags[:, 0]] + end[last]
    return (jax.nn.logsumexp(forward + end, 1) - true).mean()


def ours_in_jax(kind: str, scores: Any, pairs: Any, start: Any, end: Any, tags: Any, mask: Any) -> Any:
    return JAX_LOSSES[kind](scores, pairs, tags, start=start, end=end, mask=mask, reduction="mean")


def torch_step(kind: str | None, arrays: list[Any]) -> Callable[[], float]:
    scores, pairs, start, end, tags, mask = map(torch.from_numpy, arrays)
    layer = ssvm.torch.Chain(TAGS, kind or "crf")
    layer.load_state_dict({"transitions": pairs, "start_transitions": start, "end_transitions": end})
    inputs = scores.requires_grad_(), *layer.parameters()

    def step() -> float:
        loss = layer(scores, tags, mask) if kind else plain_torch(layer, scores, tags, mask)
        torch.autograd.grad(loss, inputs)
        return float(loss.item())

    return step


def jax_step(kind: str | None, arrays: list[Any]) -> Callable[[], float]:
    function = jax.jit(jax.value_and_grad(partial(ours_in_jax, kind) if kind else plain_jax, (0, 1, 2, 3)))
    inputs = list(map(jnp.asarray, arrays))
    return lambda: float(jax.block_until_ready(function(*inputs))[0])


def median_seconds(step: Callable[[], float]) -> float:
    times = []
    for _ in range(30):
        start = time.perf_counter()
        step()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def main() -> None:
    random = np.random.default_rng(0)
    lengths = random.integers(5, 46, size=BATCH)
    tags = random.integers(TAGS, size=(BATCH, lengths.max()))
    scores = random.normal(size=(*tags.shape, TAGS)) + 4 * np.eye(TAGS)[tags]
    weights = [0.5 * random.normal(size=shape) for shape in ((TAGS, TAGS), TAGS, TAGS)]
    arrays: list[Any] = [table.astype(np.float32) for table in (scores, *weights)]
    arrays += [tags, np.arange(tags.shape[1]) < lengths[:, None]]
    makers = {"PyTorch": torch_step, "JAX": jax_step}
    steps = {
        f"{name} {kind or 'plain'}": make(kind, arrays) for name, make in makers.items() for kind in (None, *JAX_LOSSES)
    }
    values = {name: step() for name, step in steps.items()}
    for name in "PyTorch plain", "JAX plain", "JAX crf":
        assert abs(values[name] / values["PyTorch crf"] - 1) < 1e-4, values
    turns = [{name: median_seconds(step) for name, step in steps.items()} for _ in range(5)]
    print(json.dumps({name: [turn[name] for turn in turns] for name in steps}))


main()
