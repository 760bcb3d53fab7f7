"""membrane_patches.py SLICES.npz FOLDER: writes patches of micrographs as graphs of pixels, for slack-or-margin.ini.

Slack rescaling is affordable only on small graphs, so each is 16 × 16 pixels. A pixel has five Gaussian blurs, and an
edge a constant and a contrast.
"""

import sys
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter

SIDE = 16
TRAINING_SLICES = 20

slices, folder = np.load(sys.argv[1]), Path(sys.argv[2])
blurs = np.stack([gaussian_filter(slices["images"].astype(float), (0, width, width)) for width in (0, 1, 2, 4, 8)], -1)
training = blurs[:TRAINING_SLICES]
features = (blurs - training.mean(axis=(0, 1, 2))) / training.std(axis=(0, 1, 2))
labels = slices["labels"] > 0
pixels = np.arange(SIDE * SIDE).reshape(SIDE, SIDE)
ends = np.r_[pixels[:, :-1].ravel(), pixels[:-1].ravel()], np.r_[pixels[:, 1:].ravel(), pixels[1:].ravel()]
random = np.random.default_rng(0)

folder.mkdir(parents=True, exist_ok=True)
for split, chosen in (
    ("train", np.arange(TRAINING_SLICES)),
    ("test", np.arange(TRAINING_SLICES, len(labels)).repeat(20)),
):
    with (folder / f"{split}.txt").open("w") as nodes, (folder / f"{split}.edges").open("w") as edges:
        for qid, number in enumerate(chosen, 1):
            top, left = random.integers(labels.shape[1] - SIDE, size=2)
            patch = np.s_[number, top : top + SIDE, left : left + SIDE]
            rows = features[patch].reshape(SIDE * SIDE, -1)
            for label, row in zip(labels[patch].ravel(), rows, strict=True):
                print(int(label), f"qid:{qid}", *(f"{k}:{value:.4g}" for k, value in enumerate(row, 1)), file=nodes)
            squares = ((rows[ends[0]] - rows[ends[1]]) ** 2).sum(axis=1)
            for first, second, contrast in zip(*ends, np.exp(-squares / (2 * squares.mean())), strict=True):
                print(qid, first, second, f"1:1 2:{contrast:.4g}", file=edges)
