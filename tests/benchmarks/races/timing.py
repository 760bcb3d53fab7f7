"""Whole processes, timed in turns."""

import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass, field

MOST_RUNS = 5


@dataclass
class Contender:
    command: list[object]
    times: list[float] = field(default_factory=list)
    megabytes: float = 0
    output: str = ""
    times_itself: bool = False  # and prints its seconds first

    @property
    def seconds(self) -> float:
        return statistics.median(self.times)

    def run(self) -> str:
        # A child of this process would count this process's memory in its peak; a child of GNU time does not.
        with tempfile.NamedTemporaryFile("r") as peak:
            words = ["/usr/bin/time", "-f", "%M", "-o", peak.name, *map(str, self.command)]
            start = time.perf_counter()
            done = subprocess.run(words, capture_output=True, text=True, check=False)
            seconds = time.perf_counter() - start
            if done.returncode != 0:
                raise RuntimeError(f"{' '.join(words)} failed:\n{done.stderr}")
            self.megabytes = max(self.megabytes, int(peak.read()) * 1024 / 1e6)
        self.times.append(float(done.stdout.split()[0]) if self.times_itself else seconds)
        self.output = done.stdout
        return self.output


def alternate(*contenders: Contender, enough_seconds: float = 5) -> None:
    """A slow contender sits out once it has had its time."""
    for turn in range(MOST_RUNS):
        for contender in contenders:
            if len(contender.times) <= turn and sum(contender.times) < enough_seconds:
                contender.run()
