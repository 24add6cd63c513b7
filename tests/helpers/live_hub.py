"""A real JupyterHub on loopback, configured as docs/jupyterhub.md says."""

import os
import re
import socket
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import requests

from tests.helpers.commands import BIN, PENGRADE

MANUAL = Path(__file__).parents[2] / "docs" / "jupyterhub.md"
TOKEN = "token-of-the-test-itself"
PATIENCE = 240

_FOR_TESTS = """
c.JupyterHub.bind_url = "http://127.0.0.1:{public}"
c.JupyterHub.hub_bind_url = "http://127.0.0.1:{hub}"
c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:{proxy}"
c.JupyterHub.authenticator_class = "dummy"
c.Authenticator.allow_all = True
c.Authenticator.admin_users = {{"admin1"}}
c.JupyterHub.spawner_class = "simple"
c.SimpleLocalProcessSpawner.home_dir_template = {homes!r}
c.Spawner.cmd = [{singleuser!r}]
c.Spawner.args = [
    "--allow-root",
    "--LabApp.expose_app_in_browser=True",
    "--LabApp.extension_manager=readonly",
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
]
c.Spawner.start_timeout = c.Spawner.http_timeout = {patience}
# Every start is then a slow one, which goes by way of the hub's progress page.
c.JupyterHub.tornado_settings = {{"slow_spawn_timeout": 0}}
[site] = c.JupyterHub.services
del site["user"]
site.update(timeout={patience}, command={serve!r}, environment={environment!r})
c.JupyterHub.services = [site, {{"name": "test", "api_token": {token!r}}}]
c.JupyterHub.load_roles = [
    *c.JupyterHub.load_roles,
    {{"name": "test", "services": ["test"], "scopes": ["admin:servers", "read:users", "tokens"]}},
]
"""


class LiveHub:
    def __init__(self, folder, url, api):
        self.homes, self.url, self._api = folder / "homes", url, api
        own = url.replace("//", "//pengrade--service.") if ".localhost" in url else url
        self.site = f"{own}/services/pengrade"

    def call(self, method, path, **options):
        headers = {"Authorization": f"token {TOKEN}"}
        address = f"{self._api}/{path}"
        return requests.request(method, address, headers=headers, timeout=PATIENCE, **options)

    def stop_server(self, name):
        self.call("DELETE", f"users/{name}/server").raise_for_status()
        wait_until(lambda: not self.call("GET", f"users/{name}").json()["servers"])


@contextmanager
def live_hub(folder, course, domain=None):
    """With a `domain` that ends in .localhost, each user and service has a subdomain of it."""
    folder.mkdir()
    public, hub, proxy, site = _free_ports(4)
    url = f"http://{domain or '127.0.0.1'}:{public}"
    blocks = re.findall(r"(?s)```python\n(.*?)```", MANUAL.read_text())
    config = "".join(blocks if domain else blocks[:1])
    ours = {"https://hub.example.org": url, ":10101": f":{site}", "/srv/course": str(course)}
    for example, own in ours.items():
        config = config.replace(example, own)
    config += _FOR_TESTS.format(
        public=public,
        hub=hub,
        proxy=proxy,
        patience=PATIENCE,
        token=TOKEN,
        homes=f"{folder}/homes/{{username}}",
        singleuser=str(BIN / "jupyterhub-singleuser"),
        serve=[*map(str, PENGRADE), "serve", "--jobs=1"],
        environment={key: os.environ[key] for key in ("PYTHONPATH",) if key in os.environ},
    )
    (folder / "jupyterhub_config.py").write_text(config)
    # Where Debian keeps the proxy's libraries, which a Node.js from elsewhere does not know.
    environment = os.environ | {"NODE_PATH": "/usr/share/nodejs"}
    process = psutil.Popen([BIN / "jupyterhub"], cwd=folder, env=environment)

    running = LiveHub(folder, url, f"http://127.0.0.1:{hub}/hub/api")

    # A hub that fails to start leaves its proxy behind.
    started = {process}

    def is_up():
        with suppress(psutil.NoSuchProcess):
            started.update(process.children())
        assert process.poll() is None, "The hub has stopped."
        # The proxy learns of the site last of all.
        site_host, path = urlsplit(running.site)[1:3]
        address = f"http://127.0.0.1:{public}{path}/static/hub.js"
        options = {"headers": {"Host": site_host}, "allow_redirects": False, "timeout": PATIENCE}
        with suppress(requests.ConnectionError):
            return requests.get(address, **options).status_code == 200

    try:
        wait_until(is_up)
        yield running
    finally:
        _stop(process, started)


def wait_until(condition):
    for _ in range(5 * PATIENCE):
        if condition():
            return
        time.sleep(0.2)
    raise TimeoutError("It has still not happened.")


def _free_ports(count):
    with ExitStack() as stack:
        held = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in held]


def _stop(process, started):
    with suppress(psutil.NoSuchProcess):
        started.update(process.children(recursive=True))
        process.terminate()
    for each in psutil.wait_procs(started, timeout=20)[1]:
        with suppress(psutil.NoSuchProcess):
            each.kill()
