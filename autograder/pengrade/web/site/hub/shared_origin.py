"""Keep the staff's pages from a script on a student's server, which may share our origin.

A browser gives such a script our cookie, whatever its path. These are obstacles and no wall:
docs/jupyterhub.md says what remains.
"""

from flask import Response, g, request

from pengrade.web.site.access import READING, bearer_token, has_page_key


def keep_from_neighbours(response: Response) -> Response:
    # Cuts a page off from the window that opened it, even one of the same origin.
    response.headers["Cross-Origin-Opener-Policy"] = "noopener-allow-popups"
    # A page for nobody in particular may still hold the page key of whoever is signed in.
    is_private = g.account.is_staff if "account" in g else "csrf_token" in g
    is_form = request.method not in READING and "form" in request.__dict__
    if (
        is_private
        and _is_fetched()
        and bearer_token() is None
        and not has_page_key(in_form=is_form)
    ):
        response.close()
        return Response("This page is out of date. Reload it.", 403, mimetype="text/plain")
    return response


def _is_fetched() -> bool:
    """The browser sets these headers, and no script can."""
    is_visit = request.headers.get("Sec-Fetch-Mode", "navigate") == "navigate"
    return not is_visit and request.headers.get("Sec-Fetch-Dest") != "image"
