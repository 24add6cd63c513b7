"""What publishing a homework's results on the course site waits for, and what it warns of."""

from datetime import datetime

from pengrade.classroom.export.readiness import check_ready, unmarked_lines
from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.site.extensions import extensions
from pengrade.classroom.site.window import has_passed
from pengrade.classroom.standing.causes import held_listing
from pengrade.classroom.standing.concerns import open_reason
from pengrade.classroom.standing.course_file import Homework
from pengrade.classroom.standing.lateness import LateClock
from pengrade.classroom.standing.sentences import stale_lines
from pengrade.classroom.standing.totals import standings
from pengrade.system.terminal import listing

_LEAVE_NO_SCORE = ("fault", "ungradable", "attempts")


def cautions(homework: Homework, book: Gradebook, at: datetime) -> dict[str, str]:
    """By kind, what an instructor may go past. Raises PengradeError where export would."""
    clock = LateClock.sound(book)
    rows = standings(book, clock=clock)
    check_ready(book, rows, clock, allow_unmarked=True)
    due, closes = clock.usual_deadline, homework.closes
    running = [
        f"{each.member.name}: until {_time(each.until)}"
        for each in extensions(homework, book)
        if each.until and not has_passed(each.until, at)
    ]
    unscored = [
        row.member.name
        for row in rows
        if row.total is None and any(open_reason(row, key) for key in _LEAVE_NO_SCORE)
    ]
    unmatched = [r.member.name for r in rows if open_reason(r, "unmatched") and book.has_roster]
    unsure = [r.member.name for r in rows if r.total is not None and open_reason(r, "attempts")]
    found = {
        "due": _ahead("The deadline has not passed", due, at),
        "closes": _ahead("The homework has not closed", closes, at) if closes != due else "",
        "unmarked": listing("Unmarked answers, which count as 0", unmarked_lines(rows)),
        "held": held_listing(rows, "with provisional scores"),
        "changed": listing("Changed since it was marked or overridden", stale_lines(rows)),
        "unscored": listing("Handed in, and left with no score", unscored),
        "attempts": listing("Another of their attempts may be the one to count", unsure),
        "unmatched": listing("Match nobody on the roster, so no student will see them", unmatched),
        "extensions": listing(
            "Still have an extension. They see no results yet, but their classmates will", running
        ),
    }
    return {kind: words for kind, words in found.items() if words}


def _ahead(words: str, moment: datetime | None, at: datetime) -> str:
    if moment is None or has_passed(moment, at):
        return ""
    return f"{words}: students expect to hand in until {_time(moment)}."


def _time(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M %Z}"
