"""The time of a call, and the time and the memory of a whole command."""

import subprocess
import sys
from collections.abc import Callable
from statistics import median
from time import perf_counter
from typing import NamedTuple


def seconds(work: Callable[[int], object], repeats: int = 5) -> float:
    """The median over `repeats` calls, after one that warms up. `work` is told which call it is."""
    times = []
    for call in range(repeats + 1):
        start = perf_counter()
        work(call)
        times.append(perf_counter() - start)
    return median(times[1:])


# The system counts a parent's memory in its child's peak, so a small process stands between the two.
_LAUNCHER = """
import resource, subprocess, sys
status = subprocess.call(sys.argv[1:], stdout=sys.stderr)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024))
sys.exit(status)
"""


class Cost(NamedTuple):
    seconds: float
    peak_bytes: int


def command_cost(*arguments: object, status: int = 0) -> Cost:
    """The cost of `vlparse ARGUMENTS`, which must end with `status`. Memory is the resident set, with mapped files."""
    command, start = [sys.executable, "-m", "vlparse_core", *map(str, arguments)], perf_counter()
    done = subprocess.run([sys.executable, "-c", _LAUNCHER, *command], capture_output=True, text=True, check=False)
    if done.returncode != status:
        sys.exit(f"`vlparse {' '.join(command[3:])}` ended with status {done.returncode}.\n{done.stderr}")
    return Cost(perf_counter() - start, int(done.stdout))
