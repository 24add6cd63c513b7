"""Grade a class, mend a hidden test that was too weak, and grade again.

python -m tests.bench.regrade [HOMEWORK ...] [--size 100] [--mistakes N] [--question Q] [--verify]
"""

from tests.bench.graders import time_pengrade
from tests.bench.homeworks import parser_for, released
from tests.helpers.classes import HEAVY
from tests.helpers.commands import graded_rows


def compare(homework, options):
    question, weak = homework.weakened(options.question)
    submissions, grades = homework.new_class(options.size, options.mistakes), homework.new_path()
    first = time_pengrade(weak, submissions, grades)
    before = graded_rows(grades)
    again = time_pengrade(homework.folder, submissions, grades)
    moved = sum(old != new for old, new in zip(before, graded_rows(grades), strict=True))
    print(
        f"{homework.name}, class of {options.size}, a test of {question} changed: "
        f"{first.seconds:.1f} s, then {again.seconds:.1f} s. {first.seconds / again.seconds:.1f} x "
        f"as fast. CPU: {first.cpu:.1f} s, then {again.cpu:.1f} s, {first.cpu / again.cpu:.1f} x. "
        f"Grades that moved: {moved}",
        flush=True,
    )
    if homework.name in HEAVY:
        homework.check_scores(submissions, grades)
    if options.verify:
        time_pengrade(homework.folder, submissions, afresh := homework.new_path())
        assert graded_rows(grades) == graded_rows(afresh)


if __name__ == "__main__":
    parser = parser_for(__doc__, "light", "hw02-knn", *HEAVY)
    parser.add_argument("--size", type=int, default=100)
    parser.add_argument("--mistakes", type=int, help="in every notebook")
    parser.add_argument("--question", help="whose test changes; by default the middle one")
    parser.add_argument("--verify", action="store_true", help="compare with grading afresh")
    options = parser.parse_args()
    for name in options.homeworks:
        with released(name, options) as homework:
            compare(homework, options)
