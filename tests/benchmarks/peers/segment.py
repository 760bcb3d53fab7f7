"""segment.py SLICES ORACLE: prints the seconds of a fit on 20 micrographs, its status and its accuracy on the others.

With SLICES as `blobs`, the pictures are generated.
"""

import sys
import time

import numpy as np
from scipy.ndimage import gaussian_filter

import ssvm


def blobs() -> tuple[np.ndarray, np.ndarray]:
    random = np.random.default_rng(1)
    labels = gaussian_filter(random.normal(size=(30, 128, 128)), (0, 4, 4)) > 0.04
    return labels + 2 * random.normal(size=labels.shape), labels


def main(slices: str, oracle: str) -> None:
    images, labels = blobs() if slices == "blobs" else (np.load(slices)[name] for name in ("images", "labels"))
    blurs = np.stack([gaussian_filter(images.astype(float), (0, width, width)) for width in (0, 1, 2, 4, 8)], axis=-1)
    x = (blurs - blurs[:20].mean(axis=(0, 1, 2))) / blurs[:20].std(axis=(0, 1, 2))
    y = (labels > 0).astype(int)
    model = ssvm.StructuredSVM("grid", C=0.001, oracle=oracle, settings={"solver.max_seconds": 30})
    start = time.perf_counter()
    model.fit(x[:20], y[:20])
    seconds = time.perf_counter() - start
    print(seconds, f"{model.status_}, {np.mean(model.predict(x[20:]) == y[20:]):.1%} right")


if __name__ == "__main__":
    main(*sys.argv[1:])
