"""A real JupyterLab on loopback."""

import os
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

from tests.helpers.commands import BIN

TOKEN = "test-token"


@contextmanager
def jupyterlab(folder, notebook, settings):
    """Give the address of a notebook in `folder`. Jupyter's own files go under `settings`."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    private = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment = os.environ | {name: str(settings / name) for name in private}
    options = [
        *("--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"),
        f"--IdentityProvider.token={TOKEN}",
        "--LabApp.expose_app_in_browser=True",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    server = subprocess.Popen([BIN / "jupyter-lab", *options], cwd=folder, env=environment)
    try:
        while server.poll() is None:
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}/lab/tree/{notebook}?token={TOKEN}"
    finally:
        server.terminate()
        server.wait()
