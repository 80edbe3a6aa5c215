"""Runs narrkit as a command, for what only a whole process shows."""

import os
import subprocess
import sys
import time
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    peak_bytes: int


def command(*words: object) -> list[str]:
    return [sys.executable, "-m", "narrkit", *map(str, words)]


def measured(*words: object) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen(command(*words), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"narrkit {' '.join(map(str, words))} failed")
    return Cost(time.perf_counter() - start, usage.ru_maxrss * 1024)
