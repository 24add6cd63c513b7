"""How much one request may bring, and how often one person may ask."""

from collections.abc import Callable

from flask import abort, current_app, request

from pengrade.notebooks.ipynb import MAX_NOTEBOOK_BYTES
from pengrade.web.site.access import View

USUAL_BYTES = 2**20
HAND_IN_BYTES = MAX_NOTEBOOK_BYTES
DOWNLOAD_BYTES = 2 * 2**30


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
    if (request.content_length or 0) > most:
        abort(413, f"That is over the limit of {most >> 20:,} MB, so it was not taken.")
