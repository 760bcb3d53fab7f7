"""fit_on_arrays.py TOOL TRAIN TEST GAMMA C: prints the seconds of an rbf fit in Python, and its accuracy.

TOOL is onedal, which gets single precision since it is fastest so, or one of ssvm's multiclass strategies.
"""

import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.datasets import load_svmlight_files


def machine_of(tool: str, gamma: float, c: float) -> Any:
    if tool == "onedal":
        from sklearnex.svm import SVC

        return SVC(C=c, gamma=gamma, cache_size=1000)
    import ssvm

    return ssvm.SVC(c, kernel="rbf", gamma=gamma, multi_class=tool)


def arrays_of(train: str, test: str) -> list[np.ndarray]:
    kept = Path(f"{train}.npz")
    if not kept.exists():
        x, y, test_x, test_y = load_svmlight_files([train, test], dtype=np.float32)
        np.savez(kept, x.toarray(), y, test_x.toarray(), test_y)
    return list(np.load(kept).values())


def main(tool: str, train: str, test: str, gamma: str, c: str) -> None:
    x, y, test_x, test_y = arrays_of(train, test)
    machine = machine_of(tool, float(gamma), float(c))
    machine.fit(x[:300], y[:300])  # loads the libraries
    start = time.perf_counter()
    machine.fit(x, y)
    print(time.perf_counter() - start, machine.score(test_x, test_y))


if __name__ == "__main__":
    main(*sys.argv[1:])
