"""One class, graded outside the container and inside it, once the image exists.

. .ci/containers.sh && python -m tests.bench.container [HOMEWORK] [--size 200] [--rounds 3]
"""

import argparse
import statistics
import tempfile
from pathlib import Path

from tests.bench.graders import times_for
from tests.helpers.classes import master_of, mistakes_of, write_class
from tests.helpers.commands import grade_command, graded_rows, run
from tests.helpers.masters import release_master


def compare(homework, size, rounds, scratch):
    master, folder = master_of(homework, scratch / "master"), scratch / "release"
    release = release_master(master, folder).release
    notebooks = write_class(scratch / "class", folder, release, mistakes_of(master), size)
    run(*grade_command(folder, notebooks[0], scratch / "first"), "--container")
    ratios = []
    for number in range(rounds):
        here, there = scratch / f"outside{number}", scratch / f"inside{number}"
        outside, _ = times_for(grade_command(folder, scratch / "class", here))
        inside, _ = times_for([*grade_command(folder, scratch / "class", there), "--container"])
        assert graded_rows(here) == graded_rows(there)
        ratios.append(inside / outside)
        print(f"outside {outside:6.1f} s   inside {inside:6.1f} s   {ratios[-1]:.2f}", flush=True)
    print(f"{homework}, {size} submissions: {statistics.median(ratios):.2f} times as long inside")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("homework", nargs="?", default="hw02-knn")
    parser.add_argument("--size", type=int, default=200)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        compare(options.homework, options.size, options.rounds, Path(scratch))
