"""How much one request may bring, and how often one person may ask."""

import math
import time
from collections.abc import Callable
from typing import NoReturn

from flask import Flask, abort, current_app, g, request
from flask_limiter import Limiter, RequestLimit
from limits import RateLimitItemPerMinute
from werkzeug.exceptions import TooManyRequests

from pengrade.notebooks.ipynb import MAX_NOTEBOOK_BYTES
from pengrade.web.site.access import READING, View
from pengrade.web.site.front import sender

USUAL_BYTES = 2**20
HAND_IN_BYTES = MAX_NOTEBOOK_BYTES
DOWNLOAD_BYTES = 2 * 2**30
CHANGES_A_MINUTE = 60
FAILURES_A_MINUTE = 60

# Where the server notes why it kept no more of a body: see bodies.py.
DROPPED = "PENGRADE_DROPPED"


def takes_up_to(most_bytes: int) -> Callable[[View], View]:
    """For a route whose body may be over USUAL_BYTES."""

    def mark(view: View) -> View:
        view.__dict__["most_bytes"] = most_bytes
        return view

    return mark


def body_limit() -> int:
    view = current_app.view_functions.get(request.endpoint or "")
    return getattr(view, "most_bytes", USUAL_BYTES)


def limit_body() -> None:
    request.max_content_length = most = body_limit()
    request.max_form_memory_size = USUAL_BYTES
    if (request.content_length or 0) > most:
        abort(413, f"That is over the limit of {most >> 20:,} MB, so it was not taken.")
    if (why := request.environ.get(f"HTTP_{DROPPED}")) == "crowded":
        _refuse("You are sending too many large files at once.", time.time() + 10)
    if why is not None:
        abort(503, "The site could not save your file, so it was not taken. Try again.")


def limit_rates(app: Flask) -> None:
    """By person, since a whole class may share an address. Reading and marking have no limit."""
    app.extensions["rates"] = Limiter(
        lambda: g.account.key,
        app=app,
        storage_uri="memory://",
        application_limits=[f"{CHANGES_A_MINUTE}/minute"],
        application_limits_exempt_when=_is_unlimited,
        on_breach=_refuse_change,
    )


def count_failed_sign_in() -> None:
    """Only failures come here, so a valid link works whatever its neighbours try."""
    counter = current_app.extensions["rates"].limiter
    limit = RateLimitItemPerMinute(FAILURES_A_MINUTE)
    if not counter.hit(limit, "sign-in", sender()):
        reset = counter.get_window_stats(limit, "sign-in", sender()).reset_time
        _refuse("That link or token is not valid, and too many such have come from here.", reset)


def _is_unlimited() -> bool:
    return request.method in READING or "account" not in g or g.account.is_staff


def _refuse_change(limit: RequestLimit) -> NoReturn:
    words = f"That is over the limit of {CHANGES_A_MINUTE} hand-ins and requests a minute."
    _refuse(f"{words} It was not taken.", limit.reset_at)


def _refuse(words: str, until: float) -> NoReturn:
    seconds = max(1, math.ceil(until - time.time()))
    raise TooManyRequests(f"{words} Try again in {seconds} s.", retry_after=seconds)
