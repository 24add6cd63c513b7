"""Answer files that are handed in again on their own go with the notebook that came before."""

from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import replace

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.gradebook.counting import gap
from pengrade.classroom.gradebook.entries import Entry
from pengrade.classroom.gradebook.packing import Code
from pengrade.records import Handin


class Earlier(NamedTuple):
    handin: Handin
    code: Code
    notebook: bytes


def previous_attempt(
    book: Gradebook, handin: Handin, known: Entry | None, unstored: Iterable[Earlier]
) -> Earlier | None:
    """The same students' last with a notebook. `known` is this attempt, if it has been stored."""
    found = [each for each in unstored if each.handin.identity == handin.identity]
    found = [each for each in found if gap(each.handin, handin) >= 0]
    for entry in book.graded_attempts(handin):
        lead = gap(entry.handin, handin)
        is_earlier = lead > 0 or (lead == 0 and not (known and known.id <= entry.id))
        # A regrade keeps the notebook that it had, though that has left the folder since.
        if is_earlier and (known or not entry.withdrawn) and (code := book.code(entry.id)):
            found.append(Earlier(entry.handin, code, book.notebook(entry.id)))
    last = None
    for each in found:
        is_later = last is None or gap(last.handin, each.handin) > 0
        if is_later and not each.code.submission.lacks_notebook:
            last = each
    return last


def completed(code: Code, earlier: Earlier) -> Code:
    """With all that it lacks taken from the earlier attempt."""
    new, old = code.submission, earlier.code.submission
    spares = {name: each for name, each in old.spare_copies.items() if name not in new.files}
    submission = replace(old, files=old.files | new.files, spare_copies=spares | new.spare_copies)
    note = (
        f"No notebook came this time, so the one from the attempt before ({earlier.handin.file}) "
        "was graded with the new files."
    )
    return Code(submission, (*code.notes, note))
