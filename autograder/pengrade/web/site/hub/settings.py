"""What a hub tells its service, in the environment."""

import os
from dataclasses import dataclass
from importlib import metadata
from urllib.parse import urlsplit

from packaging.version import Version

from pengrade.errors import PengradeError

_OLDEST_CLIENT = 6
_NEEDED = {
    "SERVICE_URL": 'Give the service a "url" in jupyterhub_config.py',
    "SERVICE_PREFIX": 'Give the service a "url" in jupyterhub_config.py',
    "API_URL": "Let the hub start the service, or set it to the address of the hub's API",
    "API_TOKEN": 'Let the hub start the service, or set it to the service\'s "api_token"',
    # Never taken from a request, whose sender could then have tokens posted to any address.
    "HOST": "Set c.JupyterHub.public_url to the address at which browsers find the hub",
}


@dataclass(frozen=True)
class HubSettings:
    name: str
    # Where the service listens, behind the hub's proxy.
    host: str
    port: int
    # Such as /services/pengrade.
    prefix: str
    # As browsers know them. They differ if the hub has a domain for each user and service.
    hub_origin: str
    own_origin: str

    @property
    def client_id(self) -> str:
        return _variable("CLIENT_ID") or f"service-{self.name}"

    @property
    def shares_origin(self) -> bool:
        return self.own_origin == self.hub_origin

    @property
    def greeting(self) -> str:
        warning = (
            "\nStudents' servers share that domain, so the staff must never open one. "
            "docs/jupyterhub.md says how to give each a domain of its own."
        )
        address = f"{self.own_origin}{self.prefix}/"
        return f"Serving the course at {address}{warning if self.shares_origin else ''}"


def hub_settings() -> HubSettings | None:
    """None unless this is a hub's service. A terminal on a hub has most of these variables too."""
    if not (name := _variable("SERVICE_NAME")):
        return None
    _require_client()
    for key, fix in _NEEDED.items():
        if not _variable(key):
            raise PengradeError(f"The hub has not set JUPYTERHUB_{key}. {fix}.")
    url = urlsplit(_variable("SERVICE_URL"))
    try:
        port = url.port
    except ValueError:
        port = None
    if url.scheme != "http" or not url.hostname or not port:
        raise PengradeError(
            f"The service cannot listen at {url.geturl()}. Give it a plain http address with a "
            "port, such as http://127.0.0.1:10101. The hub's internal_ssl is not supported."
        )
    hub, own = _variable("HOST"), _variable("PUBLIC_URL")
    prefix = _variable("SERVICE_PREFIX").rstrip("/")
    return HubSettings(name, url.hostname, port, prefix, _origin(hub), _origin(own or hub))


def _require_client() -> None:
    try:
        version = Version(metadata.version("jupyterhub")).major
    except metadata.PackageNotFoundError:
        version = 0
    if version < _OLDEST_CLIENT:
        raise PengradeError(
            f"To run as a hub's service, pengrade needs the jupyterhub package, version "
            f"{_OLDEST_CLIENT} or later. Install pengrade with its hub extra, in an environment "
            'of its own: in its source folder, run pip install ".[hub]".'
        )


def _variable(key: str) -> str:
    return os.environ.get(f"JUPYTERHUB_{key}", "")


def _origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}"
