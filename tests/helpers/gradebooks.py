"""A small release and results for it, built by hand, for tests that need no grader."""

import json

from pengrade.classroom.gradebook.entries import Likeness
from pengrade.classroom.gradebook.marks import save_mark
from pengrade.classroom.gradebook.rubric import rubric
from pengrade.classroom.standing.deciding import Ruling, decide
from pengrade.classroom.standing.totals import standings
from pengrade.records import (
    Case,
    CaseResult,
    Handin,
    Hold,
    Question,
    QuestionResult,
    Report,
    Result,
    RubricItem,
    StockRelease,
    Student,
    WrittenAnswer,
)

CASES = (Case("shape", "doctest", "", 1, False), Case("ties", "doctest", "", 1, True))
RUBRIC = (RubricItem("Says that body mass dominates", 2), RubricItem("Names the units", 1))
WHY = Question(
    "why",
    manual=True,
    manual_points=3,
    prompt="Why does **scaling** help?",
    model_answer="Grams swamp millimetres.",
    rubric=RUBRIC,
)
RELEASE = StockRelease(
    "hw", (Question("vote", 2, CASES), Question("distance", 2, CASES), WHY), files={"a.csv": b"1"}
)
TQDM = Hold("environment", "needs tqdm", "Install it and grade again.", ("vote",), "Cell 1 fails.")
SEVERAL = Hold("several answers", "gives several different answers", "Pick one.", ("vote",))
PROSE = Hold("unclaimed prose", "has text that no question claims", "Mark it.", ("why",))
MARKERS = Likeness(("Cell 1 holds one of the master's markers.",))


def handin(number, attempt=1):
    student = Student(f"{number:03}", f"Student {number:03}")
    return Handin(
        f"student{number:03}_{number}_{attempt}_hw.ipynb", "canvas", (student,), serial=attempt
    )


def result(answer="Mass dominates.", vote=2.0, state="answered", holds=(), **changes):
    hint = "" if vote == 2 else "Ties go to the nearest neighbour."
    public, hidden = CaseResult("shape", False, True), CaseResult("ties", True, True)
    ties = CaseResult("ties", True, vote == 2, hint, bool(hint))
    full = (
        QuestionResult("vote", vote, 2, (public, ties)),
        QuestionResult("distance", 2.0, 2, (public, hidden)),
    )
    return Result(
        "graded",
        full=Report(full, holds=holds),
        public=Report(tuple(QuestionResult(each.name, 1, 1, (public,)) for each in full)),
        written=(WrittenAnswer("why", state, answer, cells=(1,), context=(0,)),),
        **changes,
    )


def notebook(answer="Mass dominates.", outputs=(), **answer_cell):
    cells = [
        {"cell_type": "code", "source": "fig.show()", "outputs": list(outputs)},
        {"cell_type": "markdown", "source": answer, **answer_cell},
    ]
    return json.dumps({"cells": cells, "nbformat": 4}).encode()


def hand_in(book, number, answer="Mass dominates.", attempt=1, **changes):
    """Store a graded attempt, and return its id. The same answer again is a regrade."""
    who = handin(number, attempt)
    return book.store(who, f"digest of {answer}", result(answer, **changes), notebook(answer))


def mark(book, entry_id, *positions, who="ta1", **details):
    """Give the rubric items at these positions."""
    [answer] = standings(book, entry_id)[0].written
    items = [rubric(book.database, "why")[position].id for position in positions]
    seen = {entry_id: answer.mark and answer.mark.id}
    save_mark(book.database, "why", seen, answer.digest, who=who, items=items, **details)


def rule(book, student, kind, who="ta1", **details):
    decide(book, {student: None}, Ruling(kind, **details), who)


def owner(book, entry_id):
    """The id of the first student for whom this attempt counts."""
    return book.members(entry=entry_id)[0].id


def override(book, entry_id, points, reason="Why", **details):
    rule(book, owner(book, entry_id), "override", points=points, reason=reason, **details)


def settle(book, entry_id, kind, who="ta1"):
    """Accept or award an attempt's first hold, or with None take that back."""
    row = standings(book, entry_id)[0]
    first = row.holds[0]
    if kind is None:
        rule(book, row.member.id, "undo", who, subject=first.subject)
    else:
        rule(book, row.member.id, kind, who, concern="held", hold=first.hold.reason)
