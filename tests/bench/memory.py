"""The peak proportional set size of all of `pengrade grade`'s processes, at two class sizes.

python -m tests.bench.memory [HOMEWORK]
"""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from tests.helpers.classes import master_of, mistakes_of, write_class
from tests.helpers.commands import grade_command
from tests.helpers.masters import release_master

SIZES = (200, 2000)


def peak_megabytes(command):
    process, peak = psutil.Popen(command, stdout=subprocess.DEVNULL), 0
    while process.poll() is None:
        # A process that ends mid-sample hands its share to the others, so drop that sample.
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            total = sum(member.memory_full_info().pss for member in family)
            if family[1:] == process.children(recursive=True):
                peak = max(peak, total)
        time.sleep(0.1)
    assert process.returncode == 0
    return peak / 2**20


def main(homework="light"):
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        master, folder = master_of(homework, scratch / "master"), scratch / "release"
        release = release_master(master, folder).release
        peaks = []
        for size in SIZES:
            submissions = scratch / f"class{size}"
            write_class(submissions, folder, release, mistakes_of(master), size)
            started = time.perf_counter()
            peaks.append(
                peak_megabytes(grade_command(folder, submissions, scratch / f"grades{size}"))
            )
            seconds = time.perf_counter() - started
            print(
                f"{size} submissions: {peaks[-1]:.0f} MB at the peak, {seconds:.0f} s while sampled"
            )
        print(f"ratio: {peaks[1] / peaks[0]:.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
