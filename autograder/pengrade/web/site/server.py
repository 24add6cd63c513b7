"""Serving the course site."""

from contextlib import closing
from pathlib import Path

import waitress

from pengrade.classroom.site.store import open_store
from pengrade.classroom.standing.course_file import read_course
from pengrade.service.graders import Backend
from pengrade.service.supervisor import grading_beside
from pengrade.web.server import HOST, listen
from pengrade.web.site.app import create_site


def serve_course(folder: Path, port: int, backend: Backend) -> None:
    course = read_course(folder)
    # Held open throughout, or SQLite would rebuild its log for every request.
    with (
        closing(open_store(folder)) as store,
        listen(port) as listener,
        grading_beside(folder, backend),
    ):
        server = waitress.create_server(create_site(folder, store), sockets=[listener])
        print(f"Serving {course.name} at http://{HOST}:{listener.getsockname()[1]}/", flush=True)
        server.run()
