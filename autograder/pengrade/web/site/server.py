"""Serving the course site, with its grader beside it."""

from contextlib import closing
from pathlib import Path

from pengrade.classroom.site.store import open_store
from pengrade.classroom.standing.course_file import read_course
from pengrade.service.graders import Backend
from pengrade.service.supervisor import grading_beside
from pengrade.web.server import listen, run
from pengrade.web.site.app import create_site

# A browser keeps its connection open, and a class comes all at once.
_MOST_CONNECTIONS = 900
_IDLE_SECONDS = 30
_THREADS = 8


def serve_course(folder: Path, host: str, port: int, backend: Backend) -> None:
    course = read_course(folder)
    with (
        # Held open throughout, or SQLite would rebuild its log for every request.
        closing(open_store(folder)) as store,
        listen(host, port) as listener,
        grading_beside(folder, backend),
    ):
        app = create_site(folder, store)
        print(f"Serving {course.name} at http://{host}:{listener.getsockname()[1]}/", flush=True)
        run(
            app,
            listener,
            threads=_THREADS,
            connection_limit=_MOST_CONNECTIONS,
            channel_timeout=_IDLE_SECONDS,
            cleanup_interval=_IDLE_SECONDS // 3,
            asyncore_use_poll=True,
        )
