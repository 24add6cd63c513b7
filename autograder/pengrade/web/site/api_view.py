"""Handing in, and asking what came of it. The students' pages use this too."""

import msgspec
from flask import Blueprint, abort, request

from pengrade.classroom.feedback import text
from pengrade.classroom.gradebook.book import Gradebook
from pengrade.classroom.site import receipts
from pengrade.classroom.site.accounts import Account
from pengrade.classroom.site.asking_for_hints import hints_on
from pengrade.classroom.site.coursework import Attempt, Coursework, entry_of
from pengrade.classroom.site.handing_in import lacking
from pengrade.classroom.site.receipts import Receipt
from pengrade.classroom.standing.totals import Standing, total_possible
from pengrade.notebooks.titles import question_titles
from pengrade.records import Release, Result
from pengrade.web.site.access import MEMBERS, STUDENTS, open_to
from pengrade.web.site.handing_in import own_work, take_work, uploaded_file
from pengrade.web.site.limits import HAND_IN_BYTES, takes_up_to
from pengrade.web.site.visit import account, book_of, course, homework_called, moment, store

routes = Blueprint("api", __name__, url_prefix="/api")

Json = dict[str, object]

# About half of what grading takes, so that a waiting class asks a few times each, and no more.
_PAUSE_SECONDS = 0.15
_LONGEST_PAUSE_SECONDS = 15


@routes.post("/homeworks/<name>/attempts")
@open_to(STUDENTS)
@takes_up_to(HAND_IN_BYTES)
def hand_in(name: str) -> Json:
    homework = homework_called(name)
    # Read first, or a body that calls itself a form would be taken apart as one.
    file, content = request.args.get("name", ""), request.get_data()
    if request.files or (request.mimetype == "multipart/form-data" and request.form):
        file, content = uploaded_file()
    receipt = take_work(homework, file, content)
    work = _work_of(receipt)
    answer = _receipt(receipt) | _waiting(receipt) | _place(work, receipt)
    return answer | ({"missing": missing} if (missing := lacking(work, receipt)) else {})


@routes.get("/attempts/<int:number>")
@open_to(MEMBERS)
def attempt(number: int) -> Json:
    receipt = receipts.find(store(), number)
    if not receipt or not _may_see(receipt):
        abort(404, "There is no such attempt.")
    # Most requests in a rush end here, with no gradebook opened.
    book = book_of(homework_called(receipt.homework)) if receipt.attempt else None
    if not (book and (entry := entry_of(book, receipt))):
        return _receipt(receipt) | _waiting(receipt)
    work, result = _work_of(receipt), book.result(entry.id)
    counts = bool(work.counted and work.counted.key == str(number))
    answer = _receipt(receipt) | _place(work, receipt) | _public(book.release, result)
    answer |= {"counts": counts, "published": bool(work.published)}
    if (hints := hints_on(work, Attempt(0, receipt, entry))) is not None:
        answer["hints"] = hints
    if counts and work.standing:
        answer |= _marks(book, work.standing)
    if account().is_staff:
        answer |= {"student": receipt.student.id, "result": msgspec.to_builtins(result)}
    return answer


def _may_see(receipt: Receipt) -> bool:
    if account().is_staff or receipt.account == account().key:
        return True
    is_listed = receipt.homework in course().homeworks
    return is_listed and bool(_work_of(receipt).attempt(str(receipt.id)))


def _work_of(receipt: Receipt) -> Coursework:
    homework, who = homework_called(receipt.homework), receipt.student
    owner = Account(who.id, who.name, "student", who.email) if account().is_staff else account()
    return own_work(homework, owner)


def _receipt(receipt: Receipt) -> Json:
    return {
        "id": receipt.id,
        "homework": receipt.homework,
        "received_at": receipt.at.isoformat(),
        "file": receipt.file,
        "size": receipt.size,
        "sha256": receipt.sha256,
    }


def _place(work: Coursework, receipt: Receipt) -> Json:
    own = work.attempt(str(receipt.id))
    return {"attempt": own.number, "days_late": work.lateness(own).charged_days} if own else {}


def _waiting(receipt: Receipt) -> Json:
    """A long wait at the head of the queue slows the asking too, since the grader may be down."""
    [(ahead,)] = store().run(
        "SELECT count(*) FROM receipts WHERE attempt IS NULL AND id < ? AND +homework = ?",
        *(receipt.id, receipt.homework),
    )
    waited = (moment() - receipt.at).total_seconds()
    pause = min(_LONGEST_PAUSE_SECONDS, max(_PAUSE_SECONDS * (1 + ahead), waited / 30))
    return {"status": "queued", "ahead": ahead, "ask_again_in": round(pause, 2)}


def _public(release: Release, result: Result) -> Json:
    if result.status != "graded":
        return {"status": result.status, "cause": text.ungraded_text(result)}
    report, titles = result.public, question_titles(release)
    asked = {each.name: each for each in release.questions}
    questions = [
        {
            "name": each.name,
            "title": titles.get(each.name, each.name),
            "answered": each.answered,
            "public_tests": len(each.cases),
            "public_tests_passed": sum(case.passed for case in each.cases),
            "feedback": text.question_text(each, asked.get(each.name), titles, "errors"),
        }
        for each in report.questions
    ]
    return {
        "status": "graded",
        "questions": questions,
        "errors": msgspec.to_builtins(report.errors),
        "notes": [*report.notes, *(text.hold_text(hold, titles) for hold in report.holds)],
    }


def _marks(book: Gradebook, standing: Standing) -> Json:
    written = {
        each.question: {"points": each.points, "comment": each.mark.comment if each.mark else ""}
        for each in standing.written
    }
    return {
        "total": standing.total,
        "possible": total_possible(book.release),
        "scores": standing.scores,
        "written": written,
        "late_penalty": standing.late.penalty,
        "slip_days": standing.late.slip_days,
    }
