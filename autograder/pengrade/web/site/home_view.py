"""A student's homeworks."""

from flask import Blueprint, render_template

from pengrade.web.site.access import MEMBERS, open_to

routes = Blueprint("home", __name__)


@routes.get("/")
@open_to(MEMBERS)
def show() -> str:
    return render_template("site/base.html")
