import socket

import pytest

from pengrade.errors import PengradeError
from pengrade.web.server import serve


def test_a_taken_port_is_explained(book):
    explained = pytest.raises(PengradeError, match="Choose another with --port")
    with socket.create_server(("127.0.0.1", 0)) as taken, explained:
        serve(book.folder, taken.getsockname()[1], open_browser=False)
