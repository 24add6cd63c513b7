"""The peak proportional set size of all of `pengrade grade`'s processes, class by class.

python -m tests.bench.memory [HOMEWORK ...] [--size 200 2000] [--mistakes N ...]
"""

import subprocess
import time
from contextlib import suppress
from itertools import product

import psutil

from tests.bench.homeworks import parser_for, released
from tests.helpers.classes import HEAVY
from tests.helpers.commands import ENVIRONMENT, grade_command


def peak_megabytes(command):
    quiet = subprocess.DEVNULL
    process, peak = psutil.Popen(command, stdout=quiet, stderr=quiet, env=ENVIRONMENT), 0
    while process.poll() is None:
        # A process that ends mid-sample hands its share to the others, so drop that sample.
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            total = sum(member.memory_full_info().pss for member in family)
            if family[1:] == process.children(recursive=True):
                peak = max(peak, total)
        time.sleep(0.1)
    assert process.returncode == 0, command
    return peak / 2**20


def measure(homework, size, each):
    submissions, grades = homework.new_class(size, each), homework.new_path()
    peak = peak_megabytes(grade_command(homework.folder, submissions, grades))
    if homework.name in HEAVY:
        homework.check_scores(submissions, grades)
    return peak


def main():
    parser = parser_for(__doc__, "light")
    parser.add_argument("--size", type=int, nargs="+", default=[200, 2000])
    parser.add_argument("--mistakes", type=int, nargs="+", default=[None], help="in every notebook")
    options, first = parser.parse_args(), None
    for name in options.homeworks:
        with released(name, options) as homework:
            data = sum(path.stat().st_size for path in homework.folder.glob("student/*")) / 2**20
            for size, each in product(options.size, options.mistakes):
                peak = measure(homework, size, each)
                first = first or peak
                mix = "" if each is None else f", mistakes in each: {each}"
                copies = f", or {(peak - first) / data:+.1f} x the data" if data > 100 else ""
                print(
                    f"{name}, class of {size}{mix}: {peak:.0f} MB at the peak, "
                    f"{peak / first:.2f} x the first line's{copies}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
