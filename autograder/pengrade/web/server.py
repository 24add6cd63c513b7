"""Serving an application until Ctrl-C, and the review pages on loopback."""

import gc
import logging
import secrets
import socket
import threading
import webbrowser
from pathlib import Path
from typing import Any

import waitress
from flask import Flask

from pengrade.classroom.gradebook.book import Gradebook
from pengrade.errors import PengradeError
from pengrade.web.app import create_app, warm_up

HOST = "127.0.0.1"
MAX_REQUEST_BYTES = 2**20
# More than one page of a large class makes.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def serve(grades: Path, port: int, *, open_browser: bool) -> None:
    """Print the page's address, and serve it until Ctrl-C."""
    # Held open throughout, or SQLite would rebuild its log for every request.
    with Gradebook.open(grades) as book, listen(HOST, port) as listener:
        token = secrets.token_urlsafe(24)
        app = create_app(book.folder.resolve(), token)
        warm_up(book)
        url = f"http://{HOST}:{listener.getsockname()[1]}/?token={token}"
        print(f"Reviewing {book.release.name} at\n\n    {url}\n")
        print("Marks are saved as you make them. Press Ctrl-C to stop.", flush=True)
        if open_browser:
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        run(app, listener, max_request_body_size=MAX_REQUEST_BYTES)


def run(app: Flask, listener: socket.socket, channel: object = None, **settings: Any) -> None:
    """`channel` and `settings` are waitress's."""
    # Otherwise a large class's pages often wait for a scan of every loaded module.
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    # A browser's burst of requests is no cause for a warning.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    server = waitress.create_server(app, sockets=[listener], **settings)
    server.channel_class = channel or server.channel_class
    server.run()


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        raise PengradeError(
            f"Cannot listen on port {port} of {host}: {error.strerror}. "
            "Choose another with --port, or --port 0 to get a free one."
        ) from error
