"""Serving the course site, with its grader beside it."""

from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

from pengrade.classroom.site.accounts import accounts
from pengrade.classroom.site.store import open_store, outlast_mistakes
from pengrade.classroom.standing.course_file import read_course
from pengrade.service.graders import Backend
from pengrade.service.supervisor import grading_beside
from pengrade.web.server import listen, run
from pengrade.web.site.app import create_site
from pengrade.web.site.bodies import sparing_channel
from pengrade.web.site.front import is_loopback
from pengrade.web.site.greeting import greeting
from pengrade.web.site.hub.settings import hub_settings
from pengrade.web.site.limits import DOWNLOAD_BYTES
from pengrade.web.site.staff.pages import warm_up_in_background

# A browser keeps its connection open, and a class comes all at once.
_MOST_CONNECTIONS = 900
_IDLE_SECONDS = 30
_THREADS = 8


def serve_course(folder: Path, host: str, port: int, backend: Backend) -> None:
    outlast_mistakes(folder)
    course = read_course(folder)
    # Refused here, before anything is started.
    accounts(course)
    if hub := hub_settings():
        host, port = hub.host, hub.port
    with (
        # Held open throughout, or SQLite would rebuild its log for every request.
        closing(open_store(folder)) as store,
        listen(host, port) as listener,
        grading_beside(folder, backend),
    ):
        if hub:
            from pengrade.web.site.hub.app import create_hub_site

            app = create_hub_site(folder, store, hub)
            print(hub.greeting, flush=True)
        else:
            app = create_site(folder, store)
            address, port = listener.getsockname()[:2]
            app.config["ANY_HOST"] = not is_loopback(address)
            print(greeting(course, store, address, port), flush=True)
        app.config["BACKEND"] = backend
        warm_up_in_background(folder)
        run(
            app,
            listener,
            sparing_channel(app),
            url_prefix=hub.prefix if hub else urlsplit(course.site.url).path.rstrip("/"),
            url_scheme=urlsplit(hub.own_origin).scheme if hub else "http",
            # front.py decides what to believe of them.
            clear_untrusted_proxy_headers=False,
            # Above every limit of ours, so that the refusal is in our words.
            max_request_body_size=10 * DOWNLOAD_BYTES,
            threads=_THREADS,
            connection_limit=_MOST_CONNECTIONS,
            channel_timeout=_IDLE_SECONDS,
            cleanup_interval=_IDLE_SECONDS // 3,
            asyncore_use_poll=True,
        )
