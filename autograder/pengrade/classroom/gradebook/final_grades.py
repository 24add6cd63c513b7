"""final_grades.csv, as `otter grade` writes it."""

from collections.abc import Iterator
from pathlib import Path

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.sheets import Cells, write_csv
from pengrade.points import add_points
from pengrade.system.files import replacing

FILE_NAME = "final_grades.csv"


def write_final_grades(book: Gradebook) -> Path:
    """Write the autograder's own scores to GRADES/final_grades.csv, and return its path.

    As in Otter, they are raw: no `points_possible`, threshold, written mark or override applies.
    """
    path = book.folder / FILE_NAME
    with replacing(path) as draft:
        write_csv(draft, _rows(book))
    return path


def _rows(book: Gradebook) -> Iterator[Cells]:
    worth = {question.name: float(question.points) for question in book.release.autograded}
    names = sorted(worth)
    possible = add_points(worth.values())
    yield ["file", *names, "total_points_earned", "percent_correct", "grading_status"]
    yield ["points-per-question", *(worth[name] for name in names), possible, 1.0, "--"]
    for entry in book.entries():
        summary, file = entry.summary, entry.handin.file
        if summary.status != "graded":
            yield [file, *[""] * (len(names) + 2), summary.cause or "Not graded"]
            continue
        scores = [summary.scores.get(name) for name in names]
        total = add_points(score or 0 for score in scores)
        yield [file, *scores, total, round(total / (possible or 1), 4), "Completed"]
