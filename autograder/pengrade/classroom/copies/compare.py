"""Compare a class with itself, the solution and earlier classes, and keep the result."""

import hashlib
import threading
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path

import msgspec
import numpy as np
import zstandard

from pengrade.classroom.copies.classes import Work, earlier_classes, submission_in, works_in
from pengrade.classroom.copies.listed import from_the_master
from pengrade.classroom.copies.master import Master
from pengrade.classroom.copies.own_work import Part, Reader, infer_supplied
from pengrade.classroom.copies.pairs import SOLUTION, Comparison, Match, Pair, Side
from pengrade.classroom.copies.weighing import Answers, Integers, Scored, weigh
from pengrade.classroom.gradebook.book import Gradebook
from pengrade.errors import PengradeError
from pengrade.grading.homework import Homework
from pengrade.records import Submission

UNFLAGGED_PAIRS = 100

# By part and then by student: the phrases, and the number of tokens.
_Phrases = dict[Part, dict[int, tuple[Integers, int]]]

# Changed with the way of comparing, so that a kept result is not taken for today's.
_METHOD = "3"
_THE_SOLUTION = Side(SOLUTION, "The solution", SOLUTION)
_LEAST_EVIDENCE = 0.4
# With less trust in a pair's code than this, its reasons say why.
_LOW_TRUST = 0.35
# One at a time, so that two TAs who open the page together do not both pay for it.
_comparing = threading.Lock()


def comparison(book: Gradebook) -> Comparison:
    """It is worked out again only when work, its score or its owners have changed."""
    with ExitStack() as stack:
        books, notes = {"": book}, []
        for folder in earlier_classes(book):
            try:
                books[folder] = stack.enter_context(Gradebook.open(Path(folder)))
            except PengradeError as error:
                notes.append(f"An earlier class is left out. {error}")
        stamps = [(folder, each.database.stamp("work")) for folder, each in books.items()]
        works, basis = book.database.kept("works", lambda: _works(books), basis=stamps)
        with _comparing:
            if not book.database.run("SELECT 1 FROM comparison WHERE basis = ?", basis):
                packed = zstandard.compress(msgspec.msgpack.encode(_compare(books, works)))
                with book.database.transaction():
                    book.database.run("DELETE FROM comparison")
                    book.database.insert("comparison", basis=basis, found=packed)
            found = book.database.kept("comparison", lambda: _stored(book), basis=basis)
    return msgspec.structs.replace(found, notes=tuple(notes))


def _works(books: dict[str, Gradebook]) -> tuple[list[Work], str]:
    works = [work for folder, book in books.items() for work in works_in(book, folder)]
    basis = [_METHOD, *(book.release_digest for book in books.values())]
    basis.append(repr(from_the_master(books[""])))
    basis += [repr((each.side, each.entry.summary, sorted(each.ties))) for each in works]
    return works, hashlib.sha256(repr(basis).encode()).hexdigest()


def _stored(book: Gradebook) -> Comparison:
    [(packed,)] = book.database.run("SELECT found FROM comparison")
    return msgspec.msgpack.decode(zstandard.decompress(packed), type=Comparison)


def _compare(books: dict[str, Gradebook], works: list[Work]) -> Comparison:
    phrases: _Phrases = defaultdict(dict)

    def read(place: int, reader: Reader, submission: Submission) -> None:
        for part, answer in reader.answers(submission).items():
            # Reworded prose keeps more of its rare words than of their order.
            own = answer.phrases if part.is_code else answer.phrases & answer.reading.words()
            phrases[part][place] = np.fromiter(own, np.int64), answer.reading.size

    inferred = {}
    for folder, book in books.items():
        own = {n: work.entry.id for n, work in enumerate(works) if work.side.folder == folder}
        homework = Homework(book.release)
        inferred[folder] = infer_supplied(homework, (submission_in(book, n) for n in own.values()))
        reader = Reader(homework, inferred[folder])
        for place, attempt in own.items():
            read(place, reader, submission_in(book, attempt))
        if not folder and (solution := Master(homework).solution):
            read(len(works), reader, solution)
    current = [work for work in works if not work.side.folder]
    pairs, bar = _pairs(books[""], works, len(current), phrases) if current else ([], 0)
    return Comparison(len(current), bar, tuple(pairs), inferred)


def _pairs(
    book: Gradebook, works: list[Work], count: int, phrases: _Phrases
) -> tuple[list[Pair], float]:
    """The first `count` works are this class's, and the solution comes after them all."""
    sides, parts = [*(work.side for work in works), _THE_SOLUTION], sorted(phrases)
    # With no answer at all, a notebook can still hold the master's tests.
    parts = parts or [Part("", True)]
    worth = {question.name: question.points for question in book.release.autograded}
    tied = defaultdict(list)
    for place, work in enumerate(works):
        for tie in work.ties:
            tied[tie].append(place)

    def answers(part: Part) -> Answers:
        full, nothing = worth.get(part.question, 0) * part.is_code, np.empty(0, np.int64)
        scores = [work.entry.summary.scores.get(part.question, full) for work in works]
        own = (phrases[part].get(place, (nothing, 0)) for place in range(len(sides)))
        held, tokens = zip(*own, strict=True)
        return Answers(
            held, np.array(tokens), np.array([*scores, full]) < full - 1e-6, part.is_code
        )

    table = [*map(answers, parts)]
    scored, bar, is_small = weigh(
        table, count, lambda n: [m for t in works[n].ties for m in tied[t]]
    )
    copied = from_the_master(book)
    master = Master(Homework(book.release))

    def pair(found: Scored) -> Pair:
        first, second = sides[found.first], sides[found.second]
        matches = tuple(
            Match(
                parts[n].question,
                parts[n].is_code,
                round(float(found.likeness[n]), 2),
                int(found.others[n]) if len(works) > 2 else None,
                bool(table[n].is_wrong[[found.first, found.second]].all()),
            )
            for n in np.argsort(-found.evidence, kind="stable")
            if found.evidence[n] >= _LEAST_EVIDENCE
        )
        if not is_copy_of_master(found):
            habits = found.trust < _LOW_TRUST and any(match.is_code for match in matches)
            flagged = found.score >= bar
            return Pair(first, second, found.score, flagged, matches, (), is_small, habits)
        attempt, reason = copied[first.attempt]
        if attempt != first.attempt:
            first = msgspec.structs.replace(first, attempt=attempt)
            matches = master.matches(submission_in(book, attempt))
        return Pair(first, second, found.score, True, matches, (reason,), is_small)

    def is_copy_of_master(found: Scored) -> bool:
        return found.second == len(works) and sides[found.first].attempt in copied

    likeliest = sum(each.score >= bar for each in scored) + UNFLAGGED_PAIRS
    likeliest = min(likeliest, sum(each.score > 0 for each in scored))
    pairs = [
        pair(each) for n, each in enumerate(scored) if n < likeliest or is_copy_of_master(each)
    ]
    return sorted(pairs, key=lambda each: (not each.flagged, -each.score)), bar
