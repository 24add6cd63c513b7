"""Whose work is listed as the master's. Any attempt lists them, since handing in again is free."""

from typing import NamedTuple

from pengrade.classroom.copies.verdicts import dismissed_with_the_solution
from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.entries import Likeness

# Work is listed if the share of it that follows the solution is this far above the usual share.
_MARGIN, _LOWEST_BAR, _HIGHEST_BAR = 0.5, 0.7, 0.95
# Made-up shares, which speak for honest students where the class has few.
_USUAL_SHARES = (0.15, 0.2, 0.2, 0.2)
# From here on, work says nothing of what is usual: copies must not vouch for each other.
_NEARLY_ALL = 0.8
# A class that usually follows this much has a homework with only one natural solution.
_ONE_WAY = 0.55

_SUSPECTS = """
    SELECT students.id, counted, submission FROM students
    JOIN owners ON student = students.id JOIN submissions ON submissions.id = submission
    WHERE counted = coalesce(?, counted) AND (
        json_array_length(summary, '$.likeness.signs')
        OR json_extract(summary, '$.likeness.share') >= ?
    ) ORDER BY submission = counted DESC, submission
"""


class Listing(NamedTuple):
    # The one that counts if that is listed, and otherwise the first that is.
    attempt: int
    reason: str


def from_the_master(book: Gradebook, only: int | None = None) -> dict[int, Listing]:
    """By the attempt that counts, or just for `only`."""
    found: dict[int, Listing] = {}
    for student, counted, attempt in book.database.run(_SUSPECTS, only, _LOWEST_BAR):
        if counted in found or not (entry := book.entry(attempt)):
            continue
        likeness = entry.summary.likeness or Likeness()
        reasons = [*likeness.signs]
        if likeness.share >= book.database.kept("master's bar", lambda: _bar(book), "work"):
            reasons.append(f"Its longer code answers are {likeness.share:.0%} the solution's.")
        if reasons and attempt != counted:
            number = [each.id for each in book.attempts(student)].index(attempt) + 1
            reasons.insert(0, f"Attempt {number} ({entry.handin.file}), which does not count:")
        if reasons:
            found[counted] = Listing(attempt, " ".join(reasons))
    return found


def undismissed(book: Gradebook, only: int | None = None) -> dict[int, str]:
    """The reasons, less those that a person has dismissed among the pairs."""
    if only:
        listed = from_the_master(book, only)
    else:
        listed = book.database.kept("master", lambda: from_the_master(book), "work")
    found = {counted: each.reason for counted, each in listed.items()}
    for student, digest, reason in dismissed_with_the_solution(book.database) if found else ():
        query = "SELECT counted FROM students JOIN submissions s ON s.id = counted"
        rows = book.database.run(f"{query} WHERE students.id = ? AND digest = ?", student, digest)
        if rows and found.get(rows[0][0]) == reason:
            del found[rows[0][0]]
    return found


def _bar(book: Gradebook) -> float:
    """The usual share is the lower quartile, which stays an honest one among many copies."""
    answered = (e.summary for e in book.entries() if e.summary.scores and not e.summary.blank)
    shares = [*_USUAL_SHARES, *((each.likeness or Likeness()).share for each in answered)]
    shares = sorted(share for share in shares if share < _NEARLY_ALL)
    usual = shares[len(shares) // 4]
    if usual >= _ONE_WAY:
        return float("inf")
    return min(max(round(usual + _MARGIN, 2), _LOWEST_BAR), _HIGHEST_BAR)
