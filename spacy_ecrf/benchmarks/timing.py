"""How the speed benchmark times things."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

_REPEATS = 3
THREADS = "OMP_NUM_THREADS"


def best_times(*jobs: Callable[[], Any], clock: Callable = time.process_time) -> list[float]:
    """Jobs take turns after a warm-up, so that a busy spell slows them all."""
    times = np.empty((1 + _REPEATS, len(jobs)))
    for repeat, index in np.ndindex(times.shape):
        start = clock()
        jobs[index]()
        times[repeat, index] = clock() - start
    return times[1:].min(0).tolist()


def in_new_process(code: str, job: Any = None) -> list[float]:
    """The numbers that the code prints. It reads `job` as JSON from its standard input."""
    command = [sys.executable, "-c", code]
    done = subprocess.run(
        command, input=json.dumps(job), text=True, stdout=subprocess.PIPE, check=True
    )
    return [float(number) for number in done.stdout.split()]


def restart_on_one_thread() -> None:
    """Libraries read the setting when they are imported, which has already happened."""
    if os.environ.get(THREADS) != "1":
        command = [sys.executable, *sys.orig_argv[1:]]
        sys.exit(subprocess.call(command, env=os.environ | {THREADS: "1"}))


def peak_megabytes() -> float:
    """On Linux. `getrusage` would start a new process at its parent's peak."""
    status = Path("/proc/self/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) / 1024
