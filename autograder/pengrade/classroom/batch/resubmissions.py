"""An attempt that lacks its notebook or an answer file takes the student's latest earlier one."""

import re
from collections.abc import Callable, Iterable
from functools import cmp_to_key, partial
from typing import NamedTuple

from msgspec.structs import replace

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.counting import gap
from pengrade.classroom.gradebook.entries import Entry
from pengrade.classroom.gradebook.packing import Code
from pengrade.grading.locate.file_holds import is_untouched
from pengrade.records import Handin, Release, Submission

_NOTEBOOK = "the notebook"
_WRITES = re.compile(r"\s*%%(?:write)?file +(?:\./)?(\S+)")


class Earlier(NamedTuple):
    handin: Handin
    code: Code
    notebook: Callable[[], bytes]


def earlier_attempts(
    book: Gradebook, handin: Handin, known: Entry | None, unstored: Iterable[Earlier]
) -> list[Earlier]:
    """The same students', the latest first. `known` is this attempt, if it has been stored."""

    def is_earlier(other: Handin, *, came_first: bool) -> bool:
        lead = gap(other, handin)
        return other.identity == handin.identity and (lead > 0 or (lead == 0 and came_first))

    found = [each for each in unstored if is_earlier(each.handin, came_first=not known)]
    for entry in book.attempts_like(handin):
        # A regrade keeps what it had, though that has left the folder since.
        is_usable = entry.summary.status != "ungradable" and (known or not entry.withdrawn)
        came_first = not known or entry.id < known.id
        code = is_usable and is_earlier(entry.handin, came_first=came_first) and book.code(entry.id)
        if code:
            found.append(Earlier(entry.handin, code, partial(book.notebook, entry.id)))
    return sorted(found, key=cmp_to_key(_latest_first))


def lacking(submission: Submission, release: Release) -> list[str]:
    written = (_WRITES.match(cell.source) for cell in submission.cells if cell.kind == "code")
    present = {*submission.files, *(each[1] for each in written if each)}
    files = [each.name for each in release.answer_files if each.name not in present]
    return [_NOTEBOOK] * submission.lacks_notebook + files


def completed(
    code: Code, attempts: Iterable[Earlier], release: Release
) -> tuple[Code, bytes | None]:
    """With the notebook as it is shown, if that too was taken from one of `attempts`."""
    new, notes, notebook = code.submission, code.notes, None
    for earlier in attempts:
        old = earlier.code.submission
        # A blank is no work, and would pass for the file that the student meant to send.
        blanks = [
            each.name
            for each in release.answer_files
            if is_untouched(each, old.files.get(each.name, b""))
        ]
        absent = {*lacking(old, release), *blanks}
        if not (taken := [name for name in lacking(new, release) if name not in absent]):
            continue
        # Its helpers and data come along, since what is taken may need them.
        files = {name: each for name, each in old.files.items() if name not in blanks} | new.files
        spares = {name: each for name, each in old.spare_copies.items() if name in taken}
        spares |= new.spare_copies
        if _NOTEBOOK in taken:
            new, notebook = old, earlier.notebook()
        new = replace(new, files=files, spare_copies=spares)
        notes += (
            f"This attempt came without {' or '.join(taken)}, so the "
            f"{'copies' if taken[1:] else 'copy'} from an earlier one ({earlier.handin.file}) "
            f"{'were' if taken[1:] else 'was'} graded with it.",
        )
    return Code(new, notes), notebook


def _latest_first(one: Earlier, other: Earlier) -> int:
    lead = gap(one.handin, other.handin)
    return (lead > 0) - (lead < 0)
