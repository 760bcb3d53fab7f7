"""The `ssvm` command of a pip installation. It stands outside the package, whose imports take a second."""

import importlib.util
import os
import signal
import sys
from pathlib import Path


def main() -> None:
    package = importlib.util.find_spec("ssvm")
    assert package is not None and package.origin is not None
    program = Path(package.origin).with_name("bin") / "ssvm"
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # which Python ignores, and would pass on so
    os.execv(program, [str(program), *sys.argv[1:]])
