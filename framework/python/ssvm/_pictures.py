"""Pictures as graphs of pixels."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray


@lru_cache(maxsize=4)
def edges_of_grid(height: int, width: int, neighbours: int) -> NDArray[Any]:
    """To the right, downward, and then along the two diagonals."""
    pixels = np.arange(height * width).reshape(height, width)
    ends = [(pixels[:, :-1], pixels[:, 1:]), (pixels[:-1], pixels[1:])]
    if neighbours == 8:
        ends += [(pixels[:-1, :-1], pixels[1:, 1:]), (pixels[:-1, 1:], pixels[1:, :-1])]
    return np.concatenate([np.stack([first.ravel(), second.ravel()], axis=1) for first, second in ends])


def contrast_of(rows: NDArray[Any], edges: NDArray[Any]) -> NDArray[Any]:
    """exp(−d²/2σ²), where σ² is the mean d²."""
    differences = rows.take(edges[:, 0], axis=0) - rows.take(edges[:, 1], axis=0)
    squares = np.einsum("ij,ij->i", differences, differences)
    return np.asarray(np.exp(-squares / (2 * squares.mean())) if squares.any() else np.ones(len(edges)))


@dataclass
class Pictures:
    """Arrays of height × width × features, or of height × width."""

    graphs: list[tuple[NDArray[Any], ...]]
    shapes: list[tuple[int, ...]]

    @staticmethod
    def of(X: Any, settings: dict[str, Any]) -> "Pictures":
        neighbours = 8 if str(settings.get("features.neighbours")) == "8" else 4
        has_contrast = str(settings.get("features.contrast")).lower() != "false"
        pictures = Pictures([], [])
        for e, given in enumerate(X):
            try:
                picture = np.asarray(given, dtype=np.float64)
            except (TypeError, ValueError):
                raise TypeError(f"example {e}: expected a picture, as an array of numbers") from None
            if picture.ndim not in (2, 3) or picture.size == 0:
                raise ValueError(f"example {e}: the shape is {picture.shape}, but must be (height, width, features)")
            height, width = picture.shape[:2]
            rows, edges = picture.reshape(height * width, -1), edges_of_grid(height, width, neighbours)
            edge_rows = np.ones((len(edges), 1 + has_contrast))
            if has_contrast:
                edge_rows[:, 1] = contrast_of(rows, edges)
            pictures.graphs.append((rows, edges, edge_rows))
            pictures.shapes.append((height, width))
        return pictures

    def flattened(self, Y: Any, name: str = "its labels") -> list[NDArray[Any]]:
        if len(Y) != len(self.shapes):
            raise ValueError(f"there are {len(self.shapes)} pictures, and {name.removeprefix('its ')} for {len(Y)}")
        for e, (y, shape) in enumerate(zip(Y, self.shapes, strict=True)):
            if np.shape(y) != shape:
                raise ValueError(f"example {e}: {name} have the shape {np.shape(y)}, and the picture has {shape}")
        return [np.ravel(y) for y in Y]

    def shaped(self, e: int, by_pixel: Any) -> NDArray[Any]:
        values = np.asarray(by_pixel)
        return values.reshape(*self.shapes[e], *values.shape[1:])
