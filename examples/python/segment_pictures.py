"""Segments noisy pictures of blobs, and draws input, truth and prediction side by side: segment_pictures.py OUT.png"""

import sys

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter

import ssvm


def blobs(random: np.random.Generator) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """A colour picture of 64 × 64 × 3, and its label for each pixel."""
    labels = (gaussian_filter(random.normal(size=(64, 64)), 5) > 0.015).astype(np.int64)
    colours = np.array([[0.35, 0.45, 0.55], [0.6, 0.5, 0.4]])
    return colours[labels] + 0.2 * random.normal(size=(64, 64, 3)), labels


random = np.random.default_rng(0)
X, Y = zip(*(blobs(random) for _ in range(12)), strict=True)

model = ssvm.StructuredSVM("grid", C=0.1).fit(X[:10], Y[:10])
predictions = model.predict(X[10:])
print(f"{model.status_}, with an IoU of {model.metrics(X[10:], Y[10:])['iou']:.2f} on new pictures")

figure = Figure(figsize=(6.6, 2.4), layout="constrained")
panels = {"input": X[10].clip(0, 1), "truth": Y[10], "prediction": predictions[0]}
for axes, (title, picture) in zip(figure.subplots(1, 3), panels.items(), strict=True):
    axes.imshow(picture, cmap="cividis")
    axes.set(title=title, xticks=[], yticks=[])
figure.savefig(sys.argv[1])
