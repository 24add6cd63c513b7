"""pengrade, `otter run`, `nbgrader autograde` and the floor, side by side on one class.

python -m tests.bench.throughput [HOMEWORK ...] [--size 200] [--peer-sample N]
"""

import argparse
import statistics
import tempfile
from pathlib import Path

from tests.bench import graders
from tests.helpers.classes import master_of, mistakes_of, write_class
from tests.helpers.masters import release_master

COLD_STARTS = 3


def report(label, timing, ours):
    print(
        f"  {label:<24}{timing.seconds:8.1f} s for {timing.submissions:<5}"
        f"{timing.each * 1000:7.0f} ms each {timing.each / ours.each:7.2f} x pengrade's time"
        f"   {timing.perfect} with full marks",
        flush=True,
    )


def compare(homework, size, peer_sample, scratch):
    master, folder = master_of(homework, scratch / "master"), scratch / "release"
    release = release_master(master, folder).release
    mistakes = mistakes_of(master)
    notebooks = write_class(scratch / "mixed", folder, release, mistakes, size)
    write_class(scratch / "correct", folder, release, mistakes, size, wrong_in_ten=0)

    print(f"{homework}, all correct")
    ours = graders.time_pengrade(folder, scratch / "correct", scratch / "correct-grades")
    report("pengrade", ours, ours)
    report("floor", graders.time_floor(folder, scratch / "correct"), ours)

    print(f"{homework}, three in ten with a mistake")
    ours = graders.time_pengrade(folder, scratch / "mixed", scratch / "mixed-grades")
    report("pengrade", ours, ours)
    report("floor", graders.time_floor(folder, scratch / "mixed"), ours)
    if not peer_sample:
        return
    sample = notebooks[:peer_sample]
    report("nbgrader autograde", graders.time_nbgrader(release, sample, scratch / "nbgrader"), ours)
    report("otter run", graders.time_otter(folder, sample, scratch / "otter"), ours)

    print(f"{homework}, one correct submission from a cold start (median of {COLD_STARTS})")
    starts = [scratch / f"cold{number}" for number in range(COLD_STARTS)]
    ours = statistics.median_low(graders.time_pengrade(folder, notebooks[0], s) for s in starts)
    report("pengrade", ours, ours)
    otter = statistics.median_low(graders.time_otter(folder, notebooks[:1], s) for s in starts)
    report("otter run", otter, ours)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("homeworks", nargs="*", default=["light"])
    parser.add_argument("--size", type=int, default=200)
    parser.add_argument("--peer-sample", type=int, help="give the peers only the first N (0: none)")
    options = parser.parse_args()
    sample = options.size if options.peer_sample is None else options.peer_sample
    for homework in options.homeworks:
        with tempfile.TemporaryDirectory() as scratch:
            compare(homework, options.size, sample, Path(scratch))


if __name__ == "__main__":
    main()
