"""pengrade and `otter run` on one class, and if asked `nbgrader autograde` and the floor.

python -m tests.bench.throughput [HOMEWORK ...] [--size 200 ...] [--mistakes N ...]
    [--peer-sample 6] [--also floor nbgrader cold]
"""

import statistics
from functools import partial

from tests.bench import graders
from tests.bench.homeworks import parser_for, released
from tests.helpers.classes import HEAVY

COLD_STARTS = 3


def report(label, timing, ours):
    print(
        f"  {label:<20}{timing.seconds:7.1f} s for {timing.submissions:<5}"
        f"{timing.each * 1000:6.0f} ms each {timing.cpu_each * 1000:6.0f} ms of CPU"
        f"{timing.each / ours.each:8.2f} x pengrade's time"
        f"{timing.cpu_each / ours.cpu_each:8.2f} x its CPU   {timing.perfect} with full marks",
        flush=True,
    )


def time_peers(homework, each, options):
    """The peers start afresh for every notebook, so one sample serves for any size of class."""
    if not options.peer_sample:
        return {}
    sample = sorted(homework.new_class(options.peer_sample, each).iterdir())
    peers = {"otter run": graders.time_otter(homework.folder, sample, homework.new_path())}
    if "nbgrader" in options.also:
        nbgrader = graders.time_nbgrader(homework.release, sample, homework.new_path())
        peers["nbgrader autograde"] = nbgrader
    return peers


def compare(homework, size, each, peers, options):
    mix = "three in ten with a mistake" if each is None else f"mistakes in each: {each}"
    print(f"{homework.name}, class of {size}, {mix}")
    submissions, grades = homework.new_class(size, each), homework.new_path()
    ours = graders.time_pengrade(homework.folder, submissions, grades)
    report("pengrade", ours, ours)
    if "floor" in options.also:
        report("floor", graders.time_floor(homework.folder, submissions), ours)
    for label, timing in peers.items():
        report(label, timing, ours)
    if homework.name in HEAVY:
        homework.check_scores(submissions, grades)


def compare_cold_starts(homework):
    def median(time):
        return statistics.median_low(time(homework.new_path()) for _ in range(COLD_STARTS))

    print(f"{homework.name}, one correct submission from a cold start (median of {COLD_STARTS})")
    [notebook] = homework.new_class(1, 0).iterdir()
    ours = median(partial(graders.time_pengrade, homework.folder, notebook))
    report("pengrade", ours, ours)
    report("otter run", median(partial(graders.time_otter, homework.folder, [notebook])), ours)


def main():
    parser = parser_for(__doc__, "light")
    parser.add_argument("--size", type=int, nargs="+", default=[200])
    parser.add_argument("--mistakes", type=int, nargs="+", default=[None], help="in every notebook")
    parser.add_argument("--peer-sample", type=int, default=6, help="notebooks for the peers, or 0")
    parser.add_argument("--peers-once", action="store_true", help="only at the first --mistakes")
    parser.add_argument("--also", nargs="+", default=[], choices=["floor", "nbgrader", "cold"])
    options = parser.parse_args()
    for name in options.homeworks:
        with released(name, options) as homework:
            peers = None
            for each in options.mistakes:
                if peers is None or not options.peers_once:
                    peers = time_peers(homework, each, options)
                for size in options.size:
                    compare(homework, size, each, peers, options)
            if "cold" in options.also:
                compare_cold_starts(homework)


if __name__ == "__main__":
    main()
