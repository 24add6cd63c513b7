"""A pair's matching answers, cut into the pieces that the two share and those that they do not."""

import re
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from pengrade.classroom.copies.classes import submission_in
from pengrade.classroom.copies.master import Master
from pengrade.classroom.copies.own_work import Answer, Inferred, Part, Reader
from pengrade.classroom.copies.pairs import SOLUTION, Match, Pair, Side
from pengrade.classroom.gradebook.book import Gradebook
from pengrade.grading.homework import Homework

# Text, and whether the other side has it too.
Pieces = list[tuple[str, bool]]

_JOINING = re.compile(r"[^\w\n]*")


class Exhibit(NamedTuple):
    part: Part
    # None where the answers are no more alike than the class's.
    match: Match | None
    first: Pieces
    second: Pieces


def exhibits(book: Gradebook, pair: Pair, inferred: dict[str, Inferred]) -> list[Exhibit]:
    """The matches, and then the other answers, since those may speak for the students."""
    first, second = (_answers(book, side, inferred) for side in (pair.first, pair.second))
    matches = {Part(match.question, match.is_code): match for match in pair.matches}
    found = []
    for part in {**matches, **first, **second}:
        both = first.get(part), second.get(part)
        shared = both[0].phrases & both[1].phrases if both[0] and both[1] else set()
        pieces = (_pieces(answer, shared if part in matches else set()) for answer in both)
        found.append(Exhibit(part, matches.get(part), *pieces))
    return found


def _answers(book: Gradebook, side: Side, inferred: dict[str, Inferred]) -> dict[Part, Answer]:
    with ExitStack() as stack:
        if side.folder:
            book = stack.enter_context(Gradebook.open(Path(side.folder)))
        homework = Homework(book.release)
        if side.key == SOLUTION:
            submission = Master(homework).solution
        else:
            submission = submission_in(book, side.attempt) if book.entry(side.attempt) else None
        return Reader(homework, inferred.get(side.folder)).answers(submission) if submission else {}


def _pieces(answer: Answer | None, shared: set[int]) -> Pieces:
    if answer is None:
        return []
    text, pieces, done = answer.reading.text, Pieces(), 0
    for start, end in answer.reading.spans(shared):
        between = text[done:start]
        if pieces and _JOINING.fullmatch(between):
            pieces[-1] = pieces[-1][0] + text[done:end], True
        else:
            pieces += [(between, False), (text[start:end], True)]
        done = end
    heading = [(f"# {'; '.join(answer.places)}\n", False)] if answer.places else []
    return [*heading, *pieces, (text[done:], False)]
