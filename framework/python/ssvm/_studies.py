"""Whole experiments, by the program itself: a plugin that crashes then takes no notebook with it."""

import json
import os
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from joblib import effective_n_jobs

from ._keys import text_of

PROGRAM = Path(__file__).with_name("bin") / "ssvm"
BAD_INPUT = 2
PathLike = str | os.PathLike[str]


def value_of(value: Any) -> str:
    """A list is an axis of the sweep. Quotes keep a comma within one value."""
    if not isinstance(value, str | os.PathLike) and hasattr(value, "__iter__"):
        return ", ".join(map(value_of, value))
    text = text_of(value)
    return f"'{text}'" if '"' in text else f'"{text}"'


def failure(status: int, messages: str) -> Exception:
    return (ValueError if status == BAD_INPUT else RuntimeError)(messages.strip())


def follow(command: list[str], verbose: bool) -> tuple[int, str]:
    """Runs the program, and returns its exit status and its messages."""
    messages = []
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        assert process.stderr is not None
        try:
            for line in process.stderr:
                messages.append(os.fsdecode(line))
                if verbose:
                    print(messages[-1], end="", file=sys.stderr)
        except KeyboardInterrupt:
            process.terminate()
            process.communicate()  # while it stores what it has
            raise
    return process.returncode, "".join(messages)


def run(
    experiment: PathLike,
    *,
    out: PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
    n_jobs: int | None = None,
    verbose: bool = False,
) -> list[dict[str, Any]]:
    """Runs the trials that the results folder lacks, writes its report, and returns results() of it."""
    command = [os.fspath(PROGRAM), "run"]
    command += [f"--set={key}={value_of(value)}" for key, value in (settings or {}).items()]
    command += [] if out is None else [f"--out={os.fspath(out)}"]
    command += [] if n_jobs is None else [f"--threads={effective_n_jobs(n_jobs)}"]
    with tempfile.TemporaryDirectory() as scratch:
        outcome = Path(scratch, "outcome")
        status, messages = follow([*command, f"--outcome={outcome}", "--", os.fspath(experiment)], verbose)
        if not outcome.exists():
            raise failure(status, messages)
        folder, *cautions = map(os.fsdecode, outcome.read_bytes().split(b"\0"))
    for caution in cautions:
        warnings.warn(caution, stacklevel=2)
    trials = results(folder)
    for trial in trials:
        if trial["status"] == "failed":
            warnings.warn(f"trial {trial['id']} failed: {trial['reason']}", stacklevel=2)
    return trials


def results(path: PathLike, *, best: bool = False) -> list[dict[str, Any]]:
    """What `ssvm show --format json` prints of a results folder or a model, for pandas.json_normalize."""
    command = [os.fspath(PROGRAM), "show", "--format=json", *(["--best"] if best else []), "--", os.fspath(path)]
    shown = subprocess.run(command, capture_output=True, check=False)
    if shown.returncode != 0:
        raise failure(shown.returncode, os.fsdecode(shown.stderr))
    return list(json.loads(shown.stdout))
