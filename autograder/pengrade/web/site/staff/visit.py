"""A member of staff on one homework's pages: who they are, and what those pages are given."""

from flask import Response, g, render_template, request

from pengrade.classroom.site import regrade_requests, tasks
from pengrade.classroom.site.publishing import publication
from pengrade.classroom.site.window import has_passed
from pengrade.classroom.standing.course_file import Homework
from pengrade.errors import BusyError
from pengrade.web.site.visit import account, book_of, course, homework_called, moment, store

PREFIX = "/staff/<homework>"


def enter_homework() -> Response | None:
    """Before each request. With no gradebook to show, the answer says why."""
    if "homework" not in g or "account" not in g:
        return None
    here = homework()
    g.grades, g.release_path = here.grades, here.release
    g.zone = getattr(here.policy.zone, "key", "")
    g.marker, g.browser = signature(), account().key
    if book := book_of(here):
        g.book = book
        return None
    if request.method != "GET":
        raise BusyError(f"{here.name} has no gradebook yet. {why_no_gradebook(here)}")
    return Response(course_page("site/staff/no_gradebook.html", why=why_no_gradebook(here)))


def homework() -> Homework:
    return homework_called(g.homework)


def signature() -> str:
    """What their marks and decisions are filed under. Two of the staff may share a name."""
    who = account()
    return who.name if who.name == who.id else f"{who.name} ({who.id})"


def course_page(template: str, **values: object) -> str:
    """One that needs no gradebook."""
    return render_template(template, release=None, **values)


def bar() -> dict[str, object]:
    """For the top of every page."""
    asked = regrade_requests.open_counts(store()).get(g.get("homework", ""), 0)
    return {"course": course(), "who": account(), "open_requests": asked}


def why_no_gradebook(each: Homework) -> str:
    if problem := tasks.problem(store(), each.name):
        return problem
    if each.release_stamp():
        return "The grader has yet to open its release. That takes a few seconds."
    return f"It is not released. The site notices once `pengrade release` fills dist/{each.name}/."


def state_of(each: Homework) -> str:
    """For the class as a whole. An extension may keep it open for a student."""
    if not book_of(each):
        return "Not ready" if each.release_stamp() else "Not released"
    if level := publication(store(), each.name).level:
        return "Published with tests" if level == "tests" else "Published"
    if each.opens and moment() < each.opens:
        return "Not open yet"
    if has_passed(each.closes, moment()):
        return "Closed"
    return "Open for late work" if has_passed(each.policy.due, moment()) else "Open"
