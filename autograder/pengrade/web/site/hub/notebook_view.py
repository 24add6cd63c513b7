"""Opening a homework on one's own server, and handing it in from there.

Each route that reaches a server starts an errand, which the page then asks after.
"""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime

from flask import (
    Blueprint,
    abort,
    copy_current_request_context,
    g,
    redirect,
    render_template,
    request,
    url_for,
)
from werkzeug import Response
from werkzeug.exceptions import NotFound, RequestEntityTooLarge

from pengrade.classroom.intake.own_files import MAX_OWN_BYTES, MAX_OWN_FILES
from pengrade.classroom.site.handing_in import why_shut
from pengrade.web.site.access import MEMBERS, STUDENTS, bearer_token, open_to
from pengrade.web.site.handing_in import own_work, take_work
from pengrade.web.site.hub.client import hub
from pengrade.web.site.hub.collection import Collected, collect
from pengrade.web.site.hub.copies import Choice, Copy, find_copies, meant
from pengrade.web.site.hub.delivery import deliver
from pengrade.web.site.hub.errands import Answer
from pengrade.web.site.hub.handout import Handout, handout_of
from pengrade.web.site.hub.server_files import ServerFiles, server_files
from pengrade.web.site.hub.sign_in import address_to_sign_in, own_token
from pengrade.web.site.visit import account, homework_called, store

routes = Blueprint("notebook", __name__)

_Started = tuple[Answer, int]


@routes.get("/open/<name>")
@open_to(MEMBERS)
def opening(name: str) -> str:
    _require_open(name)
    return render_template("site/hub_open.html", name=name)


@routes.get("/start/<name>")
@open_to(MEMBERS)
def start(name: str) -> Response:
    """The hub's own pages ask for any options, start the server and show its progress."""
    _require_open(name)
    back = url_for(".opening" if "open" in request.args else "homework.show", name=name)
    # From there it leads only within its own domain, so the way back is to sign in again.
    onward = address_to_sign_in(back.removeprefix(request.script_root))
    return redirect(hub().address_to_start(onward))


@routes.post("/api/hub/<name>/open")
@open_to(MEMBERS)
def open_notebook(name: str) -> _Started:
    last = store().fact(_choice_fact(name), Choice)

    async def work(server: ServerFiles, handout: Handout) -> Answer:
        path, kept = await deliver(server, handout, last)
        note = (
            "The course staff have corrected {}, but you have changed your copy, so it stays. "
            "To get theirs, rename yours and open this link again."
        )
        return {"go": server.lab_address(path), "notes": [note.format(each) for each in kept]}

    return _errand(name, work, url_for(".start", name=name, open=1))


@routes.get("/api/hub/<name>/copies")
@open_to(STUDENTS)
def look(name: str) -> _Started:
    """Their copies, and what would be handed in with the one that they picked or must mean."""
    picked, last = request.args.get("path"), store().fact(_choice_fact(name), Choice)
    zone = homework_called(name).policy.zone or UTC

    def row(copy: Copy) -> Answer:
        local = copy.saved.astimezone(zone)
        text = f"{local.day} {local:%b %Y at %H:%M:%S %Z}"
        return copy._asdict() | {"saved": local.isoformat(), "saved_text": text}

    async def work(server: ServerFiles, handout: Handout) -> Answer:
        copies = await find_copies(server, handout)
        answer: Answer = {"copies": [*map(row, copies)]}
        chosen = next((each for each in copies if each.path == picked), meant(copies, last))
        if not chosen:
            return answer
        answer["chosen"] = chosen.path
        try:
            found = await collect(server, handout, chosen.path)
        except (NotFound, RequestEntityTooLarge) as error:
            return answer | {"problem": error.description}
        return answer | {"files": sorted(found.own), "too_large": found.too_large}

    return _errand(name, work, url_for(".start", name=name))


@routes.post("/api/hub/<name>/hand-in")
@open_to(STUDENTS)
def hand_in(name: str) -> _Started:
    student, path = account(), request.form.get("path", "")
    agreed_days = request.form.get("agreed_days", 0, type=int)

    # At once, and not when the page next asks, which could be too late or never.
    @copy_current_request_context
    def take(found: Collected) -> Answer:
        g.account = student
        file = f"{found.name[: -len('.ipynb')]}.zip"
        receipt = take_work(homework_called(name), file, found.zipped(), agreed_days)
        store().set_fact(_choice_fact(name), Choice(path, datetime.now(UTC)))
        note = (
            f"Your notebook is handed in, but without {', '.join(found.too_large[:5])}. "
            f"Other files are limited to {MAX_OWN_FILES} files and {MAX_OWN_BYTES >> 20} MB."
        )
        page = url_for("homework.show", name=name, attempt=receipt.id, _anchor="attempt")
        return {"id": receipt.id, "go": page, "notes": [note] if found.too_large else []}

    async def work(server: ServerFiles, handout: Handout) -> Answer:
        return await asyncio.to_thread(take, await collect(server, handout, path))

    return _errand(name, work, url_for(".start", name=name))


@routes.get("/api/hub/errands/<ticket>")
@open_to(MEMBERS)
def outcome(ticket: str) -> _Started:
    answer = hub().errands.answer(account().key, ticket)
    return (answer, 200) if answer else ({"ask": url_for(".outcome", ticket=ticket)}, 202)


def _errand(
    name: str, work: Callable[[ServerFiles, Handout], Awaitable[Answer]], if_stopped: str
) -> _Started:
    _require_open(name)
    own_hub, token = hub(), bearer_token() or own_token()
    if not token:
        abort(403, "You came in by a personal link. To reach your server, sign out and in again.")
    page = own_hub.settings.own_origin + url_for("homework.show", name=name)

    @copy_current_request_context
    def read_handout() -> Handout:
        return handout_of(store(), homework_called(name), own_hub.settings.name, page)

    async def on_server() -> Answer:
        if not (url := await own_hub.server_of(token)):
            return {"start": if_stopped}
        handout = await asyncio.to_thread(read_handout)
        async with server_files(url, token) as server:
            return await work(server, handout)

    ticket = own_hub.errands.start(account().key, on_server)
    return {"ask": url_for(".outcome", ticket=ticket)}, 202


def _choice_fact(name: str) -> str:
    return f"hub choice {name} {account().key}"


def _require_open(name: str) -> None:
    """The staff may try the link before the class does."""
    homework = homework_called(name)
    if not account().is_staff and not (work := own_work(homework)).is_visible:
        abort(403, why_shut(work))
