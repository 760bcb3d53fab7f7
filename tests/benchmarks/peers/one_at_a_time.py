"""one_at_a_time.py DATA COMMAND...: sends each sentence only once the last is answered; prints the median seconds."""

import statistics
import subprocess
import sys
import time
from pathlib import Path


def main(data: str, *command: str) -> None:
    times = []
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdin and server.stdout
        for sentence in Path(data).read_text().strip().split("\n\n"):
            start = time.perf_counter()
            print(sentence, end="\n\n", file=server.stdin, flush=True)
            while server.stdout.readline().strip():
                pass
            times.append(time.perf_counter() - start)
    print(statistics.median(times))
    sys.exit(server.returncode)


if __name__ == "__main__":
    main(*sys.argv[1:])
