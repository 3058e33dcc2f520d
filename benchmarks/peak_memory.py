"""Runs a command, and reports its time and the peak memory of all its processes together.

    python benchmarks/peak_memory.py glyphnas search DATA --out DIR --time 20m

Memory is the proportional set size, so the mapped feature cache counts, and only once. Linux only.
"""

import sys
import time
from contextlib import suppress

import psutil

began, peak = time.monotonic(), 0
command = psutil.Popen(sys.argv[1:])
while command.poll() is None:
    with suppress(psutil.NoSuchProcess):
        family = [command, *command.children(recursive=True)]
        peak = max(peak, sum(process.memory_full_info().pss for process in family))
    with suppress(psutil.TimeoutExpired):
        command.wait(5)
print(f"{time.monotonic() - began:.0f} s, peak {peak / 1e9:.2f} GB", file=sys.stderr)
sys.exit(command.returncode)
