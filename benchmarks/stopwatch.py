"""Runs a command, and writes its seconds, CPU seconds, peak kilobytes and exit code to a file.

A process of its own, since Linux counts the memory of whoever starts a program toward that program's peak.
"""

import os
import sys
import time

if __name__ == "__main__":
    report, *command = sys.argv[1:]
    start = time.perf_counter()
    _, status, used = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
    figures = time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss
    with open(report, "w") as file:  # noqa: PTH123 (pathlib would add to the peak)
        print(*figures, os.waitstatus_to_exitcode(status), file=file)
