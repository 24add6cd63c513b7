"""final_grades.csv, as `otter grade` writes it."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.standing.lateness import LateClock
from pengrade.classroom.standing.totals import Standing, one_for_each_attempt, standings
from pengrade.points import add_points
from pengrade.system.files import replacing
from pengrade.system.sheets import Cells, write_csv

FILE_NAME = "final_grades.csv"


def write_final_grades(book: Gradebook) -> Path:
    """Write the autograder's own scores to GRADES/final_grades.csv, and return its path.

    As in Otter, they are raw: no `points_possible`, threshold, written mark or override applies.
    Points awarded in settling a hold do, since they correct the autograder's own.
    """
    path = book.folder / FILE_NAME
    # `grade` and `review` both write it, and the lock keeps the older state from landing last.
    with book.database.transaction(), replacing(path) as draft:
        write_csv(draft, _rows(book))
    return path


def refresh_if_held(book: Gradebook, entry_ids: Iterable[int]) -> None:
    """Call this after a mark or an override, either of which can settle a hold or reopen it."""
    if any(entry.summary.holds for number in entry_ids for entry in book.entries(number)):
        write_final_grades(book)


def _rows(book: Gradebook) -> Iterator[Cells]:
    worth = {question.name: float(question.points) for question in book.release.autograded}
    names = sorted(worth)
    possible = add_points(worth.values())
    yield ["file", *names, "total_points_earned", "percent_correct", "grading_status"]
    yield ["points-per-question", *(worth[name] for name in names), possible, 1.0, "--"]
    for entry, row in one_for_each_attempt(standings(book, clock=LateClock(None))):
        summary, file, awarded = entry.summary, entry.handin.file, row.awarded
        if summary.status != "graded":
            yield [file, *[""] * (len(names) + 2), summary.cause or "Not graded"]
            continue
        scores = [worth[name] if name in awarded else summary.scores.get(name) for name in names]
        total = add_points(score or 0 for score in scores)
        yield [file, *scores, total, round(total / (possible or 1), 4), _status(row)]


def _status(row: Standing) -> str:
    if row.held:
        return row.held_status
    if any(each.settled_by == "override" for each in row.holds):
        # The row shows the provisional scores still, since no override applies to it.
        return "Overridden in review"
    return "Completed"
