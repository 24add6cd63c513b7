"""A student's homeworks."""

from flask import Blueprint, redirect, render_template, url_for
from werkzeug import Response

from pengrade.classroom.site.slip_balance import slip_days_used
from pengrade.web.site import student_words
from pengrade.web.site.access import MEMBERS, open_to
from pengrade.web.site.handing_in import own_work
from pengrade.web.site.visit import account, course

routes = Blueprint("home", __name__)


@routes.get("/")
@open_to(MEMBERS)
def show() -> Response | str:
    if account().is_staff:
        return redirect(url_for("course.show"))
    works = [own_work(each) for each in course().homeworks.values()]
    spent = {w.homework.name: slip_days_used(w, own_work) for w in works if course().slip_days}
    return render_template("site/home.html", works=works, spent=spent, say=student_words)
